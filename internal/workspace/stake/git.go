package stake

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace/git"
)

// This file holds the questions that are put to git.

// change is a file that differs from the last commit.
type change struct {
	path    string
	state   call.FileStates
	isAdded bool // the index has it, and the last commit does not
}

// status lists the changes under the pathspecs, as seen from dir in the repository at root.
func (s *Survey) status(root, dir string, specs []string, options ...string) ([]change, error) {
	g, err := git.In(s.ctx, dir).WithoutFilters()
	if err != nil {
		return nil, err
	}
	// A submodule has a config of its own, and finding renames could fetch.
	fixed := []string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"}
	records, err := g.List(nil, slices.Concat(fixed, options, []string{"--"}, specs)...)
	var changes []change
	for _, record := range records {
		if len(record) > 3 {
			changes = append(changes, change{filepath.Join(root, record[3:]), stateOf(record[:2]), record[0] == 'A'})
		}
	}
	return changes, err
}

func stateOf(code string) call.FileStates {
	switch {
	case code == "??":
		return call.New
	case code == "!!":
		return call.Excluded
	case code[1] == ' ':
		return call.Staged
	}
	return call.Unstaged
}

// wouldClean lists what git clean would remove, by its own dry run.
func (s *Survey) wouldClean(dir string, options, specs []string) (paths []string, err error) {
	args := slices.Concat([]string{"clean", "--dry-run"}, options, []string{"--"}, specs)
	lines, err := git.In(s.ctx, dir).With("core.quotePath=true").Lines(args...)
	for _, line := range lines {
		name, ok := strings.CutPrefix(line, "Would remove ")
		if strings.HasPrefix(name, `"`) {
			name, _ = strconv.Unquote(name) // git quotes as C does, which Go reads
		}
		if ok && name != "" {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

// names runs a command that lists paths from the root. If it fails, there are none.
func (s *Survey) names(root, dir string, specs []string, args ...string) []string {
	paths, _ := git.In(s.ctx, dir).List(nil, slices.Concat(args, []string{"--"}, specs)...)
	for i, name := range paths {
		paths[i] = filepath.Join(root, name)
	}
	return paths
}

// overlooked lists the files under the pathspecs that are marked --assume-unchanged. Git reports no change in
// them, and discards it all the same.
func (s *Survey) overlooked(root, dir string, specs []string) (paths []string) {
	if len(specs) == 0 {
		specs = []string{":/"}
	}
	args := append([]string{"ls-files", "-z", "-v", "--full-name", "--"}, specs...)
	records, _ := git.In(s.ctx, dir).List(nil, args...) // git status has had the same failure
	for _, record := range records {
		if name, isMarked := strings.CutPrefix(record, "h "); isMarked {
			paths = append(paths, filepath.Join(root, name))
		}
	}
	return paths
}

// pathspecs turns each unknown part into a glob.
func pathspecs(names []string) (specs []string) {
	for _, name := range names {
		if strings.HasPrefix(name, call.Unknown) {
			return []string{":/"}
		}
		before, _, partly := strings.Cut(name, call.Unknown)
		if partly {
			name = before + "*"
		}
		specs = append(specs, name)
	}
	return specs
}

// isRevision reports whether a word can be handed to git as the name of a commit.
func isRevision(word string) bool { return word != "" && call.Known(word) && word[0] != '-' }
