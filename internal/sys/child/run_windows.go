package child

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Run runs the job in a job object and returns its exit status. When ctx ends, so does the job, and at once:
// Windows has no TERM to send first. Either way, all that it started is gone on return.
func Run(ctx context.Context, j Job) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	group, err := newJobObject()
	if err != nil {
		return 0, err
	}
	defer group.close()
	cmd := command(j.Argv)
	j.attach(cmd)
	cmd.WaitDelay = cmp.Or(j.Grace, Grace)
	process, err := group.start(cmd)
	if err != nil {
		return 0, err
	}
	defer windows.CloseHandle(process)
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		// cmd.Wait would also wait for the output to close, and a process that the program left behind may hold it
		// open.
		_, _ = windows.WaitForSingleObject(process, windows.INFINITE) // it fails only for a bad handle
	}()
	select {
	case <-exited:
	case <-ctx.Done():
	}
	group.end(cmd.WaitDelay)
	<-exited
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// command prepares argv, such as Shell gives. What cmd.exe is to read gets cmd's own quoting.
func command(argv []string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	if line, ok := cmdLine(cmd.Path, argv[1:]); ok {
		cmd.Path = cmp.Or(os.Getenv("ComSpec"), `C:\Windows\System32\cmd.exe`)
		cmd.SysProcAttr.CmdLine = line
	}
	return cmd
}

// Keep reports that this process is no keeper. The job object does that work.
func Keep() (status int, isKeeper bool) { return 0, false }

// Detach makes cmd outlive this process and its console.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
