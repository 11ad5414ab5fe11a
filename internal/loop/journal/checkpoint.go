package journal

import (
	"context"
	"path"
	"slices"

	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/workspace"
)

// systemFiles are the files that a desktop writes by itself into a folder that someone looks at.
var systemFiles = []string{".DS_Store", "._.DS_Store", "Thumbs.db", "ehthumbs.db", "desktop.ini", ".directory"}

// Checkpoint records the run's folder as it is now, but with the system's own files and a task's list as they were in
// previous. So a change to those is no work, and outdates no step. If previous is zero, the run's latest checkpoint
// stands in for it.
func (r *Run) Checkpoint(ctx context.Context, previous tree.Checkpoint) (tree.Scanned, error) {
	recorder := r.Recorder()
	now, err := recorder.Take(ctx)
	if previous.IsZero() {
		previous = r.latestCheckpoint()
	}
	if err != nil || previous.IsZero() {
		return now, err
	}
	// A checkpoint that has expired is reported by whoever needs it.
	edits, _ := tree.Compare(recorder.Blobs(), tree.Span{Before: previous, After: now.Checkpoint})
	var asTheyWere []tree.Located
	for _, e := range edits {
		isWritten := e.After.Kind == tree.File && e.Before.Kind != tree.Folder
		if isWritten && slices.Contains(systemFiles, path.Base(e.Path)) || r.isInList(e) {
			asTheyWere = append(asTheyWere, tree.Located{Path: e.Path, Node: e.Before})
		}
	}
	if len(asTheyWere) > 0 {
		now.Checkpoint, err = r.Amend(now.Checkpoint, asTheyWere)
	}
	return now, err
}

// isInList reports whether an edit is of a file of the backlog's list, in a task's checkout.
func (r *Run) isInList(e tree.Edit) bool {
	isOfFile := e.Before.Kind != tree.Folder && e.After.Kind != tree.Folder
	return r.AsTask != nil && r.AsTask.List != "" && isOfFile && workspace.Contains(string(r.AsTask.List), e.Path)
}

// latestCheckpoint returns the last checkpoint that a step names, or the zero Checkpoint.
func (r *Run) latestCheckpoint() tree.Checkpoint {
	for _, s := range slices.Backward(r.Steps) {
		switch {
		case s.After != "":
			return s.Span().After
		case s.Before != "":
			return s.Span().Before
		}
	}
	return tree.Checkpoint{}
}

// Amend returns one of the run's checkpoints with other nodes at some paths. The run's entry holds on to the result,
// but does not show it as work.
func (r *Run) Amend(base tree.Checkpoint, nodes []tree.Located) (amended tree.Checkpoint, err error) {
	recorder := r.Recorder()
	err = recorder.Write(func(w *timeline.Writing) error {
		w.Writer.UseReserve()
		entry, err := recorder.Get(r.ID)
		if err != nil {
			return err
		}
		amended, err = tree.Amend(w.Writer, base, nodes)
		if err != nil || slices.Contains(entry.Run.Held, amended.Root) {
			return err
		}
		entry.Run.Held = append(entry.Run.Held, amended.Root)
		return w.Put(entry)
	})
	return amended, err
}
