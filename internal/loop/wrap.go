package loop

import (
	"cmp"
	"errors"
	"os"

	"loopguard/internal/call"
	"loopguard/internal/child"
)

// Wrap holds the marker of root around another loop runner, which runs as the
// worker. It returns the runner's exit status.
func Wrap(root string, argv []string) (int, error) {
	s, err := begin(root, NewID())
	if err != nil {
		return 0, err
	}
	exit, err := s.run(s.ctx, child.Job{Argv: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}, call.Worker, 1)
	if s.signalExit() != 0 {
		err = nil
	}
	return cmp.Or(s.signalExit(), exit), errors.Join(err, s.end())
}
