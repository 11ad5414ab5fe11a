package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"loopguard/internal/event/redact"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// Recorder takes the checkpoints of one run, and keeps the run's entry, which holds on to them.
type Recorder struct {
	History
	// ID names the entry, and Label is the start of the task, masked.
	ID, Label string
	// Dir is the folder that the run works in: the workspace, or a task's checkout.
	Dir string
}

// RunLabel returns the Label for a run's task.
func RunLabel(task string) string {
	const longest = 200
	// The last cut comes after the masking, because a secret that is cut in two may no longer be recognised.
	return text.Clip(redact.Secrets(text.Clip(task, 4*longest)), longest)
}

// Take records the run's folder as it is now, whatever its size.
func (r Recorder) Take(ctx context.Context) (scanned tree.Scanned, err error) {
	err = r.hold(func(w *timeline.Writing) (tree.Checkpoint, error) {
		scanned, err = r.Scanner(r.Dir, r.Dir).Take(ctx, w.Writer)
		return scanned.Checkpoint, err
	})
	return scanned, err
}

// AsOf returns the end of a span without the edits that were made after a moment.
func (r Recorder) AsOf(span tree.Span, moment time.Time) (then tree.Checkpoint, err error) {
	err = r.hold(func(w *timeline.Writing) (tree.Checkpoint, error) {
		then, err = tree.AsOf(w.Writer, r.Dir, span, moment)
		return then, err
	})
	return then, err
}

// hold makes a checkpoint and names it in the entry, before any sweep can run.
func (r Recorder) hold(take func(w *timeline.Writing) (tree.Checkpoint, error)) error {
	err := r.Write(func(w *timeline.Writing) error {
		w.Writer.UseReserve()
		checkpoint, err := take(w)
		if err != nil {
			return err
		}
		return r.update(w, func(e *timeline.Entry) bool {
			isNew := !slices.Contains(e.Run.Held, checkpoint.Root)
			if isNew {
				e.Run.Held = append(e.Run.Held, checkpoint.Root)
			}
			return isNew
		})
	})
	if errors.Is(err, blob.ErrDiskFull) || errors.Is(err, syscall.ENOSPC) {
		err = fmt.Errorf("the checkpoint does not fit in %s: %w", r.Path(), err)
		return hint.Add(err, "free some space there, or have git ignore what is bulky")
	}
	return err
}

// Update writes the spans of the run's work to its entry, and whether the run can be resumed.
func (r Recorder) Update(spans []timeline.Span, canResume bool) error {
	return r.Write(func(w *timeline.Writing) error {
		return r.update(w, func(e *timeline.Entry) bool {
			for i := range spans {
				spans[i].Folder = e.Name(r.Dir)
			}
			e.Spans, e.Run.CanResume = spans, canResume
			return true
		})
	})
}

// update writes the entry if change reports true. The entry's time is that of its last change, so a run is kept for
// the usual number of days after its end.
func (r Recorder) update(w *timeline.Writing, change func(e *timeline.Entry) bool) error {
	old, err := r.Get(r.ID)
	if errors.Is(err, store.ErrNewer) {
		return err
	}
	e := timeline.NewEntry(timeline.Run, r.Root, r.Label)
	e.ID, e.Spans, e.Run = r.ID, old.Spans, old.Run
	if err != nil {
		e.Run.CanResume = true
	}
	if !change(&e) {
		return nil
	}
	return w.Put(e)
}
