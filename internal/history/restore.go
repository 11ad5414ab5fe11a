package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// This file holds what restore, rewind and undo have in common: nothing is replaced before it has been recorded.

// ErrUnsaved means that nothing was changed, because what would have been replaced could not be recorded first.
var ErrUnsaved = errors.New("what is there now cannot be saved first")

// Outcome is what a restore, a rewind or an undo has done or, in a dry run, would do.
type Outcome struct {
	*restore.Plan
	// WayBack is the ID of the entry that takes it back, or "" if there is nothing to take back.
	WayBack string
}

// Restore puts a version back. Taking back a whole rewind or undo also makes its work count as standing again.
func (h History) Restore(ctx context.Context, v Version, dryRun bool) (done Outcome, err error) {
	if v.Err != nil {
		return done, v.Err
	}
	done.Plan = restore.Toward(v.Wishes, v.Only, v.Moves...)
	if dryRun || done.IsEmpty() {
		return done, nil
	}
	e := timeline.NewEntry(timeline.Restore, h.Root, "loopguard restore "+v.Entry.ID)
	e.Restore.IsWhole = v.Entry.Restore.IsWhole && len(v.Only) == 0
	if e.Restore.IsWhole {
		for _, ref := range v.Entry.Restore.Flipped {
			ref.TakenBack = !ref.TakenBack
			e.Restore.Flipped = append(e.Restore.Flipped, ref)
		}
	}
	err = h.aside(ctx, func(w *timeline.Writing) error { return done.carryOut(ctx, w, h.Blobs(), e) })
	return done, err
}

// aside runs change while no turn is being recorded, and no other restore is running in the workspace.
func (h History) aside(ctx context.Context, change func(w *timeline.Writing) error) error {
	hasBegun := false
	err := turn.Hold(ctx, h.Store, h.Root, func(line *turn.Line) error {
		return line.Aside(func() error {
			hasBegun = true
			return change(line.Writing)
		})
	})
	if err != nil && !hasBegun {
		return fmt.Errorf("%w: %w", ErrUnsaved, err)
	}
	return err
}

// carryOut records the present under the entry e, and then applies the plan with the contents of from.
func (o *Outcome) carryOut(ctx context.Context, w *timeline.Writing, from blob.Store, e timeline.Entry) error {
	if !o.IsEmpty() {
		e.ID = timeline.NewID(e.Label, e.Time.String())
		if err := o.recordPresent(ctx, w, &e); err != nil {
			return fmt.Errorf("%w: %w", ErrUnsaved, err)
		}
		if IsSave(e) && len(e.Files)+len(e.Restore.Moved) > 0 {
			o.WayBack = e.ID
		}
		o.Apply(ctx, from)
	}
	// Work that could not all be taken back still stands, so that the command can be tried again.
	if o.IsWorthRepeating() {
		return nil
	}
	return flip(w, e.Restore.Flipped)
}

func (o *Outcome) recordPresent(ctx context.Context, w *timeline.Writing, e *timeline.Entry) error {
	w.Writer.UseReserve()
	for _, step := range o.Steps {
		if step.Err != nil {
			continue
		}
		now, err := copyPresent(ctx, w.Writer, step)
		if err != nil {
			return err
		}
		e.Files = append(e.Files, timeline.File{Path: e.Name(step.Path), Node: now, Became: step.Want})
	}
	for _, m := range o.Moves {
		moved := timeline.Move{From: e.Name(m.From), To: e.Name(m.To), Identity: m.Identity}
		e.Restore.Moved = append(e.Restore.Moved, moved)
	}
	if len(e.Files)+len(e.Restore.Moved) == 0 {
		return nil
	}
	if err := w.Put(*e); err != nil {
		return err
	}
	return w.Flush(*e)
}

// copyPresent stores what a step is about to replace. It looks again, since time has passed since the plan was made.
func copyPresent(ctx context.Context, w *blob.Writer, step restore.Step) (now tree.Node, err error) {
	if step.IsVacated {
		return tree.Node{}, nil
	}
	now, err = restore.Look(step.Path)
	if err == nil && now.Kind.HasContent() {
		err = tree.Copy(ctx, w, step.Path, &now)
	}
	now.Ignored = step.Want.Ignored || step.Now.Ignored
	return now, err
}

// flip notes in their entries that some spans have been taken back, or stand again.
func flip(w *timeline.Writing, refs []timeline.SpanRef) (failure error) {
	for _, ref := range refs {
		e, err := w.Get(ref.Entry)
		if err == nil && ref.Index < len(e.Spans) { // An entry that has expired needs no note.
			e.Spans[ref.Index].TakenBack = ref.TakenBack
			failure = errors.Join(failure, w.Put(e))
		}
	}
	return failure
}

// Undo is some steps of a run that are to be taken back.
type Undo struct {
	// Run is the ID of the run's entry, and From the store of its contents.
	Run   string
	From  blob.Store
	Spans []tree.Span
}

// Undo takes steps of a run back. If the outcome has conflicts, it has changed nothing.
func (h History) Undo(ctx context.Context, u Undo) (done Outcome, err error) {
	done.Plan = &restore.Plan{}
	err = h.aside(ctx, func(w *timeline.Writing) error {
		run, _ := h.Get(u.Run) // A run in a sandbox has its entry elsewhere.
		work := restore.Work{Root: h.Root, Spans: u.Spans, Others: h.busyInside(run.Spans)}
		plan, err := restore.TakeBack(u.From, work)
		if err != nil {
			return err
		}
		if done.Plan = plan; len(plan.Conflicts) > 0 {
			return nil
		}
		e := timeline.NewEntry(timeline.Restore, h.Root, "run_loop undo "+u.Run)
		e.Restore.IsWhole = true
		for i, span := range run.Spans {
			if slices.Contains(u.Spans, span.Span) && !span.TakenBack {
				e.Restore.Flipped = append(e.Restore.Flipped, timeline.SpanRef{Entry: u.Run, Index: i, TakenBack: true})
			}
		}
		return done.carryOut(ctx, w, u.From, e)
	})
	return done, err
}

// RestoreCommit puts the objects of a saved commit back into its repository. It gives the commit no name.
func (h History) RestoreCommit(ctx context.Context, e timeline.Entry, c timeline.Commit) error {
	repo := e.Place(c.Repo)
	if !workspace.IsRepository(repo) {
		return fmt.Errorf("its repository is gone: %s", repo)
	}
	g := git.In(ctx, repo)
	isWhole := func() bool {
		args := []string{"rev-list", "--objects", "--quiet", "--not", "--all", "--not", "--end-of-options", c.ID, "--"}
		return g.Run(nil, nil, args...) == nil
	}
	if isWhole() {
		return nil
	}
	if c.Pack.Kind == tree.File {
		wanted := []blob.Wanted{{ID: c.Pack.Content, Size: c.Pack.Size}}
		unpack := func(_ int, pack io.Reader) error { return g.Run(pack, nil, "unpack-objects", "-q") }
		if err := h.Blobs().Each(ctx, wanted, unpack)[0]; err != nil {
			return err
		}
	}
	if !isWhole() {
		return errors.New("git has pruned it, or the commits that it was made on")
	}
	return nil
}
