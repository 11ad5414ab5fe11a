package loop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// A failed attempt is made again after a wait that doubles each time.
const (
	firstWait   = 2 * time.Second
	longestWait = 15 * time.Minute
	mostRetries = 5
	// resetMargin allows for a server's clock.
	resetMargin = 5 * time.Second
)

// Pause is a wait before the next attempt. The zero Pause is none.
type Pause struct {
	Until time.Time
	// obstacle names what is waited out, such as a usage limit.
	obstacle string
	// cause is the agent's own line about the obstacle.
	cause string
}

const usageLimit = "usage limit"

// planRetry decides what follows an attempt that did not finish: a pause, the end of the run or, if it returns neither,
// another attempt at once. attempts are the steps of this session. A retry costs no round, and only the step that
// failed is made again.
func planRetry(attempts []journal.Step, notes int) (Pause, ending) {
	if len(attempts) == 0 || attempts[len(attempts)-1].Finished {
		return Pause{}, ending{}
	}
	last := attempts[len(attempts)-1]
	tries := failedInARow(attempts, last.Failure == agent.Limit)
	again := last.Started.Add(last.Took + backoff(tries))
	switch {
	case last.Needs != nil && last.Needs.Kind == journal.Question && notes > last.Notes:
		return Pause{}, ending{} // the note that has just come may be the answer
	case last.Needs != nil:
		return Pause{}, needsAPerson(last.Needs)
	// An attempt with no failure was only cut short, and is made again at once.
	case last.Failure == "":
		return Pause{}, ending{}
	// A usage limit is waited out however long that takes: until its reset time, if the agent named one.
	case last.Failure == agent.Limit && last.Until.After(again):
		return Pause{last.Until.Add(resetMargin), usageLimit, summaryLine(last)}, ending{}
	case last.Failure == agent.Limit:
		return Pause{again, usageLimit, summaryLine(last)}, ending{}
	case transientFailures[last.Failure] != "" && tries <= mostRetries:
		return Pause{again, transientFailures[last.Failure], summaryLine(last)}, ending{}
	}
	reason, fix := fmt.Sprintf("the %s failed: %s", last.Kind.Role(), summaryLine(last)), "put that right, then "
	switch {
	case transientFailures[last.Failure] != "":
		reason = fmt.Sprintf("the %s failed %d times in a row: %s", last.Kind.Role(), tries, summaryLine(last))
		fix = "when it is back, "
	case last.TimedOut:
		return Pause{}, failed(reason, "run_loop --resume --timeout "+text.Length(2*last.Took)+" tries it again")
	}
	return Pause{}, failed(reason, fix+"run_loop --resume goes on from that step")
}

// backoff is the wait after so many failed attempts in a row.
func backoff(tries int) time.Duration {
	const mostDoublings = 20 // far beyond longestWait, and short of an overflow
	doublings := min(max(tries-1, 0), mostDoublings)
	return min(firstWait<<doublings, longestWait)
}

// stalled is the failure of a built-in agent that fell silent with nothing changed. Some sleep through a usage limit.
const stalled agent.FailureClass = "stalled"

// transientFailures names the failures that are worth a few more attempts.
var transientFailures = map[agent.FailureClass]string{
	agent.Server: "server error", agent.Busy: "busy database", stalled: "stall",
}

// failedInARow counts the failed attempts since the last finished step: with byLimit those that met a usage limit, and
// otherwise the rest. The two are kept apart because a usage limit is never given up on.
func failedInARow(attempts []journal.Step, byLimit bool) (count int) {
	for _, s := range slices.Backward(attempts) {
		if s.Finished {
			break
		}
		if s.Failure != "" && (s.Failure == agent.Limit) == byLimit {
			count++
		}
	}
	return count
}

// needsAPerson is the ending "needs you", with the commands that answer it.
func needsAPerson(n *journal.Needs) ending {
	end := ending{status: journal.Failed, reason: n.Text, needs: n}
	switch n.Kind {
	case journal.Question:
		end.reason, end.hint = "the worker asks: "+n.Text, `run_loop say "YOUR ANSWER" && run_loop --resume`
	case journal.Approval:
		end.hint = "loopguard approve " + n.Request + " && run_loop --resume"
	default:
		end.hint = n.Fix + ", then run_loop --resume"
	}
	return end
}

// waitForRetry announces a pause, and returns when it is over or ctx is done.
func (l *loop) waitForRetry(ctx context.Context, p Pause) error {
	// Round drops the monotonic clock, which stands still while the machine sleeps.
	p.Until = p.Until.Round(0)
	cause, left := p.cause, time.Until(p.Until)
	when := "in " + text.Length(left.Round(time.Second))
	if left > time.Minute {
		when += ", at " + p.Until.Local().Format("15:04")
	}
	l.run.Reason = fmt.Sprintf("waiting out a %s: %s", p.obstacle, cause)
	l.notice(fmt.Sprintf("%s; trying again %s, which costs no round: %s", p.obstacle, when, cause))
	if err := l.save(); err != nil {
		return err
	}
	for ctx.Err() == nil && time.Now().Before(p.Until) {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(p.Until), time.Minute)):
		}
	}
	return nil
}
