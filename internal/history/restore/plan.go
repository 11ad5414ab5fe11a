// Package restore puts files back as the history has them. Restore, rewind and undo all go through it.
//
// A Plan is made without changing anything. The caller then records what the plan will replace, and only then applies
// it. Each file changes in one step, so a plan that is cut short can be made and applied again.
package restore

import (
	"errors"
	"path/filepath"
	"slices"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/paths"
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
	// IsVacated means that what answers to the path is the subject of a move, or of a step for the same name in
	// another case. It leaves before this step is taken.
	IsVacated bool
	// Err is why the step cannot be taken, or has failed.
	Err error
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
	// OutputGone is the build output, dependencies and logs that the work removed. They are no loss, and stay removed.
	OutputGone []string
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

// IsWorthRepeating reports whether something has failed that could succeed another time. A copy that is gone from
// the history stays gone.
func (p *Plan) IsWorthRepeating() bool {
	mayPass := func(s Step) bool {
		return s.Err != nil && !errors.Is(s.Err, blob.ErrGone) && !errors.Is(s.Err, blob.ErrDamaged)
	}
	hasFailed := func(m Move) bool { return m.Err != nil }
	return slices.ContainsFunc(p.Steps, mayPass) || slices.ContainsFunc(p.Moves, hasFailed)
}

// Selection is the paths that a person has named. Without any, it selects everything.
type Selection []string

// Covers reports whether a path is at or below one that was named. A database's name covers its logs too.
func (s Selection) Covers(path string) bool {
	covers := func(named string) bool { return workspace.Contains(named, path) || belongsTo(path, named) }
	return len(s) == 0 || slices.ContainsFunc(s, covers)
}

// Names reports whether a path is one that was named, or the log of one.
func (s Selection) Names(path string) bool {
	return slices.ContainsFunc(s, func(named string) bool { return named == path || belongsTo(path, named) })
}

// LeadsTo reports whether a folder lies above a path that was named.
func (s Selection) LeadsTo(dir string) bool {
	return slices.ContainsFunc(s, func(named string) bool { return workspace.Contains(dir, named) })
}

// selects also takes a missing folder on the way to a named path, so that it is made with the mode that it had.
func (s Selection) selects(path string, want tree.Node) bool {
	return s.Covers(path) || want.Kind == tree.Folder && s.LeadsTo(path) && !workspace.Exists(path)
}

// Toward plans to meet the selected wishes, whatever is at their paths now. It makes those of the moves whose subject
// is still where the move starts.
func Toward(wishes []Wish, only Selection, moves ...Move) *Plan {
	p := &Plan{}
	for _, move := range moves {
		if move.isDue() && only.Covers(move.To) {
			p.Moves = append(p.Moves, move)
		}
	}
	d := newDisk()
	twins := caseTwins(wishes)
	for _, wish := range wishes {
		if !only.selects(wish.Path, wish.Want) {
			continue
		}
		now, err := d.look(wish.Path)
		if fork, isTwin := twins[wish.Path]; isTwin && !d.isSpeltSo(fork, wish.Path) {
			now = tree.Node{}
		}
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
	p.removeStaleLogs(wishes)
	p.checkWays(d)
	return p
}

// caseTwins finds the wishes whose paths differ only in case or in Unicode form.
// It gives each path the last folder that the two share.
func caseTwins(wishes []Wish) map[string]string {
	twins, spellings := map[string]string{}, map[string]string{}
	for _, wish := range wishes {
		folded := paths.Fold(wish.Path)
		if other := spellings[folded]; other != "" && other != wish.Path {
			a, b := other, wish.Path
			for a != b && filepath.Dir(a) != a {
				a, b = filepath.Dir(a), filepath.Dir(b)
			}
			twins[other], twins[wish.Path] = a, a
		}
		spellings[folded] = wish.Path
	}
	return twins
}
