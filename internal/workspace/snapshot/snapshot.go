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

	"loopguard/internal/sys/hint"
)

// ErrMissing is an error that the user can do something about.
var ErrMissing = hint.Add(errors.New("the snapshot is missing: the run's snapshots were deleted or damaged since"),
	"start a new run with run_loop --task; the files are as the worker left them")

// MaxCopied is the size above which a file is named in a snapshot, but not copied.
const MaxCopied = 64 << 20

// Tree names the recorded files. Equal files have equal names.
type Tree string

// valid keeps a name from a damaged journal from being read as an option or a path.
func (t Tree) valid() bool {
	return len(t) == len(noID) && strings.Trim(string(t), "0123456789abcdef") == ""
}

// State is what one Take found. Two states with one Tree hold the same files.
type State struct {
	Tree Tree
	// Layout names the rest: folders, permissions, and what was left out. Format version 1 has none.
	Layout string
}

// Span is the states before and after one step.
type Span struct{ Before, After State }

// Change is what happened to one file.
type Change struct {
	Path     string `json:"path"` // from the workspace root, with slashes
	Kind     string `json:"kind"` // "added", "changed" or "removed"
	Added    int    `json:"lines_added"`
	Removed  int    `json:"lines_removed"`
	TooLarge bool   `json:"too_large,omitempty"` // to be copied
	// Withheld means that its content was ignored, or came from outside, so it is not shown.
	Withheld bool `json:"withheld,omitempty"`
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
	root   string
	gitDir string
	mended bool
	user
	last     taken
	layouts  map[string]layout
	compared map[[2]Tree][]edit
}

// Open returns the store of the workspace root, which is kept in the folder dir. It does no I/O.
func Open(root, dir string) *Store {
	return &Store{root: root, gitDir: dir, layouts: map[string]layout{}, compared: map[[2]Tree][]edit{}}
}

// own is the place of a file of the private repository.
func (s *Store) own(names ...string) string {
	return filepath.Join(s.gitDir, filepath.Join(names...))
}
