package loop

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/event/audit"
	"loopguard/internal/host"
	"loopguard/internal/host/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/snapshot"
)

// perform makes one attempt at a step and records it. It reports whether the agent met a usage limit.
func (l *loop) perform(ctx context.Context, planned journal.Step) (limited bool, err error) {
	name := l.nameOf(planned)
	l.watcher.Doing(name)
	notes := l.run.Notes()
	if planned.Kind == journal.Work {
		// Taken anew each round, so that what verify or the user has changed since is not counted as the worker's.
		planned.Before, err = l.snapshots.Take(ctx)
		if err != nil {
			return false, unlessEnded(ctx, err)
		}
	}
	planned.Started, l.run.Reason = time.Now(), ""
	l.run.Steps = append(l.run.Steps, planned)
	s := &l.run.Steps[len(l.run.Steps)-1]
	if err := l.save(); err != nil {
		return false, err
	}

	l.log(name + " starts")
	stepCtx, cancel := context.WithTimeout(ctx, l.run.Options.Timeout)
	defer cancel()
	output := openStepLog(l.run)
	switch s.Kind {
	case journal.Baseline, journal.Verify:
		err = l.verify(stepCtx, s, output)
	case journal.Review:
		limited, err = l.review(stepCtx, s, notes, output)
	default:
		limited, err = l.ask(stepCtx, s, notes, output)
	}
	output.close()
	s.Took, s.TimedOut = time.Since(s.Started), stepCtx.Err() != nil && ctx.Err() == nil
	finished := err == nil && !limited && ctx.Err() == nil
	if err == nil {
		err = l.closeWork(l.snapshots, time.Time{})
	}
	if s.Kind == journal.Work && s.After == s.Before {
		addDenials(s, l.deniedByHook(s.Started))
	}
	s.Finished = finished && err == nil
	if s.Finished {
		l.say(name + ": " + l.outcome(*s))
	}
	if err != nil {
		return false, err
	}
	return limited, l.save()
}

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// closeWork takes the snapshot after a work step, even after one that was cut short, so that undo covers it.
// For a step that was killed, ended is when it ended: what has changed since is not its doing.
func (s *session) closeWork(snapshots *snapshot.Store, ended time.Time) (err error) {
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
	s.run.Changes, err = snapshots.Changes(s.run.Standing())
	return err
}

// review withholds its approval if the change that was verified has been altered meanwhile.
func (l *loop) review(ctx context.Context, s *journal.Step, notes []string, log *stepLog) (limited bool, err error) {
	var span snapshot.Span
	span.Before, err = l.snapshots.Take(ctx)
	if err != nil {
		return false, unlessEnded(ctx, err)
	}
	limited, err = l.ask(ctx, s, notes, log)
	if err != nil || !s.Passed {
		return limited, err
	}
	span.After, err = l.snapshots.Take(context.Background())
	if err != nil {
		return false, err
	}
	altered, err := l.snapshots.Changes([]snapshot.Span{span})
	for _, c := range altered {
		if slices.ContainsFunc(l.run.Changes, func(ours snapshot.Change) bool { return ours.Path == c.Path }) {
			s.Passed = false
			s.Output = c.Path + " was altered during the review, so it is no longer what was verified. Check it."
			fmt.Fprintln(log, s.Output)
			break
		}
	}
	return limited, err
}

func (l *loop) dir() string { return filepath.Join(l.run.Root, l.run.Options.Dir) }

func (l *loop) verify(ctx context.Context, s *journal.Step, log *stepLog) (err error) {
	tail := &child.Tail{Limit: maxOutput + 1}
	both := io.MultiWriter(tail, log)
	job := child.Job{Argv: child.Shell(l.run.Options.Verify), Dir: l.dir(), Stdout: both, Stderr: both}
	s.Exit, err = l.spawn(ctx, job, call.Verify, s.Round)
	s.Output, s.Passed = lastPart(tail.String(), maxOutput), s.Exit == 0 && ctx.Err() == nil
	return err
}

// ask runs an agent's step.
func (l *loop) ask(ctx context.Context, s *journal.Step, notes []string, log *stepLog) (limited bool, err error) {
	o := l.run.Options
	task := agent.Task{Dir: l.dir(), Verify: o.Verify, Scratch: l.run.File("")}
	var spec string
	var role call.Role
	switch s.Kind {
	case journal.Plan:
		spec, role, task.Prompt = o.Planner, call.Planner, planPrompt(l.run, notes)
	case journal.Work:
		spec, role, task.Prompt = o.Worker, call.Worker, workPrompt(l.run, s.Round, notes)
		task.MayWrite, s.Notes = true, len(notes)
	default:
		diff, err := l.diff()
		if err != nil {
			return false, err
		}
		spec, role, task.Prompt = o.Reviewers[s.Reviewer], call.Reviewer, reviewPrompt(l.run, notes, diff)
		s.Notes = len(notes)
	}
	job, err := l.team[spec].Job(task)
	if err != nil {
		return false, err
	}
	listener := l.team[spec].Listen()
	job.Stdout, job.Stderr = io.MultiWriter(listener, log), io.MultiWriter(listener.Stderr(), log)
	if listener.Structured() {
		job.Stdout = listener
	}
	s.Exit, err = l.spawn(ctx, job, role, s.Round)
	answer := listener.Answer(s.Exit)
	if listener.Structured() {
		fmt.Fprintln(log, strings.TrimSpace(answer.Text+"\n"+answer.Error))
	}
	keep(s, answer)
	return answer.Limited && ctx.Err() == nil, err
}

func keep(s *journal.Step, answer host.Answer) {
	s.Output, s.Error = lastPart(answer.Text, maxOutput), lastPart(answer.Error, maxOutput/8)
	s.Cost, s.Tokens = answer.Cost, answer.Tokens
	addDenials(s, answer.Denied)
	if s.Kind == journal.Review {
		s.Passed, s.Verdict = verdict(answer.Text)
	}
}

func addDenials(s *journal.Step, calls []string) {
	const most = 5
	for _, denied := range calls {
		denied = text.Clip(denied, 200)
		if len(s.Denied) < most && !slices.Contains(s.Denied, denied) {
			s.Denied = append(s.Denied, denied)
		}
	}
}

// deniedByHook lists the calls of this run's children that loopguard has denied since a time.
func (l *loop) deniedByHook(since time.Time) (calls []string) {
	records, _ := audit.Read() // without the log, the report just says less
	for _, r := range records {
		if r.Conversation == l.run.ID && r.Verdict == audit.Denied && r.Time.After(since) {
			calls = append(calls, fmt.Sprintf("%s (%s)", r.Command, strings.TrimSpace(r.Rule+" "+r.Detail)))
		}
	}
	return calls
}

func (l *loop) diff() (string, error) {
	diff := &firstPart{limit: maxDiff}
	err := l.snapshots.Diff(diff, l.run.Standing())
	text := lastPart(string(diff.text), maxDiff)
	if len(diff.text) == maxDiff {
		return text + "\n[The diff is cut off here. Read the changed files themselves.]", nil
	}
	return text, err
}
