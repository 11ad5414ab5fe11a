package report

import (
	"fmt"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
)

// Activity is how a task spends a stretch of time. The page uses it as a class name.
type Activity string

// Landing stands for all that a backlog adds to a task: set-up, merges and the commit.
const (
	Working   Activity = "work"
	Verifying Activity = "verify"
	Reviewing Activity = "review"
	Landing   Activity = "landing"
	Idle      Activity = "wait"
)

// Step is one stretch of a task's time: a step of its run, or the wait between two.
type Step struct {
	Activity  Activity
	Name      string
	Outcome   string
	HasFailed bool
	Start     time.Time
	Took      time.Duration
	Cost      string
}

func (s Step) end() time.Time { return s.Start.Add(s.Took) }

// shortestWait is more than the checkpoints between two steps usually take.
const shortestWait = 5 * time.Second

func (g *gatherer) steps(own *journal.Run, state State) (steps []Step) {
	var previous journal.Step
	addWaitUntil := func(end time.Time) {
		if len(steps) == 0 {
			return
		}
		if start := steps[len(steps)-1].end(); end.Sub(start) >= shortestWait {
			steps = append(steps, Step{
				Activity: Idle, Name: "waiting", Outcome: whyWaiting(previous), Start: start, Took: end.Sub(start),
			})
		}
	}
	for i, s := range own.Steps {
		if s.Started.IsZero() {
			continue
		}
		addWaitUntil(s.Started)
		step := Step{Start: s.Started.Local(), Took: max(0, s.Took), Cost: dollars(s.Cost)}
		step.Activity, step.Name = describeKind(s)
		step.Outcome, step.HasFailed = describeOutcome(s)
		if state == Running && i == len(own.Steps)-1 && !s.Finished && s.Took == 0 {
			step.Took, step.Outcome = max(0, g.now.Sub(s.Started)), "running"
		}
		steps, previous = append(steps, step), s
	}
	if state == Running {
		addWaitUntil(g.now)
	}
	return steps
}

func describeKind(s journal.Step) (Activity, string) {
	round := fmt.Sprintf("round %d ", s.Round)
	switch s.Kind {
	case journal.Plan:
		return Working, "plan"
	case journal.Work:
		return Working, round + "work"
	case journal.Baseline:
		return Verifying, "baseline verify"
	case journal.Verify:
		return Verifying, round + "verify"
	case journal.Recheck:
		return Verifying, round + "verify with the first checks"
	case journal.Review:
		return Reviewing, round + "review"
	case journal.Setup:
		return Landing, "set-up"
	case journal.Merge:
		return Landing, "merge"
	}
	return Landing, "landing"
}

func describeOutcome(s journal.Step) (outcome string, hasFailed bool) {
	switch {
	case s.Needs != nil:
		return "needed you", false
	case s.Failure == agent.Limit:
		return "met a usage limit", false
	case s.TimedOut:
		return "timed out", true
	case !s.Finished:
		return "did not finish", false
	case s.Kind == journal.Review:
		return verdict(s), !s.Passed
	case s.Kind.RunsAgent() && s.Exit != 0:
		return fmt.Sprintf("exit %d", s.Exit), true
	case s.Kind.RunsAgent():
		return "", false
	case len(s.Conflicts) > 0:
		return "met a conflict", true
	case !s.Passed:
		return "failed", true
	}
	return "passed", false
}

// whyWaiting says what a task waited for after a step, if the step tells.
func whyWaiting(previous journal.Step) string {
	switch {
	case previous.Needs != nil:
		return "for you"
	case previous.Failure == agent.Limit:
		return "for a usage limit to end"
	case previous.Failure != "" && !previous.Finished:
		return "to try again"
	}
	return ""
}
