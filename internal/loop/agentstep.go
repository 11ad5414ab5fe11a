package loop

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/inbox"
)

// builtinIdleTimeout is how long a built-in agent may be silent. A command of the user's may well print nothing.
const builtinIdleTimeout = 15 * time.Minute

var errSilent = errors.New("it fell silent")

// runAgent runs the agent of a plan, work or review step, and records its answer in s. It ends the agent early if it
// falls silent, or if the hook reports that it is stuck.
func (l *loop) runAgent(ctx context.Context, s *journal.Step, stream *stepStream) error {
	task := l.prepareAgentTask(ctx, s)
	defer l.takeBackOutputs()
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
