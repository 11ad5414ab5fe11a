package kit

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// CaselessFolder returns an empty folder that ignores case. On macOS that is any folder. Elsewhere it mounts one, and
// skips the test without FUSE and Debian's python3-fusepy.
func CaselessFolder(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	store, folder := filepath.Join(dir, "store"), filepath.Join(dir, "mount")
	Check(t, os.MkdirAll(filepath.Join(store, "files"), 0o755))
	Check(t, os.Mkdir(folder, 0o755))
	ignoresCase := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "FILES"))
		return err == nil
	}
	if ignoresCase(store) {
		return filepath.Join(store, "files")
	}
	server := exec.Command("/usr/bin/python3", Repo("test/kit/testdata/caseless.py"), store, folder)
	if err := server.Start(); err != nil {
		t.Skip("no folder that ignores case can be mounted: ", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	for !ignoresCase(folder) {
		select {
		case err := <-ended:
			t.Skip("no folder that ignores case can be mounted: ", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
	t.Cleanup(func() {
		Check(t, server.Process.Signal(syscall.SIGTERM)) // It unmounts the folder as it ends.
		<-ended
	})
	return filepath.Join(folder, "files")
}
