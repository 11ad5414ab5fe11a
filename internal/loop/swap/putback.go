package swap

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// Outcome is what was met while the worker's tree was put back.
type Outcome struct {
	// Edited lists the files that stay as they are, because someone has edited them since the verify ended.
	Edited []string
	// Written lists the files that were written during the verify, and SaveID names the save that has them.
	Written []string
	SaveID  string
}

// Notices tells a person what the outcome means for their files.
func (o Outcome) Notices() (notices []string) {
	if len(o.Written) > 0 {
		const what = "what was written to %s during the verify with the first checks was taken back; " +
			"loopguard restore %s has it"
		notices = append(notices, fmt.Sprintf(what, text.Few(o.Written, 5), o.SaveID))
	}
	if len(o.Edited) > 0 {
		const what = "your edit to %s stays, but it was made while the first checks stood in for the worker's; " +
			"run_loop diff shows the worker's"
		notices = append(notices, fmt.Sprintf(what, text.Few(o.Edited, 5)))
	}
	return notices
}

// putBack takes back the swap and all that the verify wrote, and then removes the record. If killedAt is set, what has
// changed since then is the user's, and stays. No signal cuts it short.
func putBack(r *journal.Run, rec record, killedAt time.Time) (outcome Outcome, err error) {
	ctx, recorder := context.Background(), r.Recorder()
	work := restore.Work{Root: r.Root, Spans: []tree.Span{rec.span()}}
	// If the present cannot be recorded, as on a full disk, the checks still go back, and the rest waits for a new try.
	written, scanErr := spanOfVerify(ctx, r, rec, killedAt)
	if scanErr == nil {
		work.Spans = append(work.Spans, written)
	}
	plan, err := restore.TakeBack(recorder.Blobs(), work)
	if err != nil {
		return outcome, err
	}
	for _, place := range plan.Conflicts {
		outcome.Edited = append(outcome.Edited, nameOf(r, place))
	}
	if err := outcome.saveWritten(r, rec, plan); err != nil {
		return outcome, err
	}
	plan.Apply(ctx, recorder.Blobs())
	for _, step := range plan.Steps {
		if step.Err != nil {
			return outcome, fmt.Errorf("the worker's %s cannot be put back: %w", nameOf(r, step.Path), step.Err)
		}
	}
	if err := cmp.Or(freshen(r, rec), scanErr); err != nil {
		return outcome, err
	}
	return outcome, store.Remove(r.File(recordFile))
}

// spanOfVerify returns what has changed since the swap: up to killedAt if that is set, and otherwise up to the present.
func spanOfVerify(ctx context.Context, r *journal.Run, rec record, killedAt time.Time) (tree.Span, error) {
	now, err := r.Checkpoint(ctx, rec.Swapped)
	span := tree.Span{Before: rec.Swapped, After: now.Checkpoint}
	if err == nil && !killedAt.IsZero() {
		span.After, err = r.Recorder().AsOf(span, killedAt)
	}
	return span, err
}

// saveWritten makes a save of the files that the plan replaces, other than the swapped checks themselves. Nothing can
// tell what the verify wrote from what the user wrote meanwhile. A task's checkout holds nothing of the user's.
func (o *Outcome) saveWritten(r *journal.Run, rec record, plan *restore.Plan) error {
	if r.AsTask != nil {
		return nil
	}
	recorder := r.Recorder()
	e := timeline.NewEntry(timeline.Save, r.Root, "written during the second verify of run "+r.ID)
	for _, step := range plan.Steps {
		name := nameOf(r, step.Path)
		swapped, err := tree.Lookup(recorder.Blobs(), rec.Swapped, name)
		if err != nil {
			return err
		}
		if step.Now.Kind.HasContent() && !step.Now.SameContent(swapped) {
			o.Written = append(o.Written, name)
			e.Files = append(e.Files, timeline.File{Path: e.Name(step.Path), Node: step.Now})
		}
	}
	if len(e.Files) == 0 {
		return nil
	}
	e.ID = timeline.NewID(e.Label, e.Time.String())
	o.SaveID = e.ID
	return recorder.Write(func(w *timeline.Writing) error {
		if err := w.Put(e); err != nil {
			return err
		}
		return w.Flush(e)
	})
}

// freshen makes the worker's checks newer than whatever was built from the first ones.
func freshen(r *journal.Run, rec record) error {
	edits, err := tree.Compare(r.Recorder().Blobs(), rec.span())
	if err != nil {
		return err
	}
	awaitNextSecond()
	for _, e := range edits {
		place := placeOf(r, e.Path)
		if now, _ := restore.Look(place); now.Kind == tree.File { // A file that cannot be found needs no time.
			_ = os.Chtimes(place, time.Time{}, time.Now()) // It fails only for a file that someone else has replaced.
		}
	}
	return nil
}
