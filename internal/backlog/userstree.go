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
const treeChanged = "your own tree changed while the backlog ran"

// recordUsersTree takes the checkpoint from which the session starts. After a kill it keeps the killed session's, whose
// tree was never compared.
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

// compareUsersTree enters in the history how the user's tree has changed during this session, and warns of what has
// changed during any. What the user does between sessions, such as to merge the branch, is not the backlog's business.
func (b *backlog) compareUsersTree(canResume bool) error {
	r, recorder := b.run, b.run.Recorder()
	if r.Backlog.UsersTree.IsZero() {
		return nil
	}
	now, err := recorder.Take(context.Background())
	if err != nil {
		return fmt.Errorf("your own tree cannot be compared with its checkpoint: %w", err)
	}
	entry, _ := recorder.Get(r.ID) // Take has just written it.
	spans := entry.Spans
	if span := (tree.Span{Before: r.Backlog.UsersTree, After: now.Checkpoint}); span.Before != span.After {
		spans = append(spans, timeline.Span{Span: span, Began: b.began, Ended: time.Now()})
	}
	r.Backlog.UsersTree = tree.Checkpoint{}
	err = b.warnOfChanges(spans)
	if errors.Is(err, tree.ErrMissing) { // The checkpoint of a session that was killed long ago has expired.
		spans, err = entry.Spans, nil
	}
	return errors.Join(err, recorder.Update(spans, canResume))
}

// warnOfChanges replaces the backlog's warning of what has changed in the user's tree.
func (b *backlog) warnOfChanges(spans []timeline.Span) error {
	r := b.run
	var trees []tree.Span
	for _, span := range spans {
		trees = append(trees, span.Span)
	}
	changes, err := tree.Changes(r.Recorder().Blobs(), trees)
	if err != nil {
		return err
	}
	isOutdated := func(warning string) bool { return strings.HasPrefix(warning, treeChanged) }
	r.Warnings = slices.DeleteFunc(r.Warnings, isOutdated)
	if len(changes) > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s, in %s. If that was not you, loopguard diff %s shows it, and "+
			"loopguard restore %[3]s puts it back", treeChanged, text.Line(text.Few(tree.Paths(changes), 5)), r.ID))
	}
	return nil
}
