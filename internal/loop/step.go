package loop

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/workspace"
)

// runStep makes one attempt at a step, and records it. l.state must be a fresh checkpoint. The step is saved before
// it starts, so that a resume after a kill knows which tree it started from.
func (l *loop) runStep(ctx context.Context, planned journal.Step) error {
	if !workspace.IsDir(l.dir()) {
		err := fmt.Errorf("the folder in which the run was started is gone: %s", l.dir())
		return hint.Add(err, "cd to where it is now, then run_loop --resume; or run_loop undo takes the changes back")
	}
	if planned.Kind.MayChangeTree() {
		planned.Open(l.state)
	}
	if planned.Kind.RunsAgent() {
		planned.Agent = agentOf(l.run.Options, planned)
	}
	if planned.Kind == journal.Work {
		planned.Head = l.head(ctx)
		l.hold.Protect(l.run.Options.Protect, l.now.changedProtected)
	}
	planned.Started, l.run.Reason = time.Now(), ""
	l.run.Steps = append(l.run.Steps, planned)
	s := &l.run.Steps[len(l.run.Steps)-1]
	if err := l.save(); err != nil {
		return err
	}
	stream := l.newStream(planned)
	stream.emit(journal.StepStarted, "", l.stepName(planned))
	carryOut := l.carryOut
	if s.Kind == journal.Recheck {
		carryOut = l.recheck
	}
	if err := carryOut(ctx, s, stream); err != nil {
		return err
	}
	// A step that a signal or --max-time has cut short never counts as finished, whatever it printed.
	wasCutShort := ctx.Err() != nil
	if s.Kind == journal.Work {
		l.countRefusals(s, stream.refusals)
	}
	if err := l.checkpointAfterStep(ctx, s); err != nil {
		return err
	}
	if !wasCutShort {
		l.classifyAttempt(s)
	}
	if s.Kind == journal.Setup && s.Finished && s.Passed {
		l.run.AsTask.IsInCheckout = true
	}
	if s.Finished {
		l.announce(*s)
	}
	return l.save()
}

// carryOut runs the step's agent or commands, and closes its stream.
func (l *loop) carryOut(ctx context.Context, s *journal.Step, stream *stepStream) error {
	defer stream.close()
	run := func() error { return l.runWithTimeout(ctx, s, stream) }
	if l.Task == nil {
		return run()
	}
	return l.runTaskStep(ctx, s, run)
}

// runWithTimeout runs the step's agent or commands once, within --timeout.
func (l *loop) runWithTimeout(runCtx context.Context, s *journal.Step, stream *stepStream) (err error) {
	ctx, cancel := context.WithTimeout(runCtx, l.run.Options.Timeout)
	defer cancel()
	if s.Kind.RunsAgent() {
		err = l.runAgent(ctx, s, stream)
	} else {
		err = l.runCommands(ctx, s, stream)
	}
	s.Took = time.Since(s.Started)
	s.TimedOut = (ctx.Err() != nil || s.Silent) && runCtx.Err() == nil
	return err
}

// dir is the folder in which the run was started, where its agents and commands run.
func (l *loop) dir() string { return filepath.Join(l.run.Root, string(l.run.Options.Dir)) }

// classifyAttempt decides whether an attempt has finished its step. planRetry deals with an attempt that has not.
func (l *loop) classifyAttempt(s *journal.Step) {
	isBuiltin := l.agents[s.Agent].IsBuiltin()
	if isBuiltin && s.Silent && s.After == s.Before && (s.Failure == "" || s.Failure == agent.Other) {
		s.Failure = stalled
	}
	if isBuiltin && s.TimedOut {
		s.Failure = cmp.Or(s.Failure, agent.Other)
	}
	s.Needs = l.needsOf(s)
	switch {
	case s.Needs != nil || s.Failure == agent.Limit || transientFailures[s.Failure] != "":
		s.Finished = false
	case s.Kind == journal.Work || !isBuiltin:
		// Whatever a failed worker has left is verified, and the failure of a shell command is its answer.
		s.Finished = true
	default:
		// A built-in planner or reviewer that failed has not finished, unless it gave its verdict first.
		s.Finished = s.Failure == "" || s.GaveVerdict
	}
}
