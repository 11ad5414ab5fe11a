package loop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// perform makes one attempt at a step, and records it. The tree has just been looked at.
func (l *loop) perform(ctx context.Context, planned journal.Step) error {
	if !workspace.IsDir(l.dir()) {
		err := fmt.Errorf("the folder in which the run was started is gone: %s", l.dir())
		return hint.Add(err, "cd to where it is now, then run_loop --resume; or run_loop undo takes the changes back")
	}
	if planned.Kind.MayChange() {
		planned.Before, planned.BeforeLayout = l.state.Tree, l.state.Layout
	}
	if planned.Kind == journal.Work {
		planned.Head = l.head(ctx)
		l.hold.Protect(l.run.Options.Protect, l.now.trespassed)
	}
	planned.Started, l.run.Reason = time.Now(), ""
	l.run.Steps = append(l.run.Steps, planned)
	s := &l.run.Steps[len(l.run.Steps)-1]
	if err := l.save(); err != nil {
		return err
	}
	stream := l.newStream(planned)
	stream.emit(journal.StepStarted, "", l.nameOf(planned))
	if err := l.attempt(ctx, s, stream); err != nil {
		return err
	}
	wasCutShort := ctx.Err() != nil
	if s.Kind == journal.Work {
		l.countRefusals(s, stream.refusals)
	}
	if err := l.takeStock(ctx, s); err != nil {
		return err
	}
	if !wasCutShort {
		l.settle(s)
	}
	if s.Kind == journal.Setup {
		l.run.Part.IsSetUp = s.Finished && s.Passed
	}
	if s.Finished {
		l.announce(*s)
	}
	return l.save()
}

// attempt runs the step's process, within its time.
func (l *loop) attempt(run context.Context, s *journal.Step, stream *stepStream) (err error) {
	ctx, cancel := context.WithTimeout(run, l.run.Options.Timeout)
	defer cancel()
	if s.Kind.IsAgents() {
		err = l.ask(ctx, s, stream)
	} else {
		err = l.verify(ctx, s, stream)
	}
	stream.close()
	s.Took = time.Since(s.Started)
	s.TimedOut = (ctx.Err() != nil || s.Silent) && run.Err() == nil
	return err
}

func (l *loop) dir() string { return filepath.Join(l.run.Root, string(l.run.Options.Dir)) }

// verify runs the verify commands, or the one for setting up: each in a shell of its own, until one fails.
func (l *loop) verify(ctx context.Context, s *journal.Step, stream *stepStream) (err error) {
	commands := l.run.Options.VerifyCommands()
	if s.Kind == journal.Setup {
		commands = []string{l.run.Options.Setup}
	}
	for _, command := range commands {
		tail := &child.Tail{Limit: maxOutput + 1}
		both := io.MultiWriter(tail, stream)
		job := child.Job{Argv: child.Shell(command), Dir: l.dir(), Stdout: both, Stderr: both}
		s.Exit, err = l.spawn(ctx, job, call.Verify, s.Round)
		s.Output, s.Passed = lastPart(tail.String(), maxOutput), s.Exit == 0 && err == nil && ctx.Err() == nil
		if s.Passed {
			continue
		}
		if len(commands) > 1 {
			s.Output = "$ " + text.Clip(command, 200) + "\n" + s.Output
		}
		break
	}
	return err
}

// settle decides whether an attempt counts as the step. One that does not is left to setback.
func (l *loop) settle(s *journal.Step) {
	isBuiltin := l.team[s.Agent].IsBuiltin()
	if isBuiltin && s.Silent && s.After == s.Before && (s.Failure == "" || s.Failure == agent.Other) {
		s.Failure = stalled
	}
	if isBuiltin && s.TimedOut {
		s.Failure = cmp.Or(s.Failure, agent.Other)
	}
	s.Needs = l.needsOf(s)
	switch {
	case s.Needs != nil || s.Failure == agent.Limit || passing[s.Failure] != "":
	case s.Kind == journal.Work || !isBuiltin: // whatever it left is verified; a command's failure is its answer
		s.Finished = true
	default:
		s.Finished = s.Failure == "" || s.Verdict
	}
}
