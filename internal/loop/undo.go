package loop

import (
	"errors"

	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/snapshot"
)

// Undo takes back a run, or one round of it, and returns the files that it put back.
// It holds the workspace meanwhile, so that no loop starts on a tree that is half restored.
func Undo(root, id string, round int) (files []string, err error) {
	s, err := claim(root, "undo-"+id)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.release()) }()
	// Only now can no one else change the run.
	s.run, err = journal.Load(root, id)
	if err != nil {
		return nil, err
	}
	r, snapshots := s.run, snapshot.Open(root)
	if err := s.closeWork(snapshots, r.LastAlive()); err != nil {
		return nil, err
	}
	files, err = snapshots.Undo(r.Spans(round))
	if err != nil {
		return files, err
	}
	for i := range r.Steps {
		r.Steps[i].Undone = r.Steps[i].Undone || r.Steps[i].After != "" && (round == 0 || r.Steps[i].Round == round)
	}
	r.Undone = len(r.Steps)
	r.Changes, err = snapshots.Changes(r.Standing())
	if err != nil {
		return files, err
	}
	return files, r.Save()
}
