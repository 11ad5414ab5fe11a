// Package snapshot records the state of a workspace's files, in or outside git,
// and shows or undoes what changed between two such states.
//
// States are trees in a private git repository whose work tree is the workspace.
// The user's own repository is only asked what it tracks and what it ignores.
package snapshot

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"loopguard/internal/workspace/marker"
)

// ErrMissing is an error that the user can do something about.
var ErrMissing = errors.New("the snapshot is missing: " + marker.Dir + "/snapshots was deleted or damaged since")

// Tree names one recorded state. Equal states have equal names.
type Tree string

// valid keeps a name from a damaged journal from being read as an option or a path.
func (t Tree) valid() bool {
	return len(t) == len(noID) && strings.Trim(string(t), "0123456789abcdef") == ""
}

// Span is the states before and after one step.
type Span struct{ Before, After Tree }

func (s Span) check() error {
	if s.Before != s.After && (!s.Before.valid() || !s.After.valid()) {
		return fmt.Errorf("%q and %q are not both names of snapshots", s.Before, s.After)
	}
	return nil
}

// Change is what happened to one file.
type Change struct {
	Path    string `json:"path"` // from the workspace root, with slashes
	Kind    string `json:"kind"` // "added", "changed" or "removed"
	Added   int    `json:"lines_added"`
	Removed int    `json:"lines_removed"`
}

// ConflictError lists the files that have been edited since the steps that were to be undone.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	const most = 10
	var names []string
	for _, path := range e.Paths[:min(most, len(e.Paths))] {
		names = append(names, strconv.Quote(path))
	}
	text := "undo would lose later edits to " + strings.Join(names, ", ")
	if len(e.Paths) > most {
		text += fmt.Sprintf(" and %d more", len(e.Paths)-most)
	}
	return text
}

// Store holds the snapshots of one workspace. Keep one for a whole run:
// it remembers what makes every Take after its first cheaper.
type Store struct {
	root    string
	gitDir  string
	tracked tracked
	last    taken
}

// Open returns the store of the workspace root. It does no I/O.
func Open(root string) *Store {
	if abs, err := filepath.Abs(root); err == nil {
		root = abs
	}
	// The name .git makes "git clean -fdx" spare the folder, as a nested repository.
	return &Store{root: root, gitDir: filepath.Join(root, marker.Dir, "snapshots", ".git")}
}

// own is the place of a file of the private repository.
func (s *Store) own(names ...string) string {
	return filepath.Join(s.gitDir, filepath.Join(names...))
}
