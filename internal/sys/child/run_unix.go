//go:build unix

package child

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Run runs the job under a keeper and returns its exit status, as a shell would
// give it. When ctx ends, so does the job. Either way, all that it started is gone on return.
func Run(ctx context.Context, j Job) (int, error) {
	self, err := Self()
	if err != nil {
		return 0, err
	}
	pair, err := socketPair()
	if err != nil {
		return 0, err
	}
	leash, keepersEnd := pair[0], pair[1]
	defer leash.Close()
	grace := cmp.Or(j.Grace, Grace)
	cmd := exec.CommandContext(ctx, self, append([]string{grace.String(), j.Stamp}, j.Argv...)...)
	cmd.Args[0] = keeperName
	j.attach(cmd)
	cmd.ExtraFiles = []*os.File{keepersEnd, j.Hold}
	// A session of its own keeps the terminal's signals, and those for our group, from the keeper.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { _, err := leash.Write([]byte{0}); return err }
	cmd.WaitDelay = grace + 2*time.Second
	err = cmd.Start()
	keepersEnd.Close()
	if err != nil {
		return 0, err
	}
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		endAbandoned(leash)
	}
	return exitCode(status), nil
}

// Command prepares argv, such as Shell gives.
func Command(ctx context.Context, argv []string) *exec.Cmd {
	return exec.CommandContext(ctx, argv[0], argv[1:]...)
}

// endAbandoned does the work of a keeper that was itself killed.
func endAbandoned(leash *os.File) {
	var group int
	if _, err := fmt.Fscanln(leash, &group); err == nil && group > 1 {
		_ = syscall.Kill(-group, syscall.SIGKILL) // it may be gone already
	}
}

func socketPair() ([2]*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return [2]*os.File{}, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return [2]*os.File{os.NewFile(uintptr(fds[0]), "leash"), os.NewFile(uintptr(fds[1]), "leash")}, nil
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Detach makes cmd outlive us, our terminal and our process group.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
