//go:build unix

package kit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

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
