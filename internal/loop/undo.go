package loop

import (
	"errors"

	"loopguard/internal/journal"
	"loopguard/internal/snapshot"
)

// Undo takes back a run, or one round of it, and returns the files that it put back.
// It holds the workspace meanwhile, so that no loop starts on a tree that is half restored.
func Undo(r *journal.Run, round int) (files []string, err error) {
	s, err := claim(r.Root, "undo-"+r.ID)
	if err != nil {
		return nil, err
	}
	files, err = snapshot.Open(r.Root).Undo(r.Spans(round))
	return files, errors.Join(err, s.end())
}
