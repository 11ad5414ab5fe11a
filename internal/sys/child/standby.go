package child

import (
	"io"
	"os"
	"os/exec"
)

// StandBy starts this program again with args, as a process that outlives a killed caller and can clear up after it.
// That process must call AwaitCallersDeath first. dismiss ends it, once there is nothing left to clear up.
func StandBy(args ...string) (dismiss func(), err error) {
	self, err := Self()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	Detach(cmd)
	// Nothing is written to the pipe. The system closes it when the caller dies, and Wait does so otherwise.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = cmd.Process.Kill() // Someone else may have killed it already.
		_ = cmd.Wait()
	}, nil
}

// AwaitCallersDeath returns when the process that started this one with StandBy is gone.
func AwaitCallersDeath() {
	_, _ = io.Copy(io.Discard, os.Stdin) // A pipe that cannot be read has no writer either.
}
