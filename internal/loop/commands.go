package loop

import (
	"context"
	"io"

	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

// runCommands runs the verify commands, or the set-up command, each in a shell of its own, until one fails.
func (l *loop) runCommands(ctx context.Context, s *journal.Step, stream *stepStream) (err error) {
	commands := l.run.Options.VerifyCommands()
	if s.Kind == journal.Setup {
		commands = []string{l.run.Options.Setup}
	}
	l.takeBackOutputs() // A kill may have left them.
	file := l.newOutputFile(s.Kind)
	defer func() { file.close(!s.Passed) }()
	for _, command := range commands {
		picker := newFailurePicker()
		output := io.MultiWriter(picker, file, stream)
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
