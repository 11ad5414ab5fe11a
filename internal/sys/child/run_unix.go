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
	control, keepersEnd := pair[0], pair[1]
	defer control.Close()
	grace := cmp.Or(j.Grace, Grace)
	cmd := exec.CommandContext(ctx, self, append([]string{grace.String(), j.Stamp}, j.Argv...)...)
	cmd.Args[0] = keeperName
	j.attach(cmd)
	cmd.ExtraFiles = []*os.File{keepersEnd, j.Hold}
	// In a session of its own, the keeper gets neither the terminal's signals nor those sent to the caller's group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { _, err := control.Write([]byte{0}); return err }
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
		endAbandoned(control)
	}
	return exitCode(status), nil
}

// endAbandoned kills the job's process group after its keeper was itself killed. The keeper wrote the group's id to the
// control socket.
func endAbandoned(control *os.File) {
	var group int
	if _, err := fmt.Fscanln(control, &group); err == nil && group > 1 {
		_ = syscall.Kill(-group, syscall.SIGKILL) // it may be gone already
	}
}

// socketPair makes the control socket. The fork lock keeps another goroutine's child from inheriting it before it is
// marked close-on-exec.
func socketPair() ([2]*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return [2]*os.File{}, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return [2]*os.File{os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control")}, nil
}

// exitCode returns the status as a shell reports it: 128 plus the signal's number for a killed process.
func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Detach makes cmd outlive this process, its terminal and its process group.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
