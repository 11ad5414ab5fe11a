package child

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// Run runs the job and returns its exit status. When ctx ends, so does the job's
// process tree. There is no keeper on Windows: a job outlives a killed parent.
func Run(ctx context.Context, j Job) (int, error) {
	cmd := exec.CommandContext(ctx, j.Argv[0], j.Argv[1:]...)
	j.attach(cmd)
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	cmd.WaitDelay = Grace
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// Keep reports that this process is no keeper.
func Keep() (status int, isKeeper bool) { return 0, false }

// Detach makes cmd outlive us and our console.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
