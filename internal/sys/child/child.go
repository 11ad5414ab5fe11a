// Package child runs one program so that nothing that it starts outlives it, or outlives the calling process.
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

// Bystander is the name of the process that runs observers. When a job ends, a process with this name and all below it
// are left running, because it ends itself after a time limit.
const Bystander = "loopguard-observer"

// Job is a program to run.
type Job struct {
	Argv           []string
	Dir            string
	Env            []string // added to this process's environment
	Unset          []string // names to take out of this process's environment
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Grace, if set, is used in place of the constant Grace.
	Grace time.Duration
	// Hold stays open until the last of the job's processes is gone, even if the caller is killed. So a lock on it
	// lasts as long as the job does.
	Hold *os.File
	// Stamp names a file. If the caller is killed, the file's time is set to when the job ended.
	Stamp string
}

// Shell is the command line that runs text, which is the user's own, in the shell. Any args are added to the
// end of the text, each as one word. Start it with Run.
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

// Self returns a path that runs this program again.
func Self() (string, error) {
	if runtime.GOOS == "linux" {
		// This path still works after an upgrade has replaced the file.
		if _, err := os.Stat("/proc/self/exe"); err == nil {
			return "/proc/self/exe", nil
		}
	}
	return os.Executable()
}

// attach gives cmd the job's folder, environment and streams.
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
