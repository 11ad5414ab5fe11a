package loop

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/inbox"
	"loopguard/internal/workspace/runs"
)

// builtinIdleTimeout is how long a built-in agent may be silent. A command of the user's may well print nothing.
const builtinIdleTimeout = 15 * time.Minute

var errSilent = errors.New("it fell silent")

// runAgent runs the agent of a plan, work or review step, and records its answer in s. It ends the agent early if it
// falls silent, or if the hook reports that it is stuck.
func (l *loop) runAgent(ctx context.Context, s *journal.Step, stream *stepStream) error {
	task := l.prepareAgentTask(ctx, s)
	a := l.agents[s.Agent]
	job, err := a.Job(task)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	listener := a.Listen(task, stream.recordActivity, func() { end(nil) })
	job.Stdout, job.Stderr = listener, listener.Stderr()
	silence := make(chan time.Duration)
	go func() { silence <- watchSilence(ctx, listener, l.idleTimeout(a), end) }()
	box, stuck := l.run.Inbox(), make(chan string)
	// A report that an earlier step left behind must not end this one.
	box.TakeStuck()
	go func() { stuck <- watchStuck(ctx, box, end) }()

	s.Exit, err = l.spawn(ctx, job, s.Kind.Role(), s.Round)
	end(nil)
	// A short --timeout runs out before the idle timeout does. That still counts as silence if a built-in agent had
	// printed nothing for half of the time.
	wasLongSilent := <-silence >= l.run.Options.Timeout/2
	timedOutInSilence := wasLongSilent && errors.Is(context.Cause(ctx), context.DeadlineExceeded)
	s.Silent = errors.Is(context.Cause(ctx), errSilent) || timedOutInSilence && a.IsBuiltin()
	recordAnswer(s, listener.Answer(s.Exit))
	s.Stuck = <-stuck
	if s.Stuck != "" {
		s.Failure = "" // the round counts, and is not tried again
		s.Error = "it was ended because it kept repeating `" + text.Line(s.Stuck) + "` after that was denied"
	}
	if s.Kind == journal.Work {
		// The hook may have passed on more notes while the worker ran.
		s.Notes = max(s.Notes, deliveredNotes(l.run))
	}
	if listener.MissedHook() && s.Kind == journal.Work {
		l.markUnguarded()
	}
	return err
}

// idleTimeout returns how long an agent may be silent. By default, a shell command may be silent for ever.
func (l *loop) idleTimeout(a agent.Agent) time.Duration {
	if a.IsBuiltin() {
		return cmp.Or(l.run.Options.IdleTimeout, builtinIdleTimeout)
	}
	return cmp.Or(l.run.Options.IdleTimeout, math.MaxInt64)
}

// watchSilence ends a step whose agent has been silent for too long. When the step ends, for whatever reason, it
// returns how long the agent had been silent.
func watchSilence(ctx context.Context, listener *agent.Listener, most time.Duration, end func(error)) time.Duration {
	for silence := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return silence
		case <-time.After(watchEvery):
		}
		silence = listener.Silence()
		if silence >= most {
			end(errSilent)
		}
	}
}

// watchStuck ends a step whose worker the hook reports as stuck. It returns the call that the worker kept making, or ""
// if the step ended for another reason.
func watchStuck(ctx context.Context, box inbox.Inbox, end func(error)) string {
	for {
		select {
		case <-ctx.Done():
			return ""
		case <-time.After(watchEvery):
		}
		if repeated := box.TakeStuck(); repeated != "" {
			end(nil)
			return repeated
		}
	}
}

// prepareAgentTask picks the step's agent and writes its prompt. It records in s how many of the user's notes the
// prompt holds.
func (l *loop) prepareAgentTask(ctx context.Context, s *journal.Step) agent.Task {
	o := l.run.Options
	task := agent.Task{Dir: l.dir(), Scratch: runs.InTree(l.run.Root).Path("scratch")}
	if o.MaxCost > 0 {
		task.Budget = o.MaxCost - l.cost()
	}
	if l.Task != nil {
		task.Origin = l.Task.Origin
	}
	s.Agent = agentOf(o, *s)
	var notes []string
	for _, note := range l.run.Inbox().All() {
		notes = append(notes, note.Text)
		if s.Kind == journal.Work {
			// The note is in the prompt, so the hook need not pass it on as well.
			note.Deliver()
		}
	}
	switch s.Kind {
	case journal.Plan:
		task.Prompt = planPrompt(l.run, notes)
	case journal.Work:
		isAllowed := func(c tree.Change) bool { return !slices.Contains(l.now.changedProtected, c.Path) }
		protectedDiff := l.promptDiff(ctx, slices.DeleteFunc(slices.Clone(l.run.Changes), isAllowed), maxOutput)
		s.Notes = len(notes)
		task.Prompt = workPrompt(l.run, l.now, s.Round, notes, protectedDiff)
		task.MayWrite, task.Access = true, l.access
	default:
		diff := l.promptDiff(ctx, l.run.Changes, maxDiff)
		s.Notes = len(notes)
		task.Prompt = reviewPrompt(l.run, s.Reviewer, notes, diff)
	}
	return task
}

// deliveredNotes counts the notes, from the first, that have reached the worker.
func deliveredNotes(r *journal.Run) (count int) {
	for _, note := range r.Inbox().All() {
		if !note.Delivered() {
			break
		}
		count++
	}
	return count
}

// recordAnswer copies an agent's answer into its step, cut to a size that a later prompt can hold.
func recordAnswer(s *journal.Step, answer agent.Answer) {
	s.Output, s.Error = lastPart(answer.Text, maxOutput), lastPart(answer.Failure.Message, maxOutput/8)
	s.Failure, s.Until = answer.Failure.Class, answer.Failure.Until
	s.Cost, s.Tokens, s.Unpriced = answer.Cost, answer.Tokens, !answer.Priced
	switch s.Kind {
	case journal.Plan:
		// A plan or a review keeps its start as well as its end, since the main points often come first.
		s.Output = bothEnds(answer.Text, maxPlan)
	case journal.Review:
		s.Output = bothEnds(answer.Text, maxOutput)
		s.Passed, s.Verdict = verdict(answer.Text)
	}
}
