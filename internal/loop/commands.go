package loop

import (
	"context"
	"io"

	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

// runCommands runs a step's set-up or verify commands.
func (l *loop) runCommands(ctx context.Context, s *journal.Step, stream *stepStream) error {
	l.takeBackOutputs() // A kill may have left them.
	file := l.newOutputFile(s.Kind)
	defer func() { file.close(!s.Passed) }()
	run := func(commands []string) error { return l.runEach(ctx, s, commands, io.MultiWriter(file, stream)) }
	if l.Task != nil && (s.Kind == journal.Setup || s.Kind == journal.Verify) {
		if err := l.setUp(s, run); err != nil || s.Kind == journal.Setup {
			return err
		}
		if !s.Passed {
			s.Output = "error: set-up failed before verify: " + failureLine(s.Output) + "\n" + s.Output
			return nil
		}
	}
	if err := run(l.run.Options.VerifyCommands()); err != nil {
		return err
	}
	return l.failIfPackagesAreEdited(s)
}

// runEach runs commands, each in a shell of its own, until one fails.
func (l *loop) runEach(ctx context.Context, s *journal.Step, commands []string, log io.Writer) (err error) {
	for _, command := range commands {
		picker := newFailurePicker()
		output := io.MultiWriter(picker, log)
		job := child.Job{Argv: child.Shell(command), Dir: l.dir(), Stdout: output, Stderr: output}
		s.Exit, err = l.spawn(ctx, job, call.Verify, s.Round)
		s.Output = picker.text()
		s.Passed = s.Exit == 0 && err == nil && ctx.Err() == nil
		if s.Passed {
			continue
		}
		// With several commands, the output must say which of them failed.
		if len(commands) > 1 {
			s.Output = "$ " + text.Clip(command, 200) + "\n" + s.Output
		}
		break
	}
	return err
}
