package snapshot

import (
	"maps"
	"slices"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/git"
)

const maxNote = 1 << 30

// pathSet is a note kept beside the trees: a fact that undo needs, but that must
// not give a state a new name. A folder's path ends in a slash.
type pathSet map[string]bool

// leftOutNote lists what was on disk but not recorded, at any Take that gave tree.
// If such a file is in a later tree, it was uncovered rather than made.
func (s *Store) leftOutNote(tree Tree) string { return s.own("left-out", string(tree)) }

// privateNote lists the files that only their owner could read when last seen,
// so that undo does not bring a deleted secret back for all to read.
func (s *Store) privateNote() string { return s.own("private") }

func readNote(note string) (pathSet, error) {
	data, err := store.ReadFile(note, maxNote)
	if err != nil && !store.Missing(err) {
		return nil, err
	}
	set := pathSet{}
	for _, path := range git.SplitRecords(string(data)) {
		set[path] = true
	}
	return set, nil
}

// updateNote adds the paths that are true in news, and drops those that are false.
func updateNote(note string, news pathSet) error {
	set, err := readNote(note)
	if err != nil {
		return err
	}
	changed := false
	for path, in := range news {
		changed = changed || set[path] != in
		set[path] = in
		if !in {
			delete(set, path)
		}
	}
	if !changed {
		return nil
	}
	return store.WriteFile(note, []byte(git.JoinRecords(slices.Sorted(maps.Keys(set)))), 0o600)
}

// covers reports whether the set holds path or a folder above it.
func (set pathSet) covers(path string) bool {
	for dir := range parents(path) {
		if set[dir+"/"] {
			return true
		}
	}
	return set[path]
}
