package checkout

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// This file puts a task's work on another commit.

// largestMerged bounds the files that are read to see how a conflict stands.
const largestMerged = 64 << 20

// ResetWith is Reset to tip, with some work staged on top. If the work conflicts with tip, it lists the files, and the
// checkout is of no use until the next reset.
func (c Checkout) ResetWith(tip string, work Work) (conflicts []string, err error) {
	if work.Base != tip {
		if err := c.Reset(tip); err != nil {
			return nil, err
		}
		return c.Merge(tip, work)
	}
	if err := c.begin(); err != nil {
		return nil, err
	}
	if err := c.switchFiles(work.Commit); err != nil {
		return nil, err
	}
	return nil, c.finish(tip)
}

// Rewind turns the files from the work of one commit, or any part of it, into those of tip. Unlike Reset, it leaves
// the files that neither commit has.
func (c Checkout) Rewind(work, tip string) error {
	if err := c.open(); err != nil {
		return err
	}
	if _, err := c.git().Text("read-tree", "--reset", work); err != nil {
		return err
	}
	if err := c.switchFiles(tip); err != nil {
		return err
	}
	return c.writeRepository(tip)
}

// Merge stages some work on tip, to which the checkout has just been reset or rewound. It lists the files that are left
// in conflict. The strategy and the base are named, so no setting can drop the work, and what the user has taken out of
// the branch is not brought back.
func (c Checkout) Merge(tip string, work Work) (conflicts []string, err error) {
	// A merge may write a ref, so it runs in the checkout's repository, which is new.
	g := c.git().WithEnv("GIT_DIR="+c.dotGit(), "GITHEAD_"+tip+"=landed", "GITHEAD_"+work.Commit+"=yours")
	g = g.With(c.repo.settings.honestDrivers...)
	if work.Base != tip && !c.repo.Holds(tip, work.Base) {
		// Lines that have left the branch would look like the work's own, unless the markers show its base too.
		g = g.With("merge.conflictStyle=diff3")
	}
	hadSubmodules := workspace.Exists(filepath.Join(c.Dir, ".gitmodules"))
	if _, mergeErr := g.Text("merge-recursive", work.Base, "--", tip, work.Commit); mergeErr != nil {
		conflicts, _ = g.List(nil, "diff-files", "-z", "--name-only", "--diff-filter=U")
		if conflicts = slices.Compact(conflicts); len(conflicts) == 0 {
			return nil, mergeErr
		}
		// The rest stays staged, since only the index says that a file is tracked though it is ignored.
		_, err = g.WithEnv("GIT_LITERAL_PATHSPECS=1").
			List(conflicts, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if err == nil {
		conflicts = c.keepListOf(tip, conflicts)
		err = c.Show(tip)
	}
	if err == nil && hadSubmodules {
		err = c.removeDroppedSubmodules(tip)
	}
	return conflicts, err
}

// keepListOf makes the list what it is at tip, and returns the conflicts that are left. Work that has landed before has
// ticked its task, and ticks on neighbouring lines conflict.
func (c Checkout) keepListOf(tip string, conflicts []string) []string {
	list := c.repo.List
	if list == "" {
		return conflicts
	}
	g := c.git().WithEnv("GIT_LITERAL_PATHSPECS=1")
	if _, err := g.Text("restore", "--source="+tip, "--staged", "--worktree", "--", list); err != nil {
		return conflicts // The list is not committed.
	}
	return slices.DeleteFunc(conflicts, c.repo.isList)
}

// removeDroppedSubmodules removes the folders of the submodules that a merge has taken out of the index, which git
// leaves on disk.
func (c Checkout) removeDroppedSubmodules(tip string) (err error) {
	for _, change := range c.staged(tip) {
		if change.isRemoval && change.modeBefore == gitlink {
			err = errors.Join(err, removeAll(filepath.Join(c.Dir, change.path)))
		}
	}
	return err
}

// HasMarkers reports whether a file holds the markers of a conflict.
func (c Checkout) HasMarkers(path string) bool {
	data, _ := store.ReadFile(filepath.Join(c.Dir, path), largestMerged) // A file that is gone holds none.
	text := "\n" + string(data)
	isThere := func(marker string) bool { return strings.Contains(text, "\n"+marker+" ") }
	return slices.ContainsFunc([]string{"<<<<<<<", "|||||||", ">>>>>>>"}, isThere)
}

// LinesBroughtBack lists the lines of a file that have left the branch between the work's base and tip, and are there
// again. Lines are counted, since the work may have a line of its own that reads just like one of those.
func (c Checkout) LinesBroughtBack(path string, work Work, tip string) (lines []string) {
	countAt := func(commit string) map[string]int {
		text, _ := c.git().Text("cat-file", "blob", commit+":"+path) // A file that is not there has no lines.
		return countLines(text)
	}
	data, _ := store.ReadFile(filepath.Join(c.Dir, path), largestMerged)
	atBase, atWork, atTip, now := countAt(work.Base), countAt(work.Commit), countAt(tip), countLines(string(data))
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		own := max(0, atWork[line]-atBase[line])
		isBack := atBase[line] > atTip[line] && now[line] > atTip[line]+own
		// A line with no letter, such as a closing brace, could be anyone's.
		if isBack && strings.ContainsFunc(line, unicode.IsLetter) {
			lines = append(lines, line)
		}
	}
	return lines
}

// countLines counts how often a text has each line, whatever its indentation.
func countLines(text string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(text) {
		counts[strings.TrimSpace(line)]++
	}
	return counts
}
