// Package e2e tests the built binaries, with real processes, signals and files.
// Test names that start with a letter and a number are the required behaviours of that number.
package e2e

import (
	"os"
	"testing"

	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

func TestMain(m *testing.M) { os.Exit(kit.Main(m)) }

// world marks the test as parallel and gives it a world of its own.
func world(t *testing.T) *kit.World {
	t.Helper()
	t.Parallel()
	return kit.New(t)
}

// quietWorld is for a test that runs alone, since its work would pass a time limit on a busy machine.
func quietWorld(t *testing.T) *kit.World {
	t.Helper()
	return kit.New(t)
}

// asUser returns w with its commands run by an ordinary user, for whom permissions count.
func asUser(w *kit.World) *kit.World {
	if os.Getuid() != 0 {
		return w
	}
	kit.Need(w.T, "setpriv")
	w.Run("chmod", "a+rx", w.Path("~/.."), w.Home).Want(0)
	return w.Under("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
}

// unshared returns w with its commands run in new namespaces.
func unshared(w *kit.World, flags ...string) *kit.World {
	kit.Need(w.T, "unshare")
	inside := w.Under(append([]string{"unshare", "--map-root-user"}, flags...)...)
	if r := inside.Run("true"); r.Exit != 0 {
		w.T.Skip("this machine allows no namespaces: " + r.Stderr)
	}
	return inside
}

// runsHome is the folder in which the workspace's runs are kept.
func runsHome(w *kit.World) string {
	return w.Path("~/.local/state/loopguard/workspaces/" + store.Digest(w.Workspace))
}
