package git

import (
	"os"
	"os/exec"
	"syscall"
)

// detach keeps a console's Ctrl-C from reaching cmd. Children inherit no locks on Windows.
func detach(cmd *exec.Cmd, _ *os.File) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
