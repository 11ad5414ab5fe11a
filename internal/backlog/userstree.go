package backlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
)

// This file watches the user's own tree. A task has no business there, but a script can write anywhere.

// treeChanged starts the warning that the user's tree has changed.
const treeChanged = "your own tree has changed since the backlog began"

// recordUsersTree takes the checkpoint from which the backlog starts, unless an earlier session has.
func (b *backlog) recordUsersTree() {
	if !b.run.Backlog.UsersTree.IsZero() {
		return
	}
	scanned, err := b.run.Recorder().Take(b.ctx)
	if err != nil && b.ctx.Err() == nil {
		b.noteError(fmt.Errorf("your own tree has no checkpoint: %w", err))
	}
	b.run.Backlog.UsersTree = scanned.Checkpoint
}

// compareUsersTree warns if the user's tree is not as it was at the start, and enters the difference in the history.
func (b *backlog) compareUsersTree(canResume bool) error {
	r, recorder := b.run, b.run.Recorder()
	if r.Backlog.UsersTree.IsZero() {
		return nil
	}
	now, err := recorder.Take(context.Background())
	if err != nil {
		return fmt.Errorf("your own tree cannot be compared with its checkpoint: %w", err)
	}
	span := tree.Span{Before: r.Backlog.UsersTree, After: now.Checkpoint}
	changes, err := tree.Changes(recorder.Blobs(), []tree.Span{span})
	if errors.Is(err, tree.ErrMissing) { // It has expired, so the next session takes a new one.
		r.Backlog.UsersTree = tree.Checkpoint{}
		return recorder.Update(nil, canResume)
	}
	if err != nil {
		return err
	}
	isOutdated := func(warning string) bool { return strings.HasPrefix(warning, treeChanged) }
	r.Warnings = slices.DeleteFunc(r.Warnings, isOutdated)
	var spans []timeline.Span
	if len(changes) > 0 {
		spans = []timeline.Span{{Span: span, Began: r.Started, Ended: time.Now()}}
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s, in %s. If that was not you, loopguard diff %s shows it, and "+
			"loopguard restore %[3]s puts it back", treeChanged, text.Line(text.Few(tree.Paths(changes), 5)), r.ID))
	}
	return recorder.Update(spans, canResume)
}
