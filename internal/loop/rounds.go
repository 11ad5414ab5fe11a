package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// runSteps takes step after step until the run ends.
func (l *loop) runSteps() ending {
	ctx, cancel := context.WithTimeout(l.ctx, l.run.Options.MaxTime-l.run.Spent)
	defer cancel()
	earlier := len(l.run.Steps)
	// Even a run with no time left may turn out to be done.
	firstCtx, done := withGrace(ctx)
	defer done()
	var end ending
	err := l.checkpointBetweenSteps(firstCtx)
	for err == nil && end.status == "" {
		end, err = l.advance(ctx, l.run.Steps[earlier:])
	}
	if err != nil {
		return cmp.Or(l.checkTime(ctx), l.endingForError(err))
	}
	return end
}

// advance does the one next thing: a step, a wait or a landing. It returns the zero ending if the run goes on. attempts
// are the steps of this session.
func (l *loop) advance(ctx context.Context, attempts []journal.Step) (ending, error) {
	l.now.notes = len(l.run.Inbox().All())
	l.run.NotesAtEnd = l.now.notes
	if end, err := l.judgeResolution(); end.status != "" || err != nil {
		return end, err
	}
	step, end := next(l.run, l.now)
	if l.Task != nil && end.status == journal.Done {
		return l.land(ctx)
	}
	if l.isSetUpDue && end.status == "" {
		step = journal.Step{Kind: journal.Setup, Round: l.run.Rounds()}
	}
	if l.isAccepting && step.Kind == journal.Work {
		const why = "it needs another round, and accept starts no worker"
		return failedAfterRounds(l.run, l.now, why, "run_loop --resume goes on"), nil
	}
	wait, givenUp := planRetry(attempts, l.now.notes)
	// The order matters: a run that is done is reported as done, even if it has reached a limit as well.
	if end := cmp.Or(end, l.checkLimits(ctx, step), givenUp); end.status != "" {
		return end, nil
	}
	if l.Task != nil && step.Kind.RunsAgent() {
		wait = l.sharePause(step, wait)
	}
	isPaused := time.Now().Before(wait.Until)
	if err := l.settleTurn(ctx, step, isPaused); err != nil {
		return ending{}, err
	}
	switch {
	case isPaused:
		return ending{}, cmp.Or(l.waitForRetry(ctx, wait), l.checkpointBetweenSteps(ctx))
	case step.Kind == journal.Merge:
		return ending{}, l.putWorkOnTip(ctx, step)
	case step.Kind == journal.Baseline && l.takeSharedBaseline(step):
		return ending{}, l.save()
	}
	return ending{}, l.runStep(ctx, step)
}

// sharePause returns the longer of this task's own pause and the one that the backlog has for the step's agent. A usage
// limit holds for every task that uses the agent, whatever its model.
func (l *loop) sharePause(step journal.Step, own Pause) Pause {
	name := agentOf(l.run.Options, step)
	if l.agents[name].IsBuiltin() {
		name, _ = config.AgentName(name)
	}
	if own.obstacle == usageLimit {
		l.Task.SharePause(name, own)
	}
	if shared := l.Task.SharedPause(name); shared.Until.After(own.Until) {
		return shared
	}
	return own
}

// agentOf returns the name of the agent that carries out a plan, work or review step.
func agentOf(o journal.Options, step journal.Step) string {
	switch step.Kind {
	case journal.Plan:
		return o.Planner
	case journal.Review:
		return o.Reviewers[step.Reviewer]
	}
	return o.Worker
}

// endingForError is the ending of a run that an error has stopped, with a hint on how to go on.
func (l *loop) endingForError(err error) ending {
	fix := cmp.Or(hint.Of(err), "put that right")
	switch {
	case errors.Is(err, tree.ErrMissing):
		return failed(err.Error(), "start a new run with run_loop --task; the files are as the worker left them")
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

// checkLimits ends a run that has no time or money left for a step. A verify costs nothing, so it still runs when the
// money is gone.
func (l *loop) checkLimits(ctx context.Context, step journal.Step) ending {
	o, cost := l.run.Options, l.cost()
	if ctx.Err() == nil && o.MaxCost > 0 && cost >= o.MaxCost && step.Kind.RunsAgent() {
		return failed(OutOfMoney(o, cost))
	}
	return l.checkTime(ctx)
}

// checkTime ends a run whose context is done. If the cause was a signal and not --max-time, finish corrects the ending.
func (l *loop) checkTime(ctx context.Context) ending {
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

// OutOfMoney is the reason and the hint for a run that has met its --max-cost.
func OutOfMoney(o journal.Options, cost float64) (reason, fix string) {
	return fmt.Sprintf("it has cost $%.2f, and --max-cost is $%g", cost, o.MaxCost),
		fmt.Sprintf("run_loop --resume --max-cost %.2f goes on", 2*cost)
}

// WouldStopOtherTasks reports whether the cause that ended a run would end any run with the same options, as a bad
// login or a mistyped verify command would.
func WouldStopOtherTasks(r *journal.Run) bool {
	if _, isMissing := missingVerify(r); isMissing {
		return true
	}
	// Before the first round, set-up runs on the branch as every task would get it.
	if _, hasFailed := failedSetup(r); hasFailed && r.Rounds() == 0 {
		return true
	}
	everyTasksNeeds := []journal.NeedsKind{journal.Login, journal.Account, journal.Trust}
	return r.Needs != nil && slices.Contains(everyTasksNeeds, r.Needs.Kind)
}
