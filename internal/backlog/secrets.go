package backlog

import (
	"slices"

	"loopguard/internal/backlog/setup"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/lazy"
)

// This file finds the user's ignored files in a task's work. A checkout has few of them, so its own checkpoints cannot
// tell a copy that was made through a link, or straight from the user's tree.

// usersSecrets says whether a node has the bytes of an ignored file in the user's tree.
type usersSecrets struct {
	isIgnored func(tree.Node) bool
	// isSettings looks only at the files whose names say that they may hold secrets.
	isSettings func(tree.Node) bool
}

var settingsName = lazy.Regexp(`(?i)(?:^|/)\.[^/]*$|secret|credential|password|token|auth|account|\blocal\b|` +
	`config|settings|\.(?:env|key|pem|p12|pfx|jks|keystore|tfvars|tfstate|db|sqlite3?)$`)

func secretsIn(blobs blob.Store, usersTree tree.Checkpoint) usersSecrets {
	return usersSecrets{
		isIgnored:  tree.SecretsOf(blobs, usersTree, func(path string) bool { return !setup.IsMadeByInstall(path) }),
		isSettings: tree.SecretsOf(blobs, usersTree, settingsName().MatchString),
	}
}

// holdCopy reports whether a change has put one of the user's ignored files in place. A file that was there before may
// have been generated again, to the very bytes that the user once had the generator write elsewhere.
func (s usersSecrets) holdCopy(c tree.Change) bool {
	if c.After.Size < shortestSecret {
		return false
	}
	return c.Kind == tree.Added && s.isIgnored(c.After) || s.isSettings(c.After)
}

// shortestSecret keeps a text such as "{}" from counting as a copy.
const shortestSecret = 16

// CopiesOfUsersFiles implements loop.Checkout.
func (t *task) CopiesOfUsersFiles(changes []tree.Change) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	isTheTasksOwn := func(c tree.Change) bool {
		isCopy := t.checkout.Includes(c.Path) || t.secrets.holdCopy(c)
		return c.Ignored || !isCopy
	}
	return tree.Paths(slices.DeleteFunc(slices.Clone(changes), isTheTasksOwn))
}
