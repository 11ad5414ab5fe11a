// Package kit runs the real binaries in a scratch world, for the tests.
package kit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Bin is the folder of the built binaries, once Main has run.
var Bin string

// Repo is the path of a file in the source tree.
func Repo(parts ...string) string {
	return filepath.Join(append([]string{moduleRoot}, parts...)...)
}

// moduleRoot is found from the folder in which the tests start. The path of this file would not do, since -trimpath
// takes it out of the binary.
var moduleRoot = func() string {
	start, _ := os.Getwd()
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
}()

// Main builds the binaries and any extra packages as a release is built, and runs the tests.
func Main(m *testing.M, extra ...string) int {
	var err error
	if Bin, err = os.MkdirTemp("", "lg-bin"); err == nil {
		defer os.RemoveAll(Bin)
		err = os.Chmod(Bin, 0o755) // some tests run them as another user
	}
	if err == nil {
		err = build(extra)
	}
	if err == nil {
		err = linkTools()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "building the binaries:", err)
		return 1
	}
	stopIgnoring(syscall.SIGHUP, syscall.SIGINT)
	return m.Run()
}

// stopIgnoring is for tests that are run under nohup or in the background. The programs that they start would ignore
// those signals too, but they do not inherit a handler.
func stopIgnoring(signals ...os.Signal) {
	for _, s := range signals {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
}

// build runs make build, so that the tests get the binaries that users get. If the tests
// themselves run under the race detector, so do the binaries.
func build(extra []string) error {
	args := []string{"-s", "build", "OUT=" + Bin, "PACKAGES=./cmd/... " + strings.Join(extra, " ")}
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "RACE=true", "CGO_ENABLED=1")
	}
	cmd := exec.Command("make", args...)
	cmd.Dir, cmd.Stderr = Repo(), os.Stderr
	return cmd.Run()
}

// tools are the machine's programs that tests may run.
const tools = `sh bash git make cat chmod cp cut dd du dirname basename echo env false find grep gzip head ln ls mkdir mkfifo mktemp
	mv nohup printf ps pgrep python3 node perl awk rm rmdir sed seq setsid setpriv sleep sort tail tar tee test timeout touch tr
	true truncate uname unshare mount wc xargs yes date kill install patch script stty`

// linkTools fills the folder that the tests have on their PATH with links to the tools, so that no other program of the
// machine is found.
func linkTools() error {
	err := os.Mkdir(systemPath(), 0o755)
	for _, tool := range strings.Fields(tools) {
		if path, missing := exec.LookPath(tool); missing == nil {
			err = errors.Join(err, os.Symlink(path, filepath.Join(systemPath(), tool)))
		}
	}
	return err
}

// Need skips a test that compares against programs that this machine lacks.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}
