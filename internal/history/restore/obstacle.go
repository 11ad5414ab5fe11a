package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/paths"
)

// This file finds the steps that have something in their way.

var (
	errFolderInTheWay = errors.New("a folder is there now; move it away")
	errSpecialFile    = errors.New("a FIFO, a socket or a device is there now; move it away")
	errOtherCase      = errors.New("a file whose name differs only in case is there now; move it away")
)

// clearance is what a plan takes away, and so is in no step's way.
type clearance struct {
	removed, moved map[string]bool
	// removedInAnyCase has the removed paths as paths.Fold spells them.
	removedInAnyCase map[string]bool
}

func (p *Plan) clearance() clearance {
	c := clearance{removed: map[string]bool{}, moved: map[string]bool{}, removedInAnyCase: map[string]bool{}}
	for _, step := range p.Steps {
		if step.Err == nil && step.Now.Kind != tree.Absent && step.Want.Kind != step.Now.Kind {
			c.removed[step.Path] = true
			c.removedInAnyCase[paths.Fold(step.Path)] = true
		}
	}
	for _, move := range p.Moves {
		c.moved[move.From] = true
	}
	return c
}

// checkWays sorts the steps, and fails each one that has something in its way which the plan does not take away.
// It returns the paths of those obstacles.
func (p *Plan) checkWays(d *disk) (obstacles []string) {
	slices.SortFunc(p.Steps, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	cleared := p.clearance()
	for i := range p.Steps {
		if step := &p.Steps[i]; step.Err == nil && step.Want.Kind != tree.Absent {
			var inTheWay []string
			inTheWay, step.Err = step.checkWay(d, cleared)
			obstacles = append(obstacles, inTheWay...)
		}
	}
	return obstacles
}

func (s *Step) checkWay(d *disk, cleared clearance) (obstacles []string, err error) {
	switch blocker := d.fileAbove(s.Path); {
	case blocker != "" && !cleared.removed[blocker] && !cleared.moved[blocker]:
		err = fmt.Errorf("%s is a link or a file now, and no longer a folder; move it away", blocker)
		return []string{blocker}, err
	case cleared.moved[s.Path]:
		s.Now, s.IsVacated = tree.Node{}, true
	case s.Now.Kind == tree.Absent && d.has(s.Path): // It answers to the name, but is spelt in another case.
		s.IsVacated = cleared.removedInAnyCase[paths.Fold(s.Path)]
		if !s.IsVacated && s.Want.Kind != tree.Folder {
			return []string{s.Path}, errOtherCase
		}
	case s.Now.Kind == tree.Unreadable:
		return []string{s.Path}, errSpecialFile
	case s.Now.Kind == tree.Folder && s.Want.Kind != tree.Folder:
		if staying := cleared.filesStayingIn(s.Path); len(staying) > 0 {
			return staying, errFolderInTheWay
		}
	}
	return nil, nil
}

func (c clearance) filesStayingIn(dir string) (staying []string) {
	// What cannot be listed is in the way too.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && c.moved[path] && entry.IsDir():
			return fs.SkipDir
		case err != nil || !entry.IsDir() && !c.removed[path] && !c.moved[path]:
			staying = append(staying, path)
		}
		return nil
	})
	return staying
}
