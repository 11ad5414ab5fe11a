package backlog

import (
	"slices"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/lazy"
)

// This file finds the user's ignored files in a task's work. A checkout has few of them, so its own checkpoints cannot
// tell a copy that was made through a link, or straight from the user's tree.

// secretName matches the paths of files that may hold secrets. Any other ignored file may be a generator's output,
// which a task can honestly make again.
var secretName = lazy.Regexp(`(?i)(?:^|/)\.(?:env|dev\.vars|\w+rc|pgpass|htpasswd)[^/]*$|` +
	`secret|credential|password|token|account|\blocal\b|config|settings|` +
	`\.(?:env|key|pem|p12|pfx|jks|keystore|tfvars|tfstate|db|sqlite3?)$`)

// shortestSecret keeps a text such as "{}" from counting as a copy.
const shortestSecret = 16

// CopiesOfUsersFiles implements loop.Checkout.
func (t *task) CopiesOfUsersFiles(changes []tree.Change) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	isTheTasksOwn := func(c tree.Change) bool {
		isCopy := t.checkout.Includes(c.Path) || c.After.Size >= shortestSecret && t.isUsersSecret(c.After)
		return c.Ignored || !isCopy
	}
	return tree.Paths(slices.DeleteFunc(slices.Clone(changes), isTheTasksOwn))
}
