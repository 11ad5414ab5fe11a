package program

import (
	"cmp"
	"slices"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// This file follows uncommitted work into the index, a commit or a stash, where a later discard may not reach it.

// gitHistory holds what the call's commands so far have done with uncommitted work.
type gitHistory struct {
	added, settled, stashed, unstaged, untracked []call.Selection

	branch string // the branch that the call has checked out, if any
	popped string // the stash from before the call that it has popped, if any
}

// unstage notes that the paths leave the index. With no paths, everything that the call has added leaves it.
func (c *cmd) unstage(paths []string) {
	if len(paths) == 0 {
		c.git.added = nil
	}
	c.git.unstaged = c.withSelection(c.git.unstaged, stagedOrUnstaged, paths)
}

// gitStash notes the work that a stash puts away or brings back, and records the stashes that drop and clear lose.
func gitStash(c *cmd) {
	verb := "push"
	if len(c.operands) > len(c.afterDashes()) {
		verb, c.operands = c.operands[0], c.operands[1:]
	}
	switch verb {
	case "push":
		c.git.stashed = c.withSelection(c.git.stashed, c.stashedStates(), c.operands)
	case "save":
		c.git.stashed = c.withSelection(c.git.stashed, c.stashedStates(), nil)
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

// stashedStates returns the states of the files that the stash command takes.
func (c *cmd) stashedStates() call.FileStates {
	switch {
	case c.Has("-a --all"):
		return stagedOrUnstaged | call.New | call.Excluded
	case c.Has("-u --include-untracked"):
		return stagedOrUnstaged | call.New
	case c.Has("-S --staged"):
		return call.Staged
	}
	return stagedOrUnstaged
}

// discardOwnStashes records the loss of the stashes that this same call makes. They do not exist yet, so their work
// is looked for in the files.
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

// withSelection returns earlier plus a selection of the paths, where no paths mean the whole tree. It copies the
// slice, since discards that are already recorded may share it.
func (c *cmd) withSelection(earlier []call.Selection, states call.FileStates, paths []string) []call.Selection {
	return append(slices.Clip(earlier), call.Selection{States: states, Dir: c.Dir, Paths: paths})
}

// gitAdd notes which files enter the index, where a restore from the index cannot lose them.
func gitAdd(c *cmd) {
	states := stagedOrUnstaged | call.New
	switch {
	case c.Has("-u --update"):
		states = stagedOrUnstaged
	case len(c.operands) == 0 && !c.Has("-A --all"):
		return
	case c.Has("-f --force"):
		states |= call.Excluded
	}
	c.git.added = c.withSelection(c.git.added, states, c.operands)
}

// gitCommit notes which files the commit holds. A commit of named paths leaves the rest of the index out, unless it
// has --include.
func gitCommit(c *cmd) {
	if c.Has("-a --all") || len(c.operands) > 0 {
		c.git.settled = c.withSelection(c.git.settled, stagedOrUnstaged, c.operands)
	}
	if len(c.operands) == 0 || c.Has("-i --include") {
		c.git.settled = c.withSelection(append(c.git.settled, c.git.added...), call.Staged, nil)
		c.git.added = nil
	}
}
