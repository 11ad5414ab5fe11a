package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/snapshot"
)

// rounds takes step after step until the run ends.
func (l *loop) rounds() ending {
	ctx, cancel := context.WithTimeout(l.ctx, l.run.Options.MaxTime-l.run.Spent)
	defer cancel()
	earlier := len(l.run.Steps)
	// Even a run with no time left may turn out to be done.
	first, done := graced(ctx)
	defer done()
	var end ending
	err := l.look(first)
	for err == nil && end.status == "" {
		end, err = l.advance(ctx, l.run.Steps[earlier:])
	}
	if err != nil {
		return cmp.Or(l.pastTime(ctx), l.brokenBy(err))
	}
	return end
}

// advance does the one next thing. attempts are this session's steps.
func (l *loop) advance(ctx context.Context, attempts []journal.Step) (ending, error) {
	l.now.notes = len(l.run.Inbox().All())
	l.run.NotesAtEnd = l.now.notes
	step, end := next(l.run, l.now)
	if l.Task != nil && end.status == journal.Done {
		landed, err := l.land(ctx)
		if !landed {
			end = ending{}
		}
		return end, err
	}
	wait, stuck := setback(attempts, l.now.notes)
	if end := cmp.Or(end, l.pastALimit(ctx, step), stuck); end.status != "" {
		return end, nil
	}
	if l.Task != nil && step.Kind.IsAgents() {
		l.Task.Leave() // an agent takes too long for the others to wait
		wait = l.sharePause(step, wait)
	}
	switch {
	case time.Now().Before(wait.Until):
		return ending{}, cmp.Or(l.sitOut(ctx, wait), l.look(ctx))
	case step.Kind == journal.Land:
		return ending{}, l.carry(ctx, step)
	}
	return ending{}, l.perform(ctx, step)
}

// sharePause makes a usage limit hold for every task that uses the agent, whatever its model.
func (l *loop) sharePause(step journal.Step, own Pause) Pause {
	name := agentOf(l.run.Options, step)
	if l.team[name].IsBuiltin() {
		name, _ = config.AgentName(name)
	}
	if own.what == usageLimit {
		l.Task.Pause(name, own)
	}
	if shared := l.Task.Paused(name); shared.Until.After(own.Until) {
		return shared
	}
	return own
}

func agentOf(o journal.Options, step journal.Step) string {
	switch step.Kind {
	case journal.Plan:
		return o.Planner
	case journal.Review:
		return o.Reviewers[step.Reviewer]
	}
	return o.Worker
}

func (l *loop) brokenBy(err error) ending {
	fix := cmp.Or(hint.Of(err), "put that right")
	switch {
	case errors.Is(err, snapshot.ErrMissing):
		return failed(err.Error(), fix)
	case !workspace.Exists(l.run.Root):
		return failed("the workspace is gone: "+l.run.Root, "cd to where it is now, then run_loop --resume")
	case !strings.Contains(fix, "run_loop --resume"):
		fix += ", then run_loop --resume"
	}
	return failed(err.Error(), fix)
}

// cost is what counts against --max-cost: for a task, that of its whole backlog.
func (l *loop) cost() float64 {
	cost, _ := l.run.Usage()
	if l.Task != nil {
		cost += l.Task.OthersCost(cost)
	}
	return cost
}

// pastALimit ends a run that has no time or money left for a step.
func (l *loop) pastALimit(ctx context.Context, step journal.Step) ending {
	o, cost := l.run.Options, l.cost()
	if ctx.Err() == nil && o.MaxCost > 0 && cost >= o.MaxCost && step.Kind.IsAgents() {
		return failed(OutOfMoney(o, cost))
	}
	return l.pastTime(ctx)
}

func (l *loop) pastTime(ctx context.Context) ending {
	if ctx.Err() == nil {
		return ending{}
	}
	reason, fix := OutOfTime(l.run.Options)
	if l.run.Reason != "" {
		reason += ", " + l.run.Reason
	}
	return failed(reason, fix)
}

// OutOfTime is the reason and the hint for a run that has met its --max-time.
func OutOfTime(o journal.Options) (reason, fix string) {
	return "its --max-time of " + text.Length(o.MaxTime) + " ran out",
		"run_loop --resume --max-time " + text.Length(2*o.MaxTime) + " goes on"
}

// OutOfMoney is the same for --max-cost.
func OutOfMoney(o journal.Options, cost float64) (reason, fix string) {
	return fmt.Sprintf("it has cost $%.2f, and --max-cost is $%g", cost, o.MaxCost),
		fmt.Sprintf("run_loop --resume --max-cost %.2f goes on", 2*cost)
}

// WouldStopAny reports whether what ended a run would end any other with its options: a login, or a mistyped command.
func WouldStopAny(r *journal.Run) bool {
	_, isMissing := missingVerify(r)
	return isMissing || r.Needs != nil && r.Needs.Kind != journal.Question && r.Needs.Kind != journal.Approval
}
