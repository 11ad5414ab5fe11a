//go:build wine

// Package windows runs the Windows binaries under wine, which is not Windows: there is no PowerShell, no Git Bash
// and no git of its own. Run it with make test-windows.
package windows

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// binDir has a space in it, as the usual place for programs has.
const binDir = `C:\Program Files\loopguard`

var (
	scratch string   // holds wine's prefix and its HOME
	wineEnv []string // all that wine is given
)

func TestMain(m *testing.M) {
	status, err := inNewPrefix(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "setting up wine (Debian: wine, wine64 and binutils-mingw-w64-x86-64):", err)
		status = 1
	}
	os.Exit(status)
}

func inNewPrefix(m *testing.M) (status int, err error) {
	if scratch, err = os.MkdirTemp("", "lg-wine"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	relay := httptest.NewServer(http.HandlerFunc(runGit))
	defer relay.Close()
	wineEnv = []string{
		"HOME=" + scratch, "USER=dev", "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "RELAY_URL=" + relay.URL,
		"WINEPREFIX=" + scratch + "/prefix", "WINEPATH=" + binDir, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=",
	}
	// Started apart, the server and its services hold no test's output open.
	if err := errors.Join(os.Mkdir(scratch+"/prefix", 0o700), tool("wineserver", "--persistent")); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, tool("wineserver", "--kill")) }() // this prefix's, and no other
	if err := errors.Join(tool("wineboot", "--init"), addRandomness(), removePowerShell(), build()); err != nil {
		return 0, err
	}
	// Wine would otherwise start a desktop for each program, which holds the program's output open for some seconds.
	wineEnv = append(wineEnv, "WINEDLLOVERRIDES=mscoree,mshtml,explorer.exe=")
	return m.Run(), nil
}

func tool(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Env = wineEnv
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// addRandomness makes the one DLL that Go needs and wine 8 lacks, which only forwards to an older function.
func addRandomness() error {
	const exports = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
	dll, source := onLinux(`C:\windows\system32\bcryptprimitives.dll`), scratch+"/random.def"
	if _, err := os.Stat(dll); err == nil {
		return nil
	}
	return errors.Join(os.WriteFile(source, []byte(exports), 0o600),
		tool("x86_64-w64-mingw32-ld", "--shared", "-e", "0", "-o", dll, source))
}

// removePowerShell takes away wine's, which runs nothing and reports success.
func removePowerShell() error { return os.RemoveAll(onLinux(`C:\windows\system32\WindowsPowerShell`)) }

func build() error {
	bin := onLinux(binDir) + "/"
	cmd := exec.Command("make", "-s", "build", "OUT="+bin, "PACKAGES=./cmd/... ./test/windows/testdata/standin")
	cmd.Dir, cmd.Stderr = kit.Repo(), os.Stderr
	cmd.Env = append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	err := cmd.Run()
	// Wine would give each hard link the name of the first one that it ran.
	for _, name := range []string{"git", "node", "claude", "arguments", "linger"} {
		err = errors.Join(err, tool("cp", bin+"standin.exe", bin+name+".exe"))
	}
	return err
}

func driveC() string { return scratch + "/prefix/drive_c" }

// onLinux is where a path on C: really is.
func onLinux(path string) string { return driveC() + strings.ReplaceAll(path[len("C:"):], `\`, "/") }

// shop is a git workspace on C:. The World's own commands are those of Linux.
type shop struct{ *kit.World }

func newShop(t *testing.T, dir string) shop {
	w := &kit.World{T: t, Home: onLinux(`C:\users\dev`), Workspace: onLinux(dir), Dir: onLinux(dir), Env: wineEnv}
	t.Cleanup(func() { kit.Check(t, os.RemoveAll(w.Workspace)) })
	w.Write("src/a.txt", "first\n")
	w.Git("init", "-q")
	w.Git("add", ".")
	w.Git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "start")
	return shop{w}
}

func (s shop) feed(text string) shop { return shop{s.Feed(text)} }

// start starts one of the programs in binDir.
func (s shop) start(program string, args ...string) *kit.Process {
	return s.Start("wine", slices.Concat([]string{binDir + `\` + program + ".exe"}, args)...)
}

func (s shop) run(program string, args ...string) kit.Result { return s.start(program, args...).Wait() }

// startLoop makes a loop live, whose step has an orphan that has made the file.
func (s shop) startLoop(file string) {
	s.start("run_loop", "--", "linger", "stay", file)
	s.Await(file)
}
