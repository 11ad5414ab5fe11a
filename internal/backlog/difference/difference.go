// Package difference finds what a run has changed, wherever that work is now: between checkpoints for an ordinary run,
// and between commits for a backlog.
package difference

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
)

// Difference is some work. Nothing is read until one of its functions is called.
type Difference struct {
	Changes func() ([]tree.Change, error)
	// Patch writes the work in git's format.
	Patch func(io.Writer) error
	// Warning says which step is left out, and why, or is "".
	Warning string
}

// OfRun returns what an ordinary run has changed in one round or, with 0, in all. Undone rounds are included.
func OfRun(r *journal.Run, round int) (Difference, error) {
	warning := includeOpenStep(r)
	return inSpans(r, r.Spans(round), warning), r.Unconverted
}

// InEffect returns what an ordinary run has changed, without what has been undone.
func InEffect(r *journal.Run) (Difference, error) {
	warning := includeOpenStep(r)
	return inSpans(r, r.SpansInEffect(), warning), r.Unconverted
}

// OfBranch returns all that a backlog has landed.
func OfBranch(r *journal.Run) Difference {
	repo := &checkout.Repo{Root: r.Root}
	return between(repo, r.Backlog.Base, cmp.Or(repo.Tip(r.Backlog.Branch), r.Backlog.Tip))
}

// OfTask returns the work of one task of the backlog r. own is the task's run, or nil if it has had none.
func OfTask(r *journal.Run, task journal.Task, own *journal.Run) (Difference, error) {
	repo := &checkout.Repo{Root: r.Root}
	switch landed := cmp.Or(task.Commit, r.Backlog.Items[task.Item-1].LandedAs); {
	case landed != "": // It has landed, though it may have left the branch since.
		return between(repo, landed+"~", landed), nil
	case own == nil || own.AsTask == nil: // It has not started.
		return between(repo, r.Backlog.Base, r.Backlog.Base), nil
	case own.AsTask.IsInCheckout && own.AsTask.SavedWork == "": // Its work is in its checkout.
		own.Status = task.Status
		return InEffect(own)
	}
	// Its work is parked, or on its way to the tip.
	return between(repo, own.AsTask.Base, cmp.Or(repo.Resolve(own.AsTask.SavedWork), own.AsTask.Base)), nil
}

func between(repo *checkout.Repo, from, to string) Difference {
	return Difference{
		Changes: func() ([]tree.Change, error) { return repo.Changes(from, to) },
		Patch:   func(w io.Writer) error { return repo.Patch(w, from, to) },
	}
}

func inSpans(r *journal.Run, spans []tree.Span, warning string) Difference {
	ctx, contents := context.Background(), r.Recorder().Contents()
	changes := func() ([]tree.Change, error) { return r.ChangesIn(ctx, spans) }
	patch := func(w io.Writer) error {
		changed, err := changes()
		for i := 0; i < len(changed) && err == nil; i++ {
			_, err = io.WriteString(w, contents.Patch(ctx, changed[i]))
		}
		return err
	}
	return Difference{Changes: changes, Patch: patch, Warning: warning}
}

// includeOpenStep closes a step that is still running with the files as they are now, so that the diff shows its work
// so far. The run's record on disk is not changed. If the step has to be left out, it returns a warning.
func includeOpenStep(r *journal.Run) (warning string) {
	step := r.OpenStep()
	if step == nil || r.Unconverted != nil {
		return ""
	}
	if r.Status != journal.Running {
		const killed = "run_loop was killed in round %d; that step is left out until the run is resumed or undone"
		return fmt.Sprintf(killed, r.Rounds())
	}
	now, err := r.Recorder().Checkpoint(context.Background(), r.Root, tree.Amount{})
	step.Close(now)
	if err != nil {
		return "the step that is running is left out: " + err.Error()
	}
	return ""
}
