// Package history is the one record of what files were: a checkpoint at each end of a turn and around each step of a
// run, and a save before each call that would destroy something. It lists them, compares them and puts them back.
//
// Its packages each know one layer: blob the contents, tree the checkpoints, timeline the entries and their budget,
// and restore the disk. turn and save are the hook's two ways in, and upgrade converts what earlier versions stored.
package history

import (
	"context"
	"path/filepath"
	"slices"

	"loopguard/internal/config"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/internal/workspace"
)

// History is the user's history, as it is seen from one workspace.
type History struct {
	timeline.Store
	Root string
}

// Open returns the user's history, as it is seen from the workspace root. It does no I/O.
func Open(root string, settings config.Saves) (History, error) {
	s, err := timeline.Open(settings)
	return History{Store: s, Root: root}, err
}

// All returns the entries of every workspace, newest first, and why any could not be read.
func (h History) All() ([]timeline.Entry, error) { return h.List(h.Root) }

// Current returns this workspace's entries, newest first, with a turn that is still open compared with the present.
// Where the history cannot be written, as in a sandbox, such a turn has no end.
func (h History) Current(ctx context.Context) ([]timeline.Entry, error) {
	var open timeline.Entry
	if turn.HasAny(h.Store, h.Root) {
		_ = turn.Hold(ctx, h.Store, h.Root, func(line *turn.Line) error {
			open, _ = line.Open()
			return nil
		})
	}
	entries, err := h.All()
	for i := range entries {
		if entries[i].ID == open.ID {
			entries[i].Spans = open.Spans
		}
	}
	return slices.DeleteFunc(entries, func(e timeline.Entry) bool { return !h.Concerns(e) }), err
}

// Concerns reports whether an entry was made in this workspace, or has something of it.
func (h History) Concerns(e timeline.Entry) bool {
	isHere := func(f timeline.File) bool { return workspace.Contains(h.Root, e.Place(f.Path)) }
	isOfHere := func(c timeline.Commit) bool { return e.Place(c.Repo) == h.Root }
	isBelow := func(s timeline.Span) bool {
		return e.Kind == timeline.Save && workspace.Contains(h.Root, e.Place(s.Folder))
	}
	return string(e.Workspace) == h.Root || slices.ContainsFunc(e.Files, isHere) ||
		slices.ContainsFunc(e.Commits, isOfHere) || slices.ContainsFunc(e.Spans, isBelow)
}

// Contents reads the files of this workspace's checkpoints.
func (h History) Contents() tree.Contents {
	return tree.Contents{Blobs: h.Blobs(), GitDir: workspace.CommonGitDir(h.Root), Largest: tree.MaxShown}
}

// Checkpoint records a folder as it is now, for a comparison. No entry names it, so it lasts until the next sweep.
func (h History) Checkpoint(ctx context.Context, dir string, limit tree.Amount) (now tree.Checkpoint, err error) {
	err = h.Write(func(w *timeline.Writing) error {
		scanner := h.Scanner(h.topOf(dir), dir)
		scanner.Limit = limit
		scanned, err := scanner.Take(ctx, w.Writer)
		now = scanned.Checkpoint
		return err
	})
	return now, err
}

// topOf returns the folder at which the ignore rules of dir start.
func (h History) topOf(dir string) string {
	if workspace.Contains(h.Root, dir) {
		return h.Root
	}
	return workspace.Root(dir)
}

// placeIn returns the absolute path of a name in one of a span's checkpoints.
func placeIn(e timeline.Entry, span timeline.Span, name string) string {
	return filepath.Join(e.Place(span.Folder), filepath.FromSlash(name))
}

// closedSpans returns the checkpoints of the spans that have an end.
func closedSpans(spans []timeline.Span) (closed []tree.Span) {
	for _, span := range spans {
		if !span.After.IsZero() {
			closed = append(closed, span.Span)
		}
	}
	return closed
}
