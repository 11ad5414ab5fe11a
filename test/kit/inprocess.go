package kit

import (
	"os"
	"strings"
	"testing"
)

// InProcess makes a world for a test that calls the packages itself. The test's own process takes on the world's
// environment, so the test cannot be parallel. The workspace is an empty folder outside git.
func InProcess(t testing.TB) *World {
	t.Helper()
	w := NewBare(t).With("PATH="+os.Getenv("PATH"), "XDG_STATE_HOME=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=")
	t.Setenv("GIT_CONFIG_GLOBAL", w.Path("~/.gitconfig"))
	for _, variable := range w.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return w
}

// Shell runs a script, every command of which must succeed.
func (w *World) Shell(script string) {
	w.T.Helper()
	w.Run("sh", "-ec", script).Want(0)
}
