package checkout

import (
	"cmp"
	"os"
	"path/filepath"

	"loopguard/internal/workspace"
)

// This file converts the linked worktree in which an earlier release has left a task's work.

// registration is the folder that the user's repository has for a linked worktree.
func (c Checkout) registration() string {
	return filepath.Join(workspace.CommonGitDir(c.repo.Root), "worktrees", filepath.Base(c.Dir))
}

// IsLinked reports whether the checkout is still a linked worktree.
func (c Checkout) IsLinked() bool { return workspace.IsLinkedWorktree(c.Dir) }

// adopt gives a repository to a folder that has a task's files but no repository of its own. A linked worktree keeps
// its HEAD and what was staged there. The registration goes last, so a kill only repeats the conversion.
func (c Checkout) adopt(base string) error {
	head, _ := c.repo.git().WithEnv("GIT_DIR="+c.registration()).Text("rev-parse", "--quiet", "--verify", "HEAD")
	head = cmp.Or(head, base)
	if copyIndex(filepath.Join(c.registration(), "index"), c.private("index")) != nil {
		if _, err := c.git().Text("read-tree", head); err != nil {
			return err
		}
	}
	if err := c.writeRepository(head); err != nil {
		return err
	}
	return c.unregister()
}

// unregister makes the user's repository forget a linked worktree. "git worktree prune" would take their own stale
// ones too.
func (c Checkout) unregister() error {
	if workspace.CommonGitDir(c.repo.Root) == "" || !workspace.Exists(c.registration()) {
		return nil
	}
	err := os.RemoveAll(c.registration())
	_ = os.Remove(filepath.Dir(c.registration())) // It goes only if it is empty.
	return err
}
