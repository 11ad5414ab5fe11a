package loop

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/audit"
	"loopguard/internal/call"
	"loopguard/internal/child"
	"loopguard/internal/journal"
	"loopguard/internal/ui"
)

// perform makes one attempt at a step and records it. It reports whether the agent met a usage limit.
func (l *loop) perform(ctx context.Context, planned journal.Step) (limited bool, err error) {
	name := l.nameOf(planned)
	l.watcher.Doing(name)
	notes := l.run.Notes()
	if planned.Kind == journal.Work {
		// Taken anew each round, so that what verify or the user has changed since is not counted as the worker's.
		if planned.Before, err = l.snapshots.Take(ctx); err != nil {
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
	if s.Kind == journal.Baseline || s.Kind == journal.Verify {
		err = l.verify(stepCtx, s, output)
	} else {
		limited, err = l.ask(stepCtx, s, notes, output)
	}
	output.close()
	s.Took, s.TimedOut = time.Since(s.Started), stepCtx.Err() != nil && ctx.Err() == nil
	finished := err == nil && !limited && ctx.Err() == nil
	if s.Kind == journal.Verify || s.Kind == journal.Baseline {
		s.Passed = s.Exit == 0 && stepCtx.Err() == nil
	}
	if err == nil {
		err = l.closeWork()
	}
	if s.Kind == journal.Work && s.After == s.Before {
		addDenials(s, l.deniedByHook(s.Started))
	}
	if s.Finished = finished && err == nil; s.Finished {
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
func (l *loop) closeWork() (err error) {
	s := l.run.Unclosed()
	if s == nil {
		return nil
	}
	if s.After, err = l.snapshots.Take(context.Background()); err != nil || s.After == s.Before {
		return err
	}
	l.run.Changes, err = l.snapshots.Changes(l.run.Spans(0))
	return err
}

func (l *loop) dir() string { return filepath.Join(l.run.Root, l.run.Options.Dir) }

func (l *loop) verify(ctx context.Context, s *journal.Step, log *stepLog) (err error) {
	tail := &child.Tail{Limit: maxOutput + 1}
	both := io.MultiWriter(tail, log)
	s.Exit, err = l.spawn(ctx, child.Job{Argv: child.Shell(l.run.Options.Verify), Dir: l.dir(), Stdout: both, Stderr: both}, call.Verify, s.Round)
	s.Output = lastPart(tail.String(), maxOutput)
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

func keep(s *journal.Step, answer agent.Answer) {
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
		if denied = ui.Clip(denied, 200); len(s.Denied) < most && !slices.Contains(s.Denied, denied) {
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
	err := l.snapshots.Diff(diff, l.run.Spans(0))
	text := lastPart(string(diff.text), maxDiff)
	if len(diff.text) == maxDiff {
		return text + "\n[The diff is cut off here. Read the changed files themselves.]", nil
	}
	return text, err
}

func (l *loop) nameOf(s journal.Step) string {
	o := l.run.Options
	switch {
	case s.Kind == journal.Baseline:
		return "baseline verify"
	case s.Kind == journal.Plan:
		return "plan"
	case s.Kind == journal.Review && len(o.Reviewers) > 1:
		return fmt.Sprintf("round %d/%d review %d", s.Round, o.MaxRounds, s.Reviewer+1)
	}
	return fmt.Sprintf("round %d/%d %s", s.Round, o.MaxRounds, s.Kind)
}

// outcome says in a few words how a finished step went.
func (l *loop) outcome(s journal.Step) string {
	var words []string
	add := func(applies bool, text string) {
		if applies {
			words = append(words, text)
		}
	}
	isVerify := s.Kind == journal.Baseline || s.Kind == journal.Verify
	add(s.Kind == journal.Plan && strings.TrimSpace(s.Output) != "", "written")
	add(s.Kind == journal.Plan && strings.TrimSpace(s.Output) == "", "none was written")
	add(s.Kind == journal.Work && len(l.run.Spans(s.Round)) > 0, "changed the tree")
	add(s.Kind == journal.Work && len(l.run.Spans(s.Round)) == 0, "changed nothing")
	add(isVerify && s.Passed, "passed")
	add(isVerify && !s.Passed, "failed")
	add(s.Kind == journal.Review && s.Passed, "approved")
	add(s.Kind == journal.Review && !s.Passed && s.Verdict, "asks for changes")
	add(s.Kind == journal.Review && !s.Verdict, "gave no verdict")
	add(s.TimedOut, "timed out")
	add(s.Exit != 0 && !s.TimedOut, fmt.Sprintf("exit %d", s.Exit))
	add(len(s.Denied) > 0, ui.Count(len(s.Denied), "denied call"))
	return fmt.Sprintf("%s (%s)", strings.Join(words, ", "), ui.Length(s.Took))
}
