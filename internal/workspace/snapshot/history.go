package snapshot

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
)

// history is all that some spans did, with the last span first.
type history struct {
	edits map[string][]edit
	modes map[string]*modeChange // of files
	dirs  map[string]*modeChange
	moves []move
	// strangers were moved in from where nothing is recorded.
	strangers []string
	// lost is what was left out before a span, and nowhere after it.
	lost []string
	// rewritten are files that were left out, and that a span has written to.
	rewritten []string
	// isVersion1 means that some span does not know its folders.
	isVersion1 bool
}

// modeChange is a file's or a folder's permissions before the first span and after the last.
type modeChange struct {
	first, last     fs.FileMode
	isExact, wasNew bool
}

// move is the way back for something that was never recorded.
type move struct {
	from, to string
	// isEarly means that it was moved over a recorded file, which it must make way for.
	isEarly bool
}

func (s *Store) history(ctx context.Context, spans []Span) (*history, error) {
	h := &history{edits: map[string][]edit{}, modes: map[string]*modeChange{}, dirs: map[string]*modeChange{}}
	for _, span := range slices.Backward(spans) {
		if span.Before == span.After {
			continue
		}
		st, err := s.read(ctx, span)
		if err != nil {
			return nil, err
		}
		h.addMoves(st, h.addEdits(st))
		if st.before.isKnown() && st.after.isKnown() {
			h.addLayout(st)
		} else {
			h.isVersion1 = true
		}
	}
	return h, nil
}

// addEdits returns the recorded files that something was moved over.
func (h *history) addEdits(st step) (overwritten map[string]bool) {
	overwritten = map[string]bool{}
	for _, e := range st.edits {
		// Of a file that the span did not make, nothing earlier is known to put back.
		if st.uncovers(e) {
			continue
		}
		if st.movesIn(e) && e.before == absent {
			h.strangers = append(h.strangers, e.path)
			continue
		}
		overwritten[e.path] = st.movesIn(e)
		h.addMode(st, e)
		if hidden, ok := st.hiddenEdit(e); ok {
			h.edits[e.path] = append(h.edits[e.path], edit{e.path, hidden.after, absent})
			e = hidden
		}
		h.edits[e.path] = append(h.edits[e.path], e)
	}
	return overwritten
}

func (h *history) addMode(st step, e edit) {
	m := h.modes[e.path]
	if m == nil {
		m = &modeChange{}
		m.last, _ = st.after.modeOf(e.path, e.after.mode == modeExec)
		h.modes[e.path] = m
	}
	m.first, m.isExact = st.before.modeOf(e.path, e.before.mode == modeExec)
}

func (h *history) addLayout(st step) {
	edited := map[string]bool{}
	for _, e := range st.edits {
		edited[e.path] = true
	}
	for _, side := range []layout{st.before, st.after} {
		for at := range side {
			before, was := st.before[at]
			after, is := st.after[at]
			switch {
			case at.kind == written && was && is && before != after:
				h.rewritten = append(h.rewritten, at.path)
			case was == is && before.mode == after.mode:
			case at.kind == oddMode && !edited[at.path]: // only its permissions changed
				v := version{mode: modePlain}
				if side[at].mode&0o100 != 0 {
					v.mode = modeExec
				}
				h.addMode(st, edit{at.path, v, v})
			case at.kind == folder && !st.before.hides(at.path) && !st.after.hides(at.path):
				m := cmp.Or(h.dirs[at.path], &modeChange{last: after.mode})
				m.first, m.wasNew = before.mode, !was
				h.dirs[at.path] = m
			}
		}
	}
}

// addMoves follows what is not recorded by its identity.
func (h *history) addMoves(st step, overwritten map[string]bool) {
	places := map[string]string{}
	for at, f := range st.after {
		if f.id != "" && (places[f.id] == "" || st.before[at] == f) {
			places[f.id] = at.path
		}
	}
	var moves []move
	for at, f := range st.before {
		now := places[f.id]
		switch {
		case at.kind != leftOut && at.kind != unrecorded || f.id == "" || now == at.path:
		case now != "":
			moves = append(moves, move{now, at.path, overwritten[now]})
		case !st.after.hides(at.path) && !st.after.has(unrecorded, at.path):
			h.lost = append(h.lost, at.path)
		}
	}
	// What is inside another goes first, while it can still be found.
	slices.SortFunc(moves, func(a, b move) int { return cmp.Compare(b.from, a.from) })
	h.moves = append(h.moves, moves...)
}
