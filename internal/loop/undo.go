package loop

import (
	"errors"
	"fmt"

	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/workspace/runs"
	"loopguard/internal/workspace/saves"
	"loopguard/internal/workspace/snapshot"
)

// Undone is what an undo did.
type Undone struct {
	snapshot.Undone
	// Save is the ID of the save that holds what the undo removed or replaced, or "" if it did neither.
	Save string
	// Unsaved means that there is no state folder to save in, so only the run's snapshots hold those files.
	Unsaved bool
}

// Undo takes back a run, or one round of it.
// It holds the workspace meanwhile, so that no loop starts on a tree that is half restored.
func Undo(root, id string, round int, settings config.Saves) (done Undone, err error) {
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
	snapshots := r.Snapshots()
	if r.OpenStep() != nil {
		now, err := snapshots.Take(s.ctx)
		if err == nil {
			err = closeKilledStep(s.ctx, r, snapshots, now, r.LastAlive())
		}
		// The closed step is saved at once: what this undo changes must never be taken for the step's doing.
		if err := errors.Join(err, r.Save()); err != nil {
			return done, err
		}
	}
	done.Undone, err = snapshots.Undo(s.ctx, r.Spans(round), func(paths []string) error {
		err := done.saveFirst(r, paths, settings)
		// Runs are kept in the workspace only when there is no state folder, so no save can be made at all. The undo
		// goes ahead, since the run's snapshots still hold the files.
		if err != nil && s.home == runs.InTree(root) {
			done.Unsaved = true
			return nil
		}
		return err
	})
	if err != nil {
		return done, err
	}
	for i, step := range r.Steps {
		if step.After != "" && (round == 0 || step.Round == round) {
			r.Steps[i].Undone = true
		}
	}
	r.Undone, r.Weakened = len(r.Steps), nil
	r.Changes, err = snapshots.Changes(s.ctx, r.SpansInEffect())
	return done, errors.Join(err, r.Save())
}

// saveFirst saves the files that the undo is about to remove or replace.
func (d *Undone) saveFirst(r *journal.Run, paths []string, settings config.Saves) error {
	if len(paths) == 0 {
		return nil
	}
	all, err := saves.Open(settings)
	var save saves.Save
	if err == nil {
		save, err = all.Keep(r.Root, "run_loop undo "+r.ID, paths)
	}
	d.Save = save.ID
	if err != nil {
		err = fmt.Errorf("nothing was undone, since what it would remove cannot be saved first: %w", err)
		return hint.Add(err, "make room in loopguard's state folder, and undo again")
	}
	return nil
}
