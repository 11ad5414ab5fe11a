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
	what  string // that is waited out
	cause string
}

const usageLimit = "usage limit"

// setback decides what follows an attempt that did not finish: a pause, the end of the run, or another attempt at
// once. attempts are this session's steps. None of this costs a round, and no reviewer's trouble repeats the work.
func setback(attempts []journal.Step, notes int) (Pause, ending) {
	if len(attempts) == 0 || attempts[len(attempts)-1].Finished {
		return Pause{}, ending{}
	}
	last := attempts[len(attempts)-1]
	tries := failedInARow(attempts, last.Failure == agent.Limit)
	again := last.Started.Add(last.Took + min(firstWait<<min(max(tries-1, 0), 20), longestWait))
	switch {
	case last.Needs != nil && last.Needs.Kind == journal.Question && notes > last.Notes:
		return Pause{}, ending{} // the note that has just come may be the answer
	case last.Needs != nil:
		return Pause{}, needsAPerson(last.Needs)
	case last.Failure == "":
		return Pause{}, ending{}
	case last.Failure == agent.Limit && last.Until.After(again):
		return Pause{last.Until.Add(resetMargin), usageLimit, gist(last)}, ending{}
	case last.Failure == agent.Limit:
		return Pause{again, usageLimit, gist(last)}, ending{}
	case passing[last.Failure] != "" && tries <= mostRetries:
		return Pause{again, passing[last.Failure], gist(last)}, ending{}
	}
	reason, fix := fmt.Sprintf("the %s failed: %s", last.Kind.Role(), gist(last)), "put that right, then "
	switch {
	case passing[last.Failure] != "":
		reason = fmt.Sprintf("the %s failed %d times in a row: %s", last.Kind.Role(), tries, gist(last))
		fix = "when it is back, "
	case last.TimedOut:
		return Pause{}, failed(reason, "run_loop --resume --timeout "+text.Length(2*last.Took)+" tries it again")
	}
	return Pause{}, failed(reason, fix+"run_loop --resume goes on from that step")
}

// stalled is the failure of a built-in agent that fell silent with nothing changed. Some sleep through a usage limit.
const stalled agent.FailureClass = "stalled"

// passing names the failures that are worth a few more attempts.
var passing = map[agent.FailureClass]string{agent.Server: "server error", stalled: "stall"}

// failedInARow counts the attempts since the last finished step that met a usage limit, or that met anything else.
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

// sitOut waits, by the wall clock so that time asleep counts too.
func (l *loop) sitOut(ctx context.Context, p Pause) error {
	p.Until = p.Until.Round(0)
	cause, left := p.cause, time.Until(p.Until)
	when := "in " + text.Length(left.Round(time.Second))
	if left > time.Minute {
		when += ", at " + p.Until.Local().Format("15:04")
	}
	l.run.Reason = fmt.Sprintf("waiting out a %s: %s", p.what, cause)
	l.notice(fmt.Sprintf("%s; trying again %s, which costs no round: %s", p.what, when, cause))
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
