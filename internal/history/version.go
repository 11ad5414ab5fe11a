package history

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/workspace"
)

// This file finds the version of some files that a restore is to put back.

// Version is some files as one entry has them.
type Version struct {
	Entry  timeline.Entry
	Wishes []restore.Wish
	// Moves take back those that a rewind or an undo has made.
	Moves []restore.Move
	Only  restore.Selection
	// IsEnd means that the files are as a turn or a run left them, and not as it found them.
	IsEnd bool
	// Err is why a checkpoint of the entry could not be read.
	Err error

	at time.Time
}

// Holds reports whether the version has anything at or below the selected paths.
func (v Version) Holds() bool {
	return slices.ContainsFunc(v.Wishes, func(w restore.Wish) bool { return v.Only.Covers(w.Path) })
}

// KeptFiles lists the files that differ from the version, and that a restore leaves unless it is given their names.
func (v Version) KeptFiles() (kept []string) {
	var wishes []restore.Wish
	for _, wish := range v.Wishes {
		if wish.IfMissing && wish.Want.Kind.HasContent() {
			wish.IfMissing = false
			wishes = append(wishes, wish)
		}
	}
	for _, step := range restore.Toward(wishes, v.Only).Steps {
		if step.Now.Kind != tree.Absent {
			kept = append(kept, step.Path)
		}
	}
	return kept
}

// VersionOf returns the files as they were before an entry. Without a selection, a turn or a run gives the files
// that it changed or removed.
func (h History) VersionOf(e timeline.Entry, only restore.Selection) Version {
	v := Version{Entry: e, Only: only, at: e.Time}
	for _, f := range e.Files {
		if f.Kind == tree.Absent && !e.Restore.IsWhole {
			continue
		}
		wish := restore.Wish{Path: e.Place(f.Path), Want: f.Node, IfMissing: f.IfMissing}
		if f.GitDir != "" {
			wish.GitDir = e.Place(f.GitDir)
		}
		v.add(wish)
	}
	for _, m := range slices.Backward(e.Restore.Moved) {
		v.Moves = append(v.Moves, restore.Move{From: e.Place(m.To), To: e.Place(m.From), Identity: m.Identity})
	}
	switch {
	case e.Kind == timeline.Save:
		for _, span := range e.Spans {
			h.addCheckpoint(&v, span, span.Before)
		}
	case len(e.Spans) > 0 && len(only) > 0:
		h.addCheckpoint(&v, e.Spans[0], e.Spans[0].Before)
	case len(e.Spans) > 0:
		h.addChanged(&v)
	}
	return v
}

// add takes a wish if it is selected. A file that was asked for by name is put back whatever is at its path.
func (v *Version) add(wish restore.Wish) {
	wish.IfMissing = wish.IfMissing && !v.Only.Names(wish.Path)
	if v.Only.Covers(wish.Path) || wish.Want.Kind == tree.Folder && v.Only.LeadsTo(wish.Path) {
		v.Wishes = append(v.Wishes, wish)
	}
}

func (h History) addCheckpoint(v *Version, span timeline.Span, checkpoint tree.Checkpoint) {
	folder := v.Entry.Place(span.Folder)
	if !v.Only.Covers(folder) && !v.Only.LeadsTo(folder) {
		return
	}
	// A save's own copy of a file was taken later than its checkpoint.
	named := map[string]bool{}
	for _, wish := range v.Wishes {
		named[wish.Path] = true
	}
	gitDir := workspace.CommonGitDir(workspace.Root(folder))
	err := tree.Walk(h.Blobs(), checkpoint.Root, func(n tree.Located) bool {
		path := filepath.Join(folder, filepath.FromSlash(n.Path))
		if !n.Kind.IsLeftOut() && !named[path] {
			v.add(restore.Wish{Path: path, Want: n.Node, GitDir: gitDir, IfMissing: span.IfMissing})
		}
		return v.Only.Covers(path) || v.Only.LeadsTo(path)
	})
	v.Err = cmp.Or(v.Err, err)
}

func (h History) addChanged(v *Version) {
	var changes []tree.Change
	changes, v.Err = tree.Changes(h.Blobs(), closedSpans(v.Entry.Spans))
	gitDir := workspace.CommonGitDir(string(v.Entry.Workspace))
	for _, change := range changes {
		if change.Before.Kind.HasContent() {
			path := placeIn(v.Entry, v.Entry.Spans[0], change.Path)
			v.add(restore.Wish{Path: path, Want: change.Before, GitDir: gitDir})
		}
	}
}

// NewestOther returns the newest version of the selected paths that differs from the present. If none does, it
// returns the newest of all. It reports false if no entry has anything there.
func (h History) NewestOther(entries []timeline.Entry, only restore.Selection) (Version, bool) {
	var newest Version
	for _, v := range h.versions(entries, only) {
		if !newest.Holds() {
			newest = v
		}
		isFile := func(step restore.Step) bool { return step.Want.Kind.HasContent() }
		if slices.ContainsFunc(restore.Toward(v.Wishes, only).Steps, isFile) {
			return v, true
		}
	}
	return newest, newest.Holds()
}

// versions lists all that the entries have of the selected paths, newest first. What work left behind is no
// version to go back to once that work has been taken back.
func (h History) versions(entries []timeline.Entry, only restore.Selection) (all []Version) {
	type place struct {
		folder   string
		manifest blob.ID
	}
	seen := map[place]bool{}
	addEnd := func(e timeline.Entry, span timeline.Span, end Version, checkpoint tree.Checkpoint) {
		if at := (place{e.Place(span.Folder), checkpoint.Root}); !seen[at] {
			seen[at] = true
			end.Entry, end.Only = e, only
			h.addCheckpoint(&end, span, checkpoint)
			all = append(all, end)
		}
	}
	for _, e := range entries {
		if e.Kind == timeline.Save || e.Kind == timeline.Restore {
			e.Restore.IsWhole, e.Restore.Moved = false, nil // A path that is asked for is never removed.
			all = append(all, h.VersionOf(e, only))
			continue
		}
		for _, span := range slices.Backward(e.Spans) {
			if !span.TakenBack && span.After != span.Before {
				addEnd(e, span, Version{IsEnd: true, at: span.Ended}, span.After)
			}
			addEnd(e, span, Version{at: span.Began}, span.Before)
		}
	}
	all = slices.DeleteFunc(all, func(v Version) bool { return !v.Holds() })
	slices.SortStableFunc(all, func(a, b Version) int { return b.at.Compare(a.at) })
	return all
}
