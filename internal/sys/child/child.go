// Package child runs one program so that nothing it starts outlives it, or us.
package child

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Grace is how long a program has between TERM and KILL.
const Grace = 5 * time.Second

// Bystander is the name of a process that a job may start and leave behind, with all below it. It sees to its own end.
const Bystander = "loopguard-observer"

// Job is a program to run.
type Job struct {
	Argv           []string
	Dir            string
	Env            []string // added to our own
	Unset          []string // names to take out of our own
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Grace, if set, replaces the package's.
	Grace time.Duration
	// Hold stays open until the last of the job's processes is gone, even if we are killed.
	Hold *os.File
	// Stamp is a file whose time is set to that moment, if we are killed.
	Stamp string
}

// Shell is the command line that runs text, which is the user's own, in the shell. Any args are added to the
// end of the text, each as one word. Start it with Run or Command.
func Shell(text string, args ...string) []string {
	sh := "/bin/sh"
	if runtime.GOOS == "windows" {
		var err error
		if sh, err = exec.LookPath("sh"); err != nil {
			return []string{"cmd", "/c", text + cmdArguments(args, 1)}
		}
	}
	if len(args) == 0 {
		return []string{sh, "-c", text}
	}
	return append([]string{sh, "-c", text + ` "$@"`, "sh"}, args...)
}

// Self is a path that runs this program again.
func Self() (string, error) {
	if runtime.GOOS == "linux" {
		// This one still works after an upgrade has replaced the file.
		if _, err := os.Stat("/proc/self/exe"); err == nil {
			return "/proc/self/exe", nil
		}
	}
	return os.Executable()
}

func (j Job) attach(cmd *exec.Cmd) {
	cmd.Dir = j.Dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(j.Unset, name)
	}), j.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = j.Stdin, j.Stdout, j.Stderr
}

// OnPath reports whether a program can be run by that name.
func OnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
