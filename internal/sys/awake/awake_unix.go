//go:build unix

package awake

import (
	"os/exec"
	"syscall"
)

// inhibitors are the programs that keep a machine awake for as long as the command that follows their arguments runs.
var inhibitors = [][]string{
	{"caffeinate", "-i"},
	// Desktops that put an idle machine to sleep heed only the lock on sleep, and logind itself only the one on idle.
	{"systemd-inhibit", "--what=idle:sleep", "--who=run_loop", "--why=A run is in progress"},
}

func keep() (release func()) {
	for _, inhibitor := range inhibitors {
		// The command is cat, reading a pipe that only this process can write to. The system closes the pipe however
		// this process ends, SIGKILL included, and then cat and the inhibitor end too.
		cmd := exec.Command(inhibitor[0], inhibitor[1:]...)
		cmd.Args = append(cmd.Args, "cat")
		cmd.Dir = "/"
		// In a session of its own the inhibitor gets no Ctrl-C, and has no terminal on which to ask for a password.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		pipe, err := cmd.StdinPipe()
		if err != nil || cmd.Start() != nil {
			continue
		}
		go func() { _ = cmd.Wait() }() // an inhibitor that fails only lets the machine sleep
		return func() { _ = pipe.Close() }
	}
	return func() {}
}
