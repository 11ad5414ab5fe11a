package snapshot

import (
	"context"
	"slices"
)

// net is the change from the first span's Before to the last one's After, in the files that some span touched.
type net struct {
	before, after Tree // these may differ in other files too
	edits         []edit
	isWhole       bool // they do not
	// secret is the files whose content came from where nothing is recorded.
	secret map[string]bool
}

func (s *Store) net(ctx context.Context, spans []Span) (net, error) {
	if len(spans) == 0 {
		return net{}, nil
	}
	n := net{before: spans[0].Before.Tree, after: spans[len(spans)-1].After.Tree, secret: map[string]bool{}}
	touched, secretIDs := map[string]bool{}, map[string]bool{}
	for _, span := range spans {
		if span.Before.Tree == span.After.Tree {
			continue
		}
		st, err := s.read(ctx, span)
		if err != nil {
			return n, err
		}
		for _, e := range st.edits {
			touched[e.path] = touched[e.path] || !st.uncovers(e) && !st.covers(e)
			if st.uncovers(e) || st.movesIn(e) || secretIDs[e.after.id] && e.before == absent || n.secret[e.path] {
				n.secret[e.path], secretIDs[e.after.id] = true, e.after != absent
			}
		}
	}
	all, err := s.compare(ctx, n.before, n.after)
	n.edits = slices.DeleteFunc(slices.Clone(all), func(e edit) bool { return !touched[e.path] })
	n.isWhole = len(n.edits) == len(all)
	return n, err
}

// isShown reports whether an edit has content that may be shown.
func (n net) isShown(e edit) bool { return !n.secret[e.path] && !e.isLarge() }

// shownTrees returns two trees that differ by just the edits that are shown and wanted. Naming the files to
// diff-tree instead would overflow the command line.
func (s *Store) shownTrees(ctx context.Context, n net, wanted func(string) bool) (before, after Tree, err error) {
	edits := slices.DeleteFunc(slices.Clone(n.edits), func(e edit) bool {
		return !n.isShown(e) || wanted != nil && !wanted(e.path)
	})
	switch {
	case len(edits) == 0:
		return "", "", nil
	case n.isWhole && len(edits) == len(n.edits):
		return n.before, n.after, nil
	}
	before, err = s.treeOf(ctx, "", edits, func(e edit) version { return e.before })
	if err == nil {
		after, err = s.treeOf(ctx, "", edits, func(e edit) version { return e.after })
	}
	return before, after, err
}
