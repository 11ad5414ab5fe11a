package save

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/history/turn"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

var errTooLarge = errors.New("too large")

// Unsaved is what a call would destroy for good. The zero Unsaved is nothing.
type Unsaved struct {
	Paths []string
	// IsUnknown means that there may be more, which there was no time to find.
	IsUnknown bool
	cause     error
}

// note adds a file, unless it has nothing in it to lose.
func (u *Unsaved) note(f stake.File, cause error) {
	if f.Kind == tree.File && f.Size > 0 {
		u.Paths, u.cause = append(u.Paths, f.Path), cmp.Or(u.cause, cause)
	}
}

// noteLimits adds what a plan has left out before anything was copied.
func (u *Unsaved) noteLimits(plan stake.Plan) {
	for _, f := range plan.TooLarge {
		u.note(f, errTooLarge)
	}
	if plan.IsCutShort {
		u.IsUnknown, u.cause = true, cmp.Or(u.cause, context.DeadlineExceeded)
	}
}

// Describe says what would be lost, why, and what to do about it, in words that follow "this would". It is "" if
// nothing would be. Paths in the folder dir are given from there.
func (u Unsaved) Describe(dir string) string {
	if len(u.Paths) == 0 && !u.IsUnknown {
		return ""
	}
	var names []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(u.Paths))) {
		name, isInside := workspace.Relative(dir, path)
		if !isInside {
			name = path
		}
		names = append(names, name)
	}
	what := cmp.Or(text.Few(names, 3), "files")
	return fmt.Sprintf("destroy %s, which neither git nor loopguard could give back: %s", what, u.why())
}

func (u Unsaved) why() string {
	const aside = "mv would set it aside and keep it"
	switch {
	case errors.Is(u.cause, errTooLarge):
		return "it is too large for one save (" + aside + ")"
	case errors.Is(u.cause, context.DeadlineExceeded):
		return "the time for a save ran out (a smaller part at a time can be saved, and " + aside + ")"
	case errors.Is(u.cause, blob.ErrDiskFull), errors.Is(u.cause, syscall.ENOSPC):
		return "the disk that holds loopguard's history is nearly full (free some space there first)"
	}
	const format = "it cannot be saved, because of this: %v (loopguard doctor says how to mend the history)"
	return fmt.Sprintf(format, u.cause)
}

// Preview returns the files that a save would hold, and those that are too large for it. It stores nothing.
func Preview(c Call, capacity int64) (paths []string, unsaved Unsaved) {
	unsaved.noteLimits(c.Plan)
	files := slices.Clone(c.Plan.Files)
	for _, a := range c.Plan.Areas {
		if !a.IsAimed && turn.IsTooBroad(a.Dir) {
			continue
		}
		reached := c.Survey.Reach(a, []string{a.Dir}, capacity)
		files = append(files, reached.Files...)
		// A checkpoint takes any number of small files, so only a large one is sure to be left out.
		for _, f := range reached.TooLarge {
			if f.Size <= min(tree.MaxFile, capacity) {
				files = append(files, f)
			} else if a.IsAimed {
				unsaved.note(f, errTooLarge)
			}
		}
	}
	paths = []string{}
	for _, f := range files {
		if f.Kind.HasContent() {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), unsaved
}
