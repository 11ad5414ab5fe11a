package loop

import (
	"context"
	"time"

	"loopguard/internal/loop/journal"
)

// This file has what the ordinary steps do differently in a task of a backlog.

// settleTurn decides whether a task has the turn to land during its next step. It keeps the turn from a conflict until
// it has landed, unless it has to wait out a limit, or needs a round for anything else.
func (l *loop) settleTurn(ctx context.Context, step journal.Step, isPaused bool) error {
	switch {
	case l.Task == nil:
	case isPaused:
		l.Task.GiveUpTurn()
	case step.Kind == journal.Work && l.run.OpenConflict() != nil:
		return l.Task.TakeTurn(ctx, l.tellOfWait)
	case step.Kind == journal.Work:
		l.Task.GiveUpTurn()
	}
	return nil
}

// tellOfWait keeps a task that is waiting for its turn from looking as if it hung.
func (l *loop) tellOfWait() {
	l.notice("waiting for its turn, while another task lands or resolves a conflict")
}

// takeSharedBaseline records a baseline without running verify, if the backlog has already verified the task's base.
// It reports whether it has.
func (l *loop) takeSharedBaseline(s journal.Step) bool {
	if l.Task == nil {
		return false
	}
	known, isKnown := l.Task.Baseline(l.run.AsTask.Base)
	if !isKnown {
		return false
	}
	s.Started, s.Finished, s.Passed = time.Now(), true, known.Passed
	s.JudgedTree, s.Verify = l.state.Name, l.run.Options.VerifyID()
	s.Open(l.state)
	s.Close(l.state)
	l.run.Steps = append(l.run.Steps, s)
	l.announce(s)
	return true
}

// runTaskStep runs a step in a task's checkout. A verify that fails beside another task's is repeated alone.
func (l *loop) runTaskStep(ctx context.Context, s *journal.Step, run func() error) (err error) {
	l.checkoutSet, l.checkoutUnset, err = l.Task.Environment()
	if err != nil {
		return err
	}
	if !s.Kind.IsVerify() && s.Kind != journal.Recheck {
		return run()
	}
	// The wait fails only if the run is ending, which its caller sees from ctx.
	_ = l.Task.Verify(ctx, func() bool {
		err = run()
		return s.Passed || err != nil
	})
	if s.Kind == journal.Baseline && err == nil && ctx.Err() == nil {
		l.Task.ShareBaseline(l.run.AsTask.Base, *s)
	}
	return err
}

// setUp runs a task's set-up as a step, or as the first part of a verify if the work has changed what it depends on.
func (l *loop) setUp(s *journal.Step, run func(commands []string) error) (err error) {
	s.Passed, l.isSetUpDue = true, false
	markErr := l.Task.SetUp(!l.run.AsTask.IsInCheckout, func(commands []string) bool {
		err = run(commands)
		return s.Passed
	})
	if err == nil {
		err = markErr
	}
	if err == nil {
		l.checkoutSet, l.checkoutUnset, err = l.Task.Environment()
	}
	return err
}
