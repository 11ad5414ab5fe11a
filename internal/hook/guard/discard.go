package guard

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// IsSweeping reports whether a discard takes in a folder, a glob or everything. A discard that names single files is
// not sweeping: agents take back such changes all day.
func IsSweeping(d call.Discard, disk Disk) bool {
	sweeps := func(spec string) bool {
		isFolder := spec == "." || spec == ".." || strings.HasSuffix(spec, "/") || strings.HasPrefix(spec, ":")
		place := workspace.Join(d.Repo, spec)
		isGlob := strings.ContainsAny(spec, "*?") // brackets are more often a part of a file's name
		return call.Known(spec) && (isFolder || isGlob || d.Repo != "" && disk.IsDir(place))
	}
	switch d.Kind {
	case call.Changes, call.Untracked:
		return !d.Routine && (len(d.Names) == 0 || slices.ContainsFunc(d.Names, sweeps))
	case call.Stashes:
		return len(d.Names) == 0
	}
	return false
}

// judgeDiscard says what a discard would lose, or returns "" if it loses nothing. If git cannot tell, it assumes the
// worst. An agent of a loop is offered no stash, which would take the user's uncommitted work out of their tree.
func judgeDiscard(d *call.Discard, role call.Role, disk Disk, stakes Stakes) string {
	if !IsSweeping(*d, disk) {
		return ""
	}
	names, known := stakes.Lost(d)
	switch {
	case len(names) > 0 && role != "":
		return fmt.Sprintf("%s: %s", call.GitDiscard.Describe(), text.Few(names, 5))
	case len(names) > 0:
		return fmt.Sprintf("%s: %s (%s)", call.GitDiscard.Describe(), text.Few(names, 5), saferCommand(d))
	case !known:
		return call.GitDiscard.Describe()
	}
	return ""
}

// saferCommand suggests a git command that would clear the same files away without losing them.
func saferCommand(d *call.Discard) string {
	switch {
	case d.Kind == call.Stashes:
		return "git stash drop takes one at a time"
	case slices.Contains(d.Options, "-x") || slices.Contains(d.Options, "-X"):
		return "git stash --all would keep it"
	case d.Kind == call.Untracked || len(d.Added) > 0:
		return "git stash -u would keep it"
	}
	return "git stash would keep it"
}
