package program

import (
	"cmp"
	"slices"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// This file follows uncommitted work into the index, a commit or a stash, where a later discard may not reach it.

// gitHistory is what the commands so far have done with the work that is not committed.
type gitHistory struct {
	added, committed, stashed, unstaged, untracked []call.Selection

	popped string // a stash from before the call
}

func (c *cmd) unstage(paths []string) {
	if len(paths) == 0 {
		c.git.added = nil
	}
	c.git.unstaged = append(slices.Clip(c.git.unstaged), c.selection(changed, paths))
}

func gitStash(c *cmd) {
	verb := "push"
	if len(c.operands) > len(c.afterDashes()) {
		verb, c.operands = c.operands[0], c.operands[1:]
	}
	switch verb {
	case "push":
		c.git.stashed = append(slices.Clip(c.git.stashed), c.selection(c.stashes(), c.operands))
	case "save":
		c.git.stashed = append(slices.Clip(c.git.stashed), c.selection(c.stashes(), nil))
	case "pop":
		if len(c.git.stashed) == 0 {
			c.git.popped = cmp.Or(list.First(c.operands), "0")
		}
		c.git.stashed = nil
	case "drop":
		c.discardOwnStashes()
		c.discardNamed(call.Stashes, cmp.Or(list.First(c.operands), "0"))
	case "clear":
		c.discardOwnStashes()
		c.discard(call.Discard{Kind: call.Stashes})
	}
}

func (c *cmd) stashes() call.FileStates {
	switch {
	case c.Has("-a --all"):
		return changed | call.New | call.Excluded
	case c.Has("-u --include-untracked"):
		return changed | call.New
	case c.Has("-S --staged"):
		return call.Staged
	}
	return changed
}

// discardOwnStashes is for stashes that this very call makes, whose work is still in the files.
func (c *cmd) discardOwnStashes() {
	stashed := c.git.stashed
	c.git.stashed = nil
	for _, s := range stashed {
		c.discard(call.Discard{Kind: call.Changes, Names: s.Paths, Source: "HEAD"})
		switch {
		case s.States&call.Excluded != 0:
			c.discard(call.Discard{Kind: call.Untracked, Names: s.Paths, Options: []string{"-d", "-x"}})
		case s.States&call.New != 0:
			c.discard(call.Discard{Kind: call.Untracked, Names: s.Paths, Options: []string{"-d"}})
		}
	}
}

func (c *cmd) selection(states call.FileStates, paths []string) call.Selection {
	return call.Selection{States: states, Dir: c.Dir, Paths: paths}
}

func gitAdd(c *cmd) {
	states := changed | call.New
	switch {
	case c.Has("-u --update"):
		states = changed
	case len(c.operands) == 0 && !c.Has("-A --all"):
		return
	case c.Has("-f --force"):
		states |= call.Excluded
	}
	c.git.added = append(slices.Clip(c.git.added), c.selection(states, c.operands))
}

func gitCommit(c *cmd) {
	if c.Has("-a --all") || len(c.operands) > 0 {
		c.git.committed = append(c.git.committed, c.selection(changed, c.operands))
	}
	if len(c.operands) == 0 || c.Has("-i --include") {
		c.git.committed = append(append(c.git.committed, c.git.added...), c.selection(call.Staged, nil))
		c.git.added = nil
	}
}
