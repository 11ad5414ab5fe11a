package loop

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"loopguard/internal/config"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
)

// This file works out from the checkpoints what a run has changed.

// WorkPaths lists the changed files that git does not ignore. Only those count as work, and only those are committed.
func WorkPaths(changes []tree.Change) []string {
	return tree.Paths(slices.DeleteFunc(slices.Clone(changes), func(c tree.Change) bool { return c.Ignored }))
}

// changesBy lists what the run's steps have changed and no undo has taken back: all, or those of the given kinds.
func (l *loop) changesBy(kinds ...journal.Kind) ([]tree.Change, error) {
	return tree.Changes(l.recorder.Blobs(), l.run.SpansInEffectUpTo(l.state, kinds...))
}

// refreshChanges works out all that the run has changed so far. It updates the situation that next decides from, and
// the changes and warnings of the report.
func (l *loop) refreshChanges(ctx context.Context) error {
	worked, err := l.changesBy(journal.Work, journal.Merge)
	if err != nil {
		return err
	}
	l.now = situation{tree: l.state.Name, worked: len(WorkPaths(worked)) > 0 || landedByAnotherTask(l.run)}
	if l.Task != nil {
		copies := append(l.Task.CopiesOfUsersFiles(worked), l.run.AsTask.Copies...)
		l.run.AsTask.Copies = slices.Compact(slices.Sorted(slices.Values(copies)))
	}
	hidden, err := l.hiddenEdits(worked)
	if err != nil {
		return err
	}
	if len(hidden) > 0 {
		l.warn("the worker changed " + fewPaths(hidden) + " and had git ignore it, so no diff shows that change")
	}
	touched := slices.Compact(slices.Sorted(slices.Values(append(tree.Paths(worked), hidden...))))
	l.now.changedProtected = slices.DeleteFunc(touched, func(path string) bool {
		return !config.Protects(l.run.Options.Protect, path)
	})
	changes, err := l.run.ChangesIn(ctx, l.run.SpansInEffectUpTo(l.state))
	if err != nil {
		return err
	}
	l.run.Changes = changes
	err = l.findChangedChecks(ctx)
	l.now.hasChangedChecks = len(l.checks.swaps) > 0
	return err
}

// isHidden reports whether a file that git could see has been both changed and ignored.
func isHidden(c tree.Change) bool { return c.Ignored && c.Kind == tree.Changed && !c.Before.Ignored }

// hiddenEdits lists the files that git could see at first, and that a worker has changed and had git ignore.
func (l *loop) hiddenEdits(worked []tree.Change) ([]string, error) {
	hidden := tree.Paths(slices.DeleteFunc(slices.Clone(worked), func(c tree.Change) bool { return !isHidden(c) }))
	// An ignored log or build folder drops out of the checkpoints, so only the disk can say what has become of it.
	for _, span := range l.run.SpansInEffect(journal.Work) {
		dropped, err := droppedOut(l.recorder.Blobs(), span)
		if err != nil {
			return nil, err
		}
		for _, file := range dropped {
			now, _, _ := blob.OfFile(filepath.Join(l.run.Root, file.Path)) // What cannot be read is not as it was.
			if now != file.Content {
				hidden = append(hidden, file.Path)
			}
		}
	}
	return hidden, nil
}

// droppedOut lists the files that git could see before a span, and that its end leaves out as output or as bulk.
func droppedOut(blobs blob.Store, span tree.Span) (files []tree.Located, err error) {
	edits, err := tree.Compare(blobs, span)
	for _, e := range edits {
		if e.After.Kind != tree.Output && e.After.Kind != tree.Bulk {
			continue
		}
		add := func(below tree.Located) bool {
			if below.Kind == tree.File && !below.Ignored {
				files = append(files, tree.Located{Path: path.Join(e.Path, below.Path), Node: below.Node})
			}
			return true
		}
		if e.Before.Kind == tree.Folder {
			err = errors.Join(err, tree.Walk(blobs, e.Before.Content, add))
		} else {
			add(tree.Located{Node: e.Before})
		}
	}
	return files, err
}

// landedByAnotherTask reports whether a task was done, and putting its work on the tip changed nothing. Another task
// has then landed the very same change, and the work counts although no difference is left.
func landedByAnotherTask(r *journal.Run) bool {
	last, ok := r.Last(journal.Merge)
	return ok && r.AsTask.WasDone && last.Passed && last.Before != "" && last.After == last.Before
}

// sourceContents reads the changed files that are small enough to be source. Comparing the lines of a larger one could
// keep the loop waiting for minutes.
func (l *loop) sourceContents() tree.Contents {
	contents := l.recorder.Contents()
	contents.Largest = blob.Small
	return contents
}
