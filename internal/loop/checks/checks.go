// Package checks knows which files are a project's checks: its tests, and the files that decide what the verify command
// runs. It says how to turn a tree back to the checks that a run began with, and does no I/O of its own.
package checks

import (
	"path"
	"slices"
	"strings"
)

// Project is a run's tree at its start and now. Paths are from the root, with slashes.
type Project struct {
	Commands       []string // the verify commands
	Root           string   // the absolute path of the tree, by which a command may name its files
	Dir            string   // where they run, from the root
	Changes        []Change // every changed file, ignored ones too, and every new folder, empty or not
	Before, Now    Files
	BaselinePassed bool
}

// Files is a tree at one moment.
type Files interface {
	// Read returns a file's text. It returns false for a file that is absent or too large, and for a folder. A
	// binary file has no text.
	Read(path string) (text string, ok bool)
	// List returns the path of every file.
	List() []string
}

// A Change is a file that differs from the start of the run, or a new folder.
type Change struct {
	Path    string
	Kind    Kind
	Folder  bool
	Ignored bool // by git
}

// Kind says whether a changed file was there at the start, and whether it is now.
type Kind int

// The kinds of change.
const (
	Edited Kind = iota
	Added
	Removed
)

// A Swap is one step from the present tree to the tree with the first checks.
type Swap struct {
	Path   string
	Action Action
	Text   string // what Rewrite writes
}

// Action is what a Swap does to its path.
type Action int

// The actions of a swap.
const (
	PutBack  Action = iota // The file is made as it was at the start.
	SetAside               // The new file is taken away, or the new folder with all that it holds.
	Rewrite                // The file is given the swap's Text.
)

// Swaps lists, by path, what must be put back, set aside or rewritten for verify to run with the first checks. No swap
// lies in a folder that another sets aside. With no swaps, there is no need for a second verify.
func Swaps(p Project) []Swap {
	if len(p.Commands) == 0 {
		return nil
	}
	verify := follow(p)
	swaps := verify.swaps()
	swaps = append(swaps, testSwaps(p, verify, swaps)...)
	slices.SortFunc(swaps, func(a, b Swap) int { return strings.Compare(a.Path, b.Path) })
	return outermost(swaps)
}

// takeBack returns the swap that undoes the whole of a change.
func takeBack(c Change) Swap {
	if c.Kind == Added {
		return Swap{Path: c.Path, Action: SetAside}
	}
	return Swap{Path: c.Path, Action: PutBack}
}

// outermost leaves out the swaps that lie in a folder which is set aside. The swaps must be sorted.
func outermost(swaps []Swap) []Swap {
	var kept []Swap
	setAside := map[string]bool{}
	for _, swap := range swaps {
		if !isWithin(swap.Path, setAside) {
			kept = append(kept, swap)
			setAside[swap.Path] = swap.Action == SetAside
		}
	}
	return kept
}

// isWithin reports whether a file, or a folder above it, is in the set.
func isWithin(file string, set map[string]bool) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if set[file] {
			return true
		}
	}
	return false
}

// read returns a file's text without what Windows adds to it, or "" if there is no such file.
func read(files Files, file string) string {
	text, _ := files.Read(file)
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
