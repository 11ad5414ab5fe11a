// Package loop runs rounds of work and verification while it holds the marker.
package loop

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/child"
	"loopguard/internal/ui"
)

// Options is what the user asked for.
type Options struct {
	Task      string
	Worker    []string
	Verify    string // empty for none
	MaxRounds int
}

// Run carries out the task in root and returns the exit status.
func Run(root string, o Options) (int, error) {
	s, err := begin(root, NewID())
	if err != nil {
		return 0, err
	}
	exit, err := s.rounds(o)
	if s.signalExit() != 0 {
		err = nil
	}
	return cmp.Or(s.signalExit(), exit), errors.Join(err, s.end())
}

func (s *session) rounds(o Options) (int, error) {
	prompt, output := o.Task, ""
	for round := 1; round <= o.MaxRounds; round++ {
		exit, text, err := s.step(o.Worker, prompt, call.Worker, round)
		if err == nil && o.Verify != "" {
			exit, text, err = s.step(child.Shell(o.Verify), "", call.Verify, round)
		}
		if err != nil || s.ctx.Err() != nil {
			return ui.ExitFailed, err
		}
		if exit == 0 {
			fmt.Printf("done after %s\n", ui.Count(round, "round"))
			return 0, nil
		}
		output = text
		prompt = fmt.Sprintf("%s\n\nThe last round failed. Its output ends:\n\n%s", o.Task, output)
	}
	fmt.Printf("%s\nnot done after %s: narrow the task, or raise --max-rounds\n", ui.Escape(output), ui.Count(o.MaxRounds, "round"))
	return ui.ExitFailed, nil
}

func (s *session) step(argv []string, prompt string, role call.Role, round int) (int, string, error) {
	output := &child.Tail{Limit: 16 << 10}
	exit, err := s.run(s.ctx, child.Job{Argv: argv, Stdin: strings.NewReader(prompt), Stdout: output, Stderr: output}, role, round)
	fmt.Printf("round %d: %s exited %d\n", round, role, exit)
	return exit, output.String(), err
}
