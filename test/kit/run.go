package kit

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/sys/proc"
)

// hangLimit ends a command that would otherwise hold up the whole test run.
const hangLimit = 5 * time.Minute

// Result is how a command ended.
type Result struct {
	t              testing.TB
	Stdout, Stderr string
	Exit           int
}

// Want checks the exit status, and that each phrase is in the output.
func (r Result) Want(exit int, phrases ...string) Result {
	r.t.Helper()
	if r.Exit != exit {
		r.t.Fatalf("exit %d, want %d\nstdout: %s\nstderr: %s", r.Exit, exit, r.Stdout, r.Stderr)
	}
	Contains(r.t, r.Stdout+r.Stderr, phrases...)
	return r
}

// Contains checks that each phrase is in text, and that none that starts with "!" is.
func Contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if needle, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, needle) == absent {
			t.Errorf("want %q in:\n%s", phrase, text)
		}
	}
}

// Command prepares a program to run in the world.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	if built := filepath.Join(Bin, program); !filepath.IsAbs(program) && w.Exists(built) {
		program = built
	}
	argv := slices.Concat(w.Prefix, []string{program}, args)
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	w.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Dir, w.Env, 10*time.Second
	if w.Stdin != "" {
		cmd.Stdin = strings.NewReader(w.Stdin)
	}
	return cmd
}

// Run runs a program to its end.
func (w *World) Run(program string, args ...string) Result {
	w.T.Helper()
	return w.Start(program, args...).Wait()
}

// Process is a program that a test has started.
type Process struct {
	PID  int
	Wait func() Result
	cmd  *exec.Cmd
}

// Start starts a program, which is ended with the test at the latest.
func (w *World) Start(program string, args ...string) *Process {
	w.T.Helper()
	return w.Launch(w.Command(program, args...))
}

// Launch is Start for a command that the test has adjusted.
func (w *World) Launch(cmd *exec.Cmd) *Process {
	w.T.Helper()
	var stdout, stderr bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	cmd.Stderr = &stderr
	Check(w.T, cmd.Start())
	p := &Process{PID: cmd.Process.Pid, cmd: cmd}
	p.Wait = sync.OnceValue(func() Result {
		_ = cmd.Wait() // the status is the result
		return Result{w.T, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	})
	w.T.Cleanup(func() {
		p.Signal(syscall.SIGTERM)
		p.Wait()
	})
	return p
}

// Signal signals the process, unless it has ended.
func (p *Process) Signal(sig os.Signal) { _ = p.cmd.Process.Signal(sig) }

// PID waits for a file in which a shell has written a pid, and reads it.
func (w *World) PID(name string) (pid int) {
	w.T.Helper()
	Eventually(w.T, name+" holds a pid", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(w.Read(name)))
		return pid > 0
	})
	return pid
}

// Alive reports whether pid is running.
func Alive(pid int) bool {
	p, ok := proc.Find(pid)
	return ok && !p.Zombie
}

// Loop is a live run_loop whose worker waits.
type Loop struct {
	*Process
	Run string
	w   *World
}

// StartLoop makes a loop live in the world's folder.
func (w *World) StartLoop() *Loop {
	w.T.Helper()
	note := w.Path("~/loop-run")
	Check(w.T, os.RemoveAll(note))
	p := w.Start("run_loop", "--", "sh", "-c", `echo "$LOOPGUARD_RUN" >"$1.new"; mv "$1.new" "$1"; while [ -e "$1" ]; do sleep 0.05; done`, "sh", note)
	w.Await(note)
	return &Loop{p, strings.TrimSpace(w.Read(note)), w}
}

// Finish lets the worker end, and waits for the loop.
func (l *Loop) Finish() {
	l.w.T.Helper()
	Check(l.w.T, os.Remove(l.w.Path("~/loop-run")))
	l.Wait().Want(0)
}

// As is the environment of this loop's child in a role.
func (l *Loop) As(role string) []string {
	return []string{"LOOPGUARD_RUN=" + l.Run, "LOOPGUARD_ROLE=" + role}
}
