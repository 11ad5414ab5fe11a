package snapshot

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/sys/store"
)

// AsOf returns span's After without the changes that were made since a moment, going by the files' times.
// It is for a snapshot that was taken long after the step that it closes.
func (s *Store) AsOf(ctx context.Context, span Span, moment time.Time) (State, error) {
	st, err := s.read(ctx, span)
	if err != nil {
		return State{}, err
	}
	d := newDisk(s.root)
	isLater := func(path string) bool { return store.StampOf(d.place(path)).Changed.After(moment) }
	state := span.After
	if later := laterEdits(st.edits, isLater); len(later) > 0 {
		state.Tree, err = s.treeOf(ctx, state.Tree, later, func(e edit) version { return e.before })
	}
	if err != nil {
		return State{}, err
	}
	l := maps.Clone(st.after)
	for at := range l {
		// A folder's time moves with whatever is done in it, so of a new one only its birth can tell.
		isOlder := at.kind == folder && store.StampOf(d.place(at.path)).Born.Before(moment)
		was, existed := st.before[at]
		switch {
		case at.kind == usualMode || at.kind == foreign || !isLater(at.path):
		case existed:
			l[at] = was
		case !isOlder:
			delete(l, at)
		}
	}
	state.Layout, err = s.saveLayout(l)
	return state, err
}

// laterEdits leaves a removal to the step, since a file that is gone has no time: putting it back harms no one,
// and a reviewer should see it. Only one whose content has turned up later under another name was moved later.
func laterEdits(edits []edit, isLater func(path string) bool) []edit {
	later := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.after == absent || !isLater(e.path) })
	arrived := map[version]bool{}
	for _, e := range later {
		arrived[e.after] = true
	}
	for _, e := range edits {
		if e.after == absent && arrived[e.before] {
			later = append(later, e)
		}
	}
	return later
}

// treeOf makes a tree from base, which may be empty, and one side of each edit.
func (s *Store) treeOf(ctx context.Context, base Tree, edits []edit, side func(edit) version) (Tree, error) {
	var entries []string
	for _, e := range edits {
		if v := side(e); v != absent || base != "" {
			entries = append(entries, v.entry(e.path))
		}
	}
	dir, err := os.MkdirTemp(s.gitDir, "tmp-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	g := s.reader(ctx).WithEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
	if base != "" {
		_, err = g.Text("read-tree", string(base))
	}
	if err == nil {
		_, err = g.List(entries, "update-index", "-z", "--index-info")
	}
	if err != nil {
		return "", err
	}
	tree, err := g.Text("write-tree")
	return Tree(tree), err
}
