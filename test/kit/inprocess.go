package kit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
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

// RanAsUser is for a test to which permissions matter. For root, it runs the test again in a process of an ordinary
// user's, and reports true.
func RanAsUser(t *testing.T) bool {
	t.Helper()
	if os.Getuid() != 0 {
		return false
	}
	const nobody = 65534
	dir := t.TempDir()
	Check(t, os.Chmod(filepath.Dir(dir), 0o755))
	Check(t, os.Chmod(dir, 0o777))
	binary := filepath.Join(dir, "test")
	self, err := os.Executable()
	Check(t, err)
	Check(t, exec.Command("install", "-m755", self, binary).Run()) // Go's own folder for it is private.
	cmd := exec.Command(binary, "-test.v", "-test.run", "^"+t.Name()+"$")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TMPDIR="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Skip("no process can be started as an ordinary user here: ", err)
	}
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Errorf("as an ordinary user: %v\n%s", err, output)
	}
	return true
}

// Shell runs a script, every command of which must succeed.
func (w *World) Shell(script string) {
	w.T.Helper()
	w.Run("sh", "-ec", script).Want(0)
}
