package history

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/ignore"
)

// This file says what an entry changed, and what it holds.

// Changes returns what an entry changed in its workspace. What a saved call went on to do was not recorded, so a save
// is compared with the present.
func (h History) Changes(ctx context.Context, e timeline.Entry) ([]tree.Change, error) {
	if e.Kind == timeline.Turn || e.Kind == timeline.Run {
		return h.changesWithin(ctx, closedSpans(e.Spans))
	}
	// The files are set into a whole checkpoint, since only that shows which of them are copies of ignored ones.
	now, err := h.Checkpoint(ctx, h.Root, turn.Limit(h.Store))
	if err != nil {
		return nil, err
	}
	before, after := h.bothSides(ctx, e)
	var span tree.Span
	err = h.Write(func(w *timeline.Writing) (err error) {
		if span.Before, err = tree.Amend(w.Writer, now, before); err == nil {
			span.After, err = tree.Amend(w.Writer, now, after)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return h.changesWithin(ctx, []tree.Span{span})
}

// bothSides returns the files of this workspace as they were before a save or a restore, and as a restore left them.
func (h History) bothSides(ctx context.Context, e timeline.Entry) (before, after []tree.Located) {
	rules := ignore.Top(ctx, h.Root)
	add := func(side []tree.Located, path string, node tree.Node) []tree.Located {
		name, isInside := workspace.Relative(h.Root, path)
		if !isInside || name == "." || slices.Contains(strings.Split(name, "/"), ".git") {
			return side
		}
		around := rules.Below(filepath.Dir(path))
		node.Ignored = node.Ignored || around.Ignores(filepath.Base(path), node.Kind == tree.Folder)
		return append(side, tree.Located{Path: name, Node: node})
	}
	if e.Kind == timeline.Save {
		for _, step := range restore.Toward(h.VersionOf(e, nil).Wishes, nil).Steps {
			before = add(before, step.Path, step.Want)
		}
		return before, nil
	}
	for _, f := range e.Files {
		before = add(before, e.Place(f.Path), f.Node)
		after = add(after, e.Place(f.Path), f.Became)
	}
	return before, after
}

// Changed lists the absolute paths of the files that an entry changed. For a save, those are the files that it names,
// and those of its checkpoints that are no longer as they were.
func (h History) Changed(e timeline.Entry) (paths []string) {
	for _, f := range e.Files {
		if f.Kind.HasContent() || f.Became.Kind.HasContent() {
			paths = append(paths, e.Place(f.Path))
		}
	}
	switch {
	case len(e.Spans) == 0:
	case e.Kind == timeline.Save:
		e.Files = nil
		for _, step := range restore.Toward(h.VersionOf(e, nil).Wishes, nil).Steps {
			if step.Want.Kind.HasContent() {
				paths = append(paths, step.Path)
			}
		}
	default:
		changes, _ := tree.Changes(h.Blobs(), closedSpans(e.Spans)) // A checkpoint that is gone shows no change.
		for _, change := range changes {
			paths = append(paths, placeIn(e, e.Spans[0], change.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Held lists the absolute paths of the files and links that a save or a restore can give back. Those that only the
// history holds come before those that were left to git.
func (h History) Held(e timeline.Entry) []string {
	copied, leftToGit := []string{}, []string{}
	for _, wish := range h.VersionOf(e, nil).Wishes {
		switch {
		case !wish.Want.Kind.HasContent():
		case wish.GitDir == "" || h.Blobs().Has(wish.Want.Content):
			copied = append(copied, wish.Path)
		default:
			leftToGit = append(leftToGit, wish.Path)
		}
	}
	return append(copied, leftToGit...)
}

// IsSave reports whether an entry holds something that a call, or a restore, was about to destroy.
func IsSave(e timeline.Entry) bool {
	hasReplaced := slices.ContainsFunc(e.Files, func(f timeline.File) bool { return f.Kind.HasContent() })
	return e.Kind == timeline.Save || e.Kind == timeline.Restore && (hasReplaced || e.Restore.IsWhole)
}

// Forget removes an entry, and erases the files that it holds from the whole history. For a turn or a run, those are
// the files that it changed, before and after.
func (h History) Forget(e timeline.Entry) error {
	var contents []blob.ID
	for _, node := range e.Contents() {
		contents = append(contents, node.Content)
	}
	for _, wish := range h.VersionOf(e, nil).Wishes {
		if wish.Want.Kind.HasContent() {
			contents = append(contents, wish.Want.Content)
		}
	}
	for _, span := range closedSpans(e.Spans) {
		changes, _ := tree.Changes(h.Blobs(), []tree.Span{span}) // What is gone needs no erasing.
		for _, change := range changes {
			contents = append(contents, change.Before.Content, change.After.Content)
		}
	}
	return h.Store.Forget(e.ID, contents)
}
