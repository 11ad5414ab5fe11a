package program

import (
	"cmp"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// This file knows where git takes an ignored file for worthless, in commands that spare all other work.

// revision is a commit's name as every git command takes it.
func revision(name string) string {
	if name == "-" {
		return "@{-1}"
	}
	return name
}

// bringIn notes that the files of a commit are written, over any ignored ones at their paths.
func (c *cmd) bringIn(commit string) {
	if commit != "" && commit != "HEAD" && call.Known(commit+c.Dir) && !c.Has("--no-overwrite-ignore") {
		c.discard(call.Discard{Kind: call.InTheWay, Source: revision(commit)})
	}
}

func bringsIn(c *cmd) {
	commit := list.First(c.operands)
	switch c.name {
	case "git-pull": // what it has yet to fetch cannot be known
		commit = "@{upstream}"
	case "git-merge", "git-rebase":
		commit = cmp.Or(c.Value("--onto"), commit, "@{upstream}")
	case "git-revert":
		commit += "^"
	}
	c.bringIn(commit)
}

// dropsIgnored is for a sparse checkout, which removes a folder that it leaves out with all that is ignored in it.
func dropsIgnored(c *cmd) {
	c.discard(call.Discard{Kind: call.Untracked, Names: []string{":/"}, Options: []string{"-d", "-X"}, Routine: true})
}
