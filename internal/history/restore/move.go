package restore

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// This file deals with what no checkpoint holds and some work has moved, as by "mv .git .git.bak". Moving it back is
// the only way to restore it.

// Move is the way back for something that was moved, and of which the history has no copy.
type Move struct {
	From, To string
	// Identity tells what is to be moved from anything else that has taken its place.
	Identity string
	Err      error
}

var errPlaceTaken = errors.New("something else is where it was")

func (m Move) isDue() bool { return store.StampOf(m.From).ID() == m.Identity }

// apply never replaces anything.
func (m Move) apply() error {
	if workspace.Exists(m.To) {
		return errPlaceTaken
	}
	if newDisk().fileAbove(m.From) != "" {
		return fs.ErrNotExist
	}
	if err := makeParents(m.To); err != nil {
		return err
	}
	return inFolderOf(m.From, func() error {
		return inFolderOf(m.To, func() error { return os.Rename(m.From, m.To) })
	})
}

// journey is the places that one thing has been moved through.
type journey struct {
	origin string
	kind   tree.Kind // at the origin
	later  []string
}

// moveEnds names the two ends of each move in one span, as its edits spell them.
type moveEnds struct{ departures, arrivals map[string]bool }

// holds reports whether a path lies in a folder that goes back whole.
func (m moveEnds) holds(name string) bool {
	for dir := range workspace.Upward(name) {
		if m.arrivals[filepath.ToSlash(dir)] {
			return true
		}
	}
	return false
}

// findMoves adds the moves of one span to the journeys. The spans come last first, so the last origin found is the
// earliest.
func (t *takingBack) findMoves(edits []tree.Edit) moveEnds {
	found := moveEnds{departures: map[string]bool{}, arrivals: map[string]bool{}}
	arrived := map[string]string{}
	for _, e := range edits {
		if e.After.Identity != e.Before.Identity && e.After.Identity != "" {
			arrived[e.After.Identity] = e.Path
		}
	}
	for _, e := range edits {
		to, hasArrived := arrived[e.Before.Identity]
		if !hasArrived || !e.Before.Kind.IsLeftOut() || !t.Only.Covers(t.place(e.Path)) {
			continue
		}
		found.departures[e.Path], found.arrivals[to] = true, true
		later := append(t.journeys[e.Before.Identity].later, t.place(to))
		t.journeys[e.Before.Identity] = journey{origin: t.place(e.Path), kind: e.Before.Kind, later: later}
	}
	return found
}

// planMoves takes each thing from wherever it is on its journey straight back to the origin.
func (t *takingBack) planMoves() {
	for _, identity := range slices.Sorted(maps.Keys(t.journeys)) {
		j := t.journeys[identity]
		isAt := func(path string) bool { return store.StampOf(path).ID() == identity }
		switch i := slices.IndexFunc(j.later, isAt); {
		case isAt(j.origin):
		case i >= 0:
			t.Moves = append(t.Moves, Move{From: j.later[i], To: j.origin, Identity: identity})
		case j.kind != tree.Output:
			t.Lost = append(t.Lost, Note{j.origin, "was moved, is no longer where it went, and is in no checkpoint"})
		}
	}
}
