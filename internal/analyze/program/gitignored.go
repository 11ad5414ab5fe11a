package program

import (
	"cmp"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// This file covers the git commands that protect uncommitted work, but overwrite or remove ignored files unasked.

// revision returns a commit's name in a form that every git command takes. Only some take "-" for the previous
// branch.
func revision(name string) string {
	if name == "-" {
		return "@{-1}"
	}
	return name
}

// overwriteIgnored records that the files of a commit are written over any ignored files at the same paths.
func (c *cmd) overwriteIgnored(commit string) {
	if commit != "" && commit != "HEAD" && call.Known(commit+c.Dir) && !c.Has("--no-overwrite-ignore") {
		c.discard(call.Discard{Kind: call.InTheWay, Source: revision(commit)})
	}
}

// overwritesIgnored works out which commit a switch, merge, rebase, pull or revert takes its files from.
func overwritesIgnored(c *cmd) {
	commit := list.First(c.operands)
	switch c.name {
	// What a pull has yet to fetch cannot be known, so the upstream as last fetched stands in.
	case "git-pull":
		commit = "@{upstream}"
	case "git-merge", "git-rebase":
		commit = cmp.Or(c.Value("--onto"), commit, "@{upstream}")
	case "git-revert":
		commit += "^"
	}
	c.overwriteIgnored(commit)
}

// dropsIgnored records that a sparse checkout removes each folder that it leaves out, with all the ignored files in
// it.
func dropsIgnored(c *cmd) {
	c.discard(call.Discard{Kind: call.Untracked, Names: []string{":/"}, Options: []string{"-d", "-X"}, Routine: true})
}
