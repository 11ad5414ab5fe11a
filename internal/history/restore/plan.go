// Package restore puts files back as the history has them. Restore, rewind and undo all go through it.
//
// A Plan is made without changing anything. The caller then records what the plan will replace, and only then applies
// it. Each file changes in one step, so a plan that is cut short can be made and applied again.
package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/workspace"
)

// Wish is what should be at a path. An Absent node asks for a removal.
type Wish struct {
	Path string // absolute, and through no link
	Want tree.Node
	// GitDir is the repository to ask if the history lacks the content, or "".
	GitDir string
	// IfMissing leaves alone whatever is at the path.
	IfMissing bool
}

// Step is a wish that the disk does not meet yet.
type Step struct {
	Wish
	Now tree.Node
	// Err is why the step cannot be taken, or has failed.
	Err error
}

// Move is the way back for something that was moved, and of which the history has no copy.
type Move struct {
	From, To string
	Err      error
}

// Note names a path that a plan leaves as it is, and says why in words that follow the path.
type Note struct{ Path, Why string }

// Plan is what a restore would do. Its paths are absolute, and in order.
type Plan struct {
	Steps []Step
	Moves []Move
	// Conflicts are the files that someone has edited since the work that is to be taken back.
	Conflicts []string
	// Spared is what the work changed, and the plan leaves because the file has a life of its own.
	Spared []Note
	// Left is what the work added, and the plan may not remove.
	Left []Note
	// Lost is what the work changed or removed, and no checkpoint holds.
	Lost []Note
}

// IsEmpty reports whether the plan would change nothing.
func (p *Plan) IsEmpty() bool { return len(p.Steps)+len(p.Moves) == 0 }

// Failures counts what cannot be, or has not been, put back.
func (p *Plan) Failures() int {
	count := len(p.Lost)
	for _, step := range p.Steps {
		if step.Err != nil {
			count++
		}
	}
	for _, move := range p.Moves {
		if move.Err != nil {
			count++
		}
	}
	return count
}

// Selection is the paths that a person has named. Without any, it selects everything.
type Selection []string

// Covers reports whether a path is at or below one that was named.
func (s Selection) Covers(path string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(named string) bool { return workspace.Contains(named, path) })
}

// LeadsTo reports whether a folder lies above a path that was named.
func (s Selection) LeadsTo(dir string) bool {
	return slices.ContainsFunc(s, func(named string) bool { return workspace.Contains(dir, named) })
}

// selects also takes a missing folder on the way to a named path, so that it is made with the mode that it had.
func (s Selection) selects(path string, want tree.Node) bool {
	return s.Covers(path) || want.Kind == tree.Folder && s.LeadsTo(path) && !workspace.Exists(path)
}

// Toward plans to meet the selected wishes, whatever is at their paths now.
func Toward(wishes []Wish, only Selection) *Plan {
	p := &Plan{}
	d := newDisk()
	for _, wish := range wishes {
		if !only.selects(wish.Path, wish.Want) {
			continue
		}
		now, err := d.look(wish.Path)
		if err == nil && wish.IfMissing && now.Kind != tree.Absent {
			continue
		}
		// Reading a file is the only way to know that it is the same, but its size can show that it is not.
		if err == nil && now.Kind == wish.Want.Kind && now.Size == wish.Want.Size {
			err = readContent(wish.Path, &now)
		}
		if err != nil || !now.SameContent(wish.Want) || now.Mode != wish.Want.Mode {
			p.Steps = append(p.Steps, Step{Wish: wish, Now: now, Err: err})
		}
	}
	p.checkWays(d)
	return p
}

var (
	errFolderInTheWay = errors.New("a folder is there now; move it away")
	errSpecialFile    = errors.New("a FIFO, a socket or a device is there now; move it away")
)

// checkWays sorts the steps, and fails each one that has something in its way which no other step removes.
// It returns the paths of those obstacles.
func (p *Plan) checkWays(d *disk) (obstacles []string) {
	slices.SortFunc(p.Steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	leaving := map[string]bool{}
	for _, step := range p.Steps {
		leaving[step.Path] = step.Err == nil && step.Want.Kind != step.Now.Kind
	}
	for _, move := range p.Moves {
		leaving[move.From] = true
	}
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Err != nil || step.Want.Kind == tree.Absent {
			continue
		}
		switch blocker := d.fileAbove(step.Path); {
		case blocker != "" && !leaving[blocker]:
			step.Err = fmt.Errorf("%s is a link or a file now, and no longer a folder; move it away", blocker)
			obstacles = append(obstacles, blocker)
		case step.Now.Kind == tree.Unreadable:
			step.Err, obstacles = errSpecialFile, append(obstacles, step.Path)
		case step.Now.Kind == tree.Folder && step.Want.Kind != tree.Folder:
			if staying := filesStayingIn(step.Path, leaving); len(staying) > 0 {
				step.Err, obstacles = errFolderInTheWay, append(obstacles, staying...)
			}
		}
	}
	return obstacles
}

func filesStayingIn(dir string, leaving map[string]bool) (staying []string) {
	// What cannot be listed is in the way too.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && !leaving[path] {
			staying = append(staying, path)
		}
		return nil
	})
	return staying
}
