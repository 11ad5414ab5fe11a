package backlog

import (
	"slices"

	"loopguard/internal/backlog/setup"
	"loopguard/internal/history/tree"
)

// This file finds the user's ignored files in a task's work. A checkout has few of them, so its own checkpoints cannot
// tell a copy that was made through a link, or straight from the user's tree.

// shortestSecret keeps a text such as "{}", which some cache of the user's is sure to hold, from counting as a copy.
const shortestSecret = 16

// CopiesOfUsersFiles implements loop.Checkout.
func (t *task) CopiesOfUsersFiles(changes []tree.Change) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	isTheTasksOwn := func(c tree.Change) bool {
		mayBeACopy := c.After.Size >= shortestSecret && !setup.IsMadeByInstall(c.Path)
		return c.Ignored || !t.checkout.Includes(c.Path) && (!mayBeACopy || !t.isUsersSecret(c.After))
	}
	return tree.Paths(slices.DeleteFunc(slices.Clone(changes), isTheTasksOwn))
}
