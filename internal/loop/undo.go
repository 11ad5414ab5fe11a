package loop

import (
	"context"
	"errors"
	"fmt"

	"loopguard/internal/config"
	"loopguard/internal/history"
	"loopguard/internal/history/restore"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/runs"
)

// Undone is what an undo did. If it has conflicts, the undo has changed nothing.
type Undone struct {
	history.Outcome
	// IsSavedInTree means that there is no state folder to write to, so what the undo replaced is saved in the
	// workspace. "loopguard restore" finds it only after a run_loop command outside the sandbox has taken it in.
	IsSavedInTree bool
}

// Undo takes back a run, or one round of it.
// It holds the workspace meanwhile, so that no loop starts on a tree that is half restored.
func Undo(root, id string, round int, settings config.Saves) (done Undone, err error) {
	done.Plan = &restore.Plan{}
	s, err := claim(root, "undo-"+id)
	if err != nil {
		return done, err
	}
	defer func() { err = errors.Join(err, s.release()) }()
	// The run is read only now, when no one else can change it.
	r, err := journal.Load(root, id)
	if err != nil {
		return done, err
	}
	if r.Unconverted != nil {
		return done, r.Unconverted
	}
	if err := catchUpAfterKill(s.ctx, r); err != nil {
		return done, fmt.Errorf("%w: %w", history.ErrUnsaved, err)
	}
	// The session's Home is in the tree only if the state folder cannot be written.
	h := history.History{Store: s.home.History(settings), Root: root}
	if s.home == runs.InTree(root) {
		h.Store, done.IsSavedInTree = r.Home.History(settings), true
	}
	done.Outcome, err = h.Undo(s.ctx, history.Undo{Run: r.ID, From: r.Recorder().Blobs(), Spans: r.Spans(round)})
	// Steps that could not all be taken back still stand, so that the undo can be tried again.
	if err != nil || len(done.Conflicts) > 0 || done.Failures() > len(done.Lost) {
		return done, err
	}
	return done, markUndone(s.ctx, r, round)
}

// catchUpAfterKill closes the step that a kill has left open, and writes the spans that the run's entry may lack.
func catchUpAfterKill(ctx context.Context, r *journal.Run) error {
	if r.Status != journal.Interrupted && r.OpenStep() == nil {
		return nil
	}
	if r.OpenStep() != nil {
		now, err := r.Recorder().Take(ctx)
		if err == nil {
			err = closeKilledStep(r, now.Checkpoint, r.LastAlive())
		}
		// The closed step is saved at once: what the undo changes must never be taken for the step's doing.
		if err := errors.Join(err, r.Save()); err != nil {
			return err
		}
	}
	return r.UpdateEntry()
}

// markUndone records that the steps of a round, or with 0 of the whole run, have been taken back.
func markUndone(ctx context.Context, r *journal.Run, round int) (err error) {
	for i, step := range r.Steps {
		if step.After != "" && (round == 0 || step.Round == round) {
			r.Steps[i].Undone = true
		}
	}
	r.StepsAtLastUndo, r.Weakened, r.Checks = len(r.Steps), nil, nil
	r.Changes, err = r.ChangesIn(ctx, r.SpansInEffect())
	return errors.Join(err, r.UpdateEntry(), r.Save())
}
