package loop

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
)

// Wrap holds the marker of root around another loop runner, which runs as the
// worker. It returns the runner's own status, and the signal that stopped it, if one did.
func Wrap(root string, argv []string, c *config.Config) (status int, stopped syscall.Signal, err error) {
	r := &journal.Run{ID: journal.NewID(), Root: root, Started: time.Now(), Options: journal.Options{Command: argv}}
	s, err := claim(root, r.ID)
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, s.end(), s.tellObservers(c)) }()
	if err := s.begin(r); err != nil {
		return 0, 0, err
	}
	// The runner gets this process's own streams, so run_loop keeps no log of it.
	job := child.Job{Argv: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	status, err = s.spawn(s.ctx, job, call.Worker, 1)
	r.Status = journal.Done
	if status != 0 || err != nil {
		r.Status, r.Reason = journal.Failed, fmt.Sprintf("%s exited with %d", argv[0], status)
	}
	stopped = s.markIfInterrupted()
	r.Hint = "" // there are no steps to resume
	return status, stopped, err
}
