package checkout

import (
	"slices"
	"strings"

	"loopguard/internal/workspace"
)

// This file compares which files a piece of work changes, and by how much, before and after it is put on a tip.

// lineCounts has the added and the removed lines of each file that a difference changes, as git prints them.
type lineCounts map[string]string

// countChangedLines runs one of git's diff commands. It leaves out the list, whose ticks are no task's work.
func (c Checkout) countChangedLines(command string, args ...string) (lineCounts, error) {
	g := c.git().With("core.bigFileThreshold=1m") // Lines in larger files take too long to count.
	options := []string{command, "-r", "-z", "--numstat", "--no-renames"}
	records, err := g.List(nil, slices.Concat(options, args, []string{"--"})...)
	counts := lineCounts{}
	for _, record := range records {
		fields := strings.SplitN(record, "\t", 3)
		if len(fields) == 3 && !c.repo.isList(fields[2]) {
			counts[fields[2]] = fields[0] + " " + fields[1]
		}
	}
	return counts, err
}

func (r *Repo) isList(path string) bool { return r.List != "" && workspace.Contains(r.List, path) }

// ChangedFiles lists the files that differ between two commits, apart from the list.
func (c Checkout) ChangedFiles(from, to string) ([]string, error) {
	paths, err := c.git().List(nil, "diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--")
	return slices.DeleteFunc(paths, c.repo.isList), err
}

// Overlap says how much of some work the tip had already.
type Overlap struct {
	// Files are those in which the merge has staged another amount than the work had changed.
	Files []string
	// IsWhole means that the merge has staged nothing.
	IsWhole bool
}

// OverlapWith compares some work with what its merge has just staged on tip. Git says nothing when both sides have
// made the same change, and the commit then lacks it.
func (c Checkout) OverlapWith(tip string, work Work) (overlap Overlap, err error) {
	if work.Base == tip {
		return overlap, nil
	}
	made, err := c.countChangedLines("diff-tree", work.Base, work.Commit)
	if err != nil {
		return overlap, err
	}
	staged, err := c.countChangedLines("diff-index", "--cached", tip)
	for path, lines := range made {
		if staged[path] != lines {
			overlap.Files = append(overlap.Files, path)
		}
	}
	overlap.IsWhole = len(staged) == 0
	return overlap, err
}
