package loop

import (
	"errors"
	"fmt"
	"os"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/child"
	"loopguard/internal/config"
	"loopguard/internal/journal"
)

// Wrap holds the marker of root around another loop runner, which runs as the
// worker. It returns the runner's exit status.
func Wrap(root string, argv []string, c *config.Config) (exit int, err error) {
	r := &journal.Run{ID: journal.NewID(), Root: root, Started: time.Now(), Options: journal.Options{Command: argv}}
	s, err := claim(root, r.ID)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, s.end(), s.tellObservers(c)) }()
	if err := s.begin(r); err != nil {
		return 0, err
	}
	exit, err = s.spawn(s.ctx, child.Job{Argv: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, call.Worker, 1)
	if r.Status = journal.Done; exit != 0 || err != nil {
		r.Status, r.Reason = journal.Failed, fmt.Sprintf("%s exited with %d", argv[0], exit)
	}
	if bySignal := s.interrupted(); bySignal != 0 {
		exit, r.Hint = bySignal, ""
	}
	return exit, err
}
