package backlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/inbox"
)

// errStopped is the cause with which one task is cancelled by run_loop stop --item.
var errStopped = errors.New("it was stopped")

// errGroundGone is the cause with which a task is cancelled if a task that it waited for has left the branch.
var errGroundGone = errors.New("a task that it waited for is no longer on the branch")

// task is one item while it runs. Each task has a goroutine of its own.
type task struct {
	*backlog
	place
	number int
	// atStart is a copy of the item as it was when the task started, which can be read without the mutex.
	atStart journal.Item
	// prompt, papers and waitedFor are from the same moment, since the list may change while the task runs.
	prompt    string
	papers    []string
	waitedFor []int
	ctx       context.Context
	cancel    context.CancelCauseFunc
	hasTurn   bool
	// isAccepted means that the task was started to take a person's answer to its need.
	isAccepted bool
}

func (b *backlog) newTask(ctx context.Context, n int) *task {
	t := &task{backlog: b, number: n, atStart: *b.item(n), place: b.placeIn(b.takeCheckout(n))}
	t.prompt, t.papers = promptOf(b.run, t.atStart), papersOf(b.run)
	for _, earlier := range predecessors(b.run.Backlog, t.atStart) {
		t.waitedFor = append(t.waitedFor, earlier.Item)
	}
	t.isAccepted = b.accepted[n]
	delete(b.accepted, n)
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	return t
}

// inbox returns the inbox of the task's own run. It can take notes before that run has begun.
func (t *task) inbox() inbox.Inbox {
	return inbox.Of(t.checkout.Dir, t.run.ItemHome(t.number), t.run.ItemID(t.number))
}

// execute runs the task, and leaves its item landed, parked, or waiting for the next session.
func (t *task) execute() {
	defer t.cancel(nil)
	t.emitTaskEvent(journal.TaskStarted, "started: "+t.atStart.Title)
	own, err := t.runLoop()
	t.GiveUpTurn()
	t.mu.Lock()
	item := t.itemAfterRun(own, err)
	t.mu.Unlock()
	stored := t.leaveCheckout(&item)
	t.record(item)
	// The next task may start now, while this one is still being cleaned up.
	t.wake()
	switch item.Status {
	case journal.Done:
		t.warn(&item, t.deleteTaskBranch(t.number, stored))
		item.Landing = ""
		t.record(item)
		t.emitTaskEvent(journal.TaskEnded, fmt.Sprintf("landed as %.7s: %s", item.Commit, item.Title))
		own = cmp.Or(stored, own)
	case journal.Failed:
		reason, _, _ := strings.Cut(item.Reason, "\n")
		t.emitTaskEvent(journal.TaskEnded, "did not land: "+reason)
	default:
		return
	}
	t.noteError(observe.Send(t.Config.Observers, config.RunFinished, t.run.ItemResult(item.Task, own)))
}

// record stores how the task's item stands. It leaves what the list or a rewrite may have changed meanwhile.
func (t *task) record(item journal.Item) {
	_ = t.update(func() { // The backlog reports a failed save when it ends.
		stored := t.item(t.number)
		item.After = stored.After
		stored.Task, stored.Landing = item.Task, item.Landing
		t.listWatch.isOutdated = t.listWatch.isOutdated || item.Status != journal.Done
	})
}

// leaveCheckout parks the work of a task that has failed, and frees its checkout if that no longer holds any work. It
// returns the task's run as it is stored, or nil.
func (t *task) leaveCheckout(item *journal.Item) *journal.Run {
	defer t.releaseCheckout(t.number)
	own, err := t.run.ItemRun(t.number)
	if errors.Is(err, journal.ErrNoRun) || item.Status == journal.Waiting {
		return nil
	}
	if err == nil {
		if item.Status == journal.Done {
			err = t.vacate(own)
		} else {
			err = t.park(own)
		}
		item.Warnings = own.AllWarnings()
	}
	t.warn(item, err)
	item.Branch = ""
	if branch := taskBranch(t.run, t.number); item.Status == journal.Failed && t.repo.Tip(branch) != "" {
		item.Branch = branch
	}
	return own
}

func (t *task) emitTaskEvent(kind journal.EventKind, what string) {
	t.emit(journal.Event{Kind: kind, Item: t.number, Text: what})
}

// runLoop starts or resumes the task's own run in its checkout. It returns that run as it ended, or nil if none has
// ever begun.
func (t *task) runLoop() (*journal.Run, error) {
	home := t.run.ItemHome(t.number)
	spec := loop.RunSpec{Root: store.Name(t.checkout.Dir), Options: t.run.Options, Accept: t.isAccepted}
	spec.Options.Task = t.prompt
	env := loop.Env{Config: t.Config, Watcher: t, OpenRequests: t.OpenRequests}
	env.Task = &loop.Task{
		Backlog: t, Ctx: t.ctx, ID: t.run.ItemID(t.number), Home: home, Origin: t.repo.Root, Dir: t.checkout.Dir,
		AsTask: journal.TaskState{
			Backlog: t.run.ID, Item: t.number, Title: t.atStart.Title, List: store.Name(t.repo.List),
		},
		List: listFile(t.run), Papers: t.papers,
	}
	earlier, err := t.run.ItemRun(t.number)
	if err != nil && !errors.Is(err, journal.ErrNoRun) {
		return nil, err
	}
	if earlier != nil {
		spec.Resume = env.Task.ID
	}
	if earlier != nil && t.atStart.LandedAs != "" {
		if err := t.takeUpLandedWork(earlier); err != nil {
			return earlier, err
		}
	}
	env.Task.AsTask.Base, err = t.prepareCheckout(earlier)
	if err != nil {
		return earlier, err
	}
	if err := home.Serve(t.checkout.Dir); err != nil {
		return earlier, err
	}
	ended, err := loop.Run(spec, env)
	return cmp.Or(ended.Run, earlier), err
}

// prepareCheckout resets the task's checkout to the tip, unless it holds the task's work. earlier is the task's run
// from before, or nil. It returns the commit that is checked out.
func (t *task) prepareCheckout(earlier *journal.Run) (string, error) {
	if c, holdsWork := checkoutOf(t.repo, earlier); holdsWork && c.Exists() {
		return earlier.AsTask.Base, t.reopenCheckout(earlier)
	}
	tip, err := t.tip()
	if err == nil && earlier != nil {
		err = t.detach(earlier, tip)
	}
	if err == nil {
		err = t.checkout.Reset(tip)
	}
	if err == nil {
		_, _, err = t.Environment()
	}
	if err == nil {
		err = t.copyHostSettings()
	}
	if err != nil {
		return "", fmt.Errorf("its checkout cannot be made: %w", err)
	}
	return tip, nil
}

// detach records that no checkout holds the work of a run, which is to start again at tip.
func (t *task) detach(earlier *journal.Run, tip string) error {
	if err := earlier.AwaitSteps(); err != nil {
		return err
	}
	earlier.AsTask.IsInCheckout, earlier.AsTask.MadeBySetUp = false, nil
	if earlier.Rounds() > 0 {
		earlier.MoveWorkTo(cmp.Or(earlier.AsTask.SavedWork, "refs/heads/"+taskBranch(t.run, t.number)))
	} else { // There is no work to bring back, nor any tree that a step is still open on.
		earlier.MoveWorkTo("")
		earlier.AsTask.Base = tip
	}
	return earlier.Save()
}

// reopenCheckout readies the checkout in which an earlier session has left the task's work.
func (t *task) reopenCheckout(earlier *journal.Run) error {
	wasLinked := t.checkout.IsLinked()
	if err := t.checkout.Reopen(earlier.AsTask.Base); err != nil || !wasLinked {
		return err
	}
	// A linked worktree has no record of its set-up, and the user's command may fail if it is run twice.
	if command := earlier.Options.Setup; command != "" && command == t.options.Setup {
		if err := t.checkout.MarkSetUp(t.plan().Stamp, false); err != nil {
			return err
		}
	}
	return t.copyHostSettings()
}

// copyHostSettings makes the hosts' project rules hold in the task's checkout.
func (t *task) copyHostSettings() error { return agent.PrepareCheckout(t.repo.Root, t.dir) }

// itemAfterRun returns the item as the end of its run leaves it. Call it with the mutex held.
func (t *task) itemAfterRun(own *journal.Run, err error) journal.Item {
	item := new(*t.item(t.number))
	if own != nil {
		item.CopyProgress(own)
	}
	switch {
	case item.Commit != "":
		markLanded(item)
	case errors.Is(context.Cause(t.ctx), errStopped):
		t.markStopped(item)
	case t.ctx.Err() != nil, t.isOutOfMoney() && own != nil && own.Needs == nil:
		// The backlog as a whole was stopped or ran out of time or money, or the task must wait for another again.
		item.Status = journal.Waiting
	case err != nil:
		t.markStopped(item)
		item.Reason, item.Hint = err.Error(), cmp.Or(hint.Of(err), "put that right")+"; "+item.Hint
	default:
		item.Status = journal.Failed
		item.Reason, item.Hint, item.Needs = own.Reason, own.AddIDToHint(own.Hint), own.Needs
		if t.run.Backlog.TipFails && own.Needs == nil {
			t.failuresInARow++
		}
		t.halted = t.halted || loop.WouldStopOtherTasks(own) || t.failuresInARow >= mostFailuresInARow
	}
	return *item
}

// Began copies what the worker may run to the backlog, for its report. With Saw, it makes the task the loop.Watcher of
// its run.
func (t *task) Began(own *journal.Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.run.Access = own.Access
}

// Saw counts the task's steps, notices when it is past its baseline, and copies its events to the backlog's stream.
// Output and messages stay in the task's own log.
func (t *task) Saw(e journal.Event) {
	if e.Kind == journal.StepFinished {
		t.mu.Lock()
		t.run.Backlog.Steps++
		t.mu.Unlock()
	}
	if e.Kind == journal.StepStarted && e.Step != journal.Setup && e.Step != journal.Baseline {
		t.mu.Lock()
		t.hasTriedTip = true
		t.mu.Unlock()
		t.wake()
	}
	if e.Kind != journal.Printed && e.Kind != journal.Said && e.Kind != journal.RunEnded {
		e.Item = t.number
		t.emit(e)
	}
}
