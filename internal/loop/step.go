package loop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/snapshot"
)

// perform makes one attempt at a step, and records it.
func (l *loop) perform(ctx context.Context, planned journal.Step) (err error) {
	var before snapshot.Tree
	if planned.Kind.IsAgents() {
		// Taken anew each time, so that what verify or the user has changed since is not counted as the agent's.
		before, err = l.snapshots.Take(ctx)
	}
	if err != nil {
		return unlessEnded(ctx, err)
	}
	if planned.Kind == journal.Work {
		planned.Before = before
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
	if s.Kind.IsAgents() {
		if err := l.takeStock(s, before, stream); err != nil {
			return err
		}
	}
	if ctx.Err() == nil {
		l.settle(s)
	}
	if s.Finished {
		l.announce(*s)
	}
	return l.save()
}

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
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

func (l *loop) dir() string { return filepath.Join(l.run.Root, l.run.Options.Dir) }

func (l *loop) verify(ctx context.Context, s *journal.Step, stream *stepStream) (err error) {
	tail := &child.Tail{Limit: maxOutput + 1}
	both := io.MultiWriter(tail, stream)
	job := child.Job{Argv: child.Shell(l.run.Options.Verify), Dir: l.dir(), Stdout: both, Stderr: both}
	s.Exit, err = l.spawn(ctx, job, call.Verify, s.Round)
	s.Output, s.Passed = lastPart(tail.String(), maxOutput), s.Exit == 0 && ctx.Err() == nil
	return err
}

// takeStock finds out what an agent has changed, and what it was refused.
func (l *loop) takeStock(s *journal.Step, before snapshot.Tree, stream *stepStream) error {
	if s.Kind == journal.Work {
		l.countRefusals(s, stream.refusals)
		return l.closeWork(l.snapshots, time.Time{})
	}
	after, err := l.snapshots.Take(context.Background())
	if err != nil || after == before {
		return err
	}
	altered, err := l.snapshots.Changes([]snapshot.Span{{Before: before, After: after}})
	if len(altered) == 0 {
		return err
	}
	problem := fmt.Sprintf("%s changed during the %s, which may change nothing", namesOf(altered), s.Kind)
	l.warn(problem)
	if s.Passed {
		s.Passed, s.Output = false, problem+". The tree is no longer what was verified: check it."
	}
	return nil
}

// settle decides whether an attempt counts as the step. One that does not is left to setback.
func (l *loop) settle(s *journal.Step) {
	isBuiltin := l.team[s.Agent].IsBuiltin()
	if isBuiltin && s.Silent && s.After == s.Before && (s.Failure == "" || s.Failure == host.Other) {
		s.Failure = stalled
	}
	if isBuiltin && s.TimedOut {
		s.Failure = cmp.Or(s.Failure, host.Other)
	}
	s.Needs = l.needsOf(s)
	switch {
	case s.Needs != nil || s.Failure == host.Limit || passing[s.Failure] != "":
	case s.Kind == journal.Work || !isBuiltin: // whatever it left is verified; a command's failure is its answer
		s.Finished = true
	default:
		s.Finished = s.Failure == "" || s.Verdict
	}
}

// closeWork takes the snapshot after a work step, even after one that was cut short, so that undo covers it.
// For a step that was killed, ended is when it ended: what has changed since is not its doing.
func (s *session) closeWork(snapshots *snapshot.Store, ended time.Time) error {
	step := s.run.Unclosed()
	if step == nil {
		return nil
	}
	after, err := snapshots.Take(context.Background())
	if err == nil && !ended.IsZero() {
		after, err = snapshots.AsOf(snapshot.Span{Before: step.Before, After: after}, ended)
	}
	if err != nil {
		return err
	}
	step.After = after
	earlier := s.run.Changes
	s.run.Changes, err = snapshots.Changes(s.run.Standing())
	step.Files = namesOf(changedSince(earlier, s.run.Changes))
	return err
}

// changedSince lists the files whose net change is no longer what it was. That is enough for an account of a round,
// and spares it another call of git.
func changedSince(earlier, now []snapshot.Change) []snapshot.Change {
	known := map[snapshot.Change]bool{}
	for _, c := range earlier {
		known[c] = true
	}
	return slices.DeleteFunc(slices.Clone(now), func(c snapshot.Change) bool { return known[c] })
}

func namesOf(changes []snapshot.Change) string {
	const most = 5
	var names []string
	for _, c := range changes[:min(most, len(changes))] {
		names = append(names, text.Clip(c.Path, 100))
	}
	if len(changes) > most {
		names = append(names, fmt.Sprintf("and %d more", len(changes)-most))
	}
	return strings.Join(names, ", ")
}
