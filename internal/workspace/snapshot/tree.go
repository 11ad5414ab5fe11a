package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/workspace"
)

// AsOf returns span's After without the changes that were made since a moment, going by the files' times.
// It is for a snapshot that was taken long after the step that it closes.
func (s *Store) AsOf(span Span, moment time.Time) (Tree, error) {
	edits, _, err := s.compare(span)
	later := slices.DeleteFunc(edits, func(e edit) bool { return !s.modified(e.path).After(moment) })
	if err != nil || len(later) == 0 {
		return span.After, err
	}
	return s.treeOf(span.After, later, func(e edit) version { return e.before })
}

// modified is when a file last changed. For one that is gone, it is the latest that this can have happened.
func (s *Store) modified(path string) time.Time {
	for place := range workspace.Upward(filepath.Join(s.root, path)) {
		if info, err := os.Lstat(place); err == nil {
			return info.ModTime()
		}
	}
	return time.Now()
}

// treeOf makes a tree from base, which may be empty, and one side of each edit.
func (s *Store) treeOf(base Tree, edits []edit, side func(edit) version) (Tree, error) {
	var entries []string
	for _, e := range edits {
		if v := side(e); v != absent {
			entries = append(entries, v.mode+" "+v.id+"\t"+e.path)
		} else if base != "" {
			entries = append(entries, "0 "+strings.Repeat("0", len(base))+"\t"+e.path)
		}
	}
	dir, err := os.MkdirTemp(s.gitDir, "tmp-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	g := s.reader().WithEnv("GIT_INDEX_FILE=" + filepath.Join(dir, "index"))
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
