package backlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/inbox"
	"loopguard/internal/workspace/worktree"
)

// errStopped is the cause with which one task is cancelled by run_loop stop --item.
var errStopped = errors.New("it was stopped")

// task is one item while it runs. Each task has a goroutine of its own.
type task struct {
	*backlog
	number int
	// atStart is a copy of the item as it was when the task started, which can be read without the mutex.
	atStart          journal.Item
	tree             worktree.Tree
	ctx              context.Context
	cancel           context.CancelCauseFunc
	holdsLandingLock bool
	// isAccepted means that the task was started to take a person's answer to its need.
	isAccepted bool
	// seenTip caches the branch's tip while this task holds the landing lock, since no other task can move it then.
	seenTip string
}

func (b *backlog) newTask(ctx context.Context, n int) *task {
	t := &task{backlog: b, number: n, atStart: *b.item(n), tree: b.repo.Tree(b.run.ItemID(n))}
	t.isAccepted = b.accepted[n]
	delete(b.accepted, n)
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	return t
}

// inbox returns the inbox of the task's own run. It can take notes before that run has begun.
func (t *task) inbox() inbox.Inbox {
	return inbox.Of(t.tree.Dir, t.run.ItemHome(t.number), t.run.ItemID(t.number))
}

// execute runs the task, and leaves its item landed, parked, or waiting for the next session.
func (t *task) execute() {
	defer t.cancel(nil)
	t.emitTaskEvent(journal.TaskStarted, "started: "+t.atStart.Title)
	own, err := t.runLoop()
	t.UnlockLanding()
	t.mu.Lock()
	item := t.itemAfterRun(own, err)
	t.mu.Unlock()
	if item.Status == journal.Failed {
		item.Branch, err = t.park(t.number)
		t.noteError(err)
		item.Warnings = withWarning(item.Warnings, err)
	}
	_ = t.update(func() { *t.item(t.number) = item }) // the backlog reports a failed save when it ends
	// The next task may start now, while this one is still being cleaned up.
	t.slotFreed <- struct{}{}
	switch item.Status {
	case journal.Done:
		err = t.cleanUpLanded(t.number)
		t.noteError(err)
		item.Landing, item.Warnings = "", withWarning(item.Warnings, err)
		_ = t.update(func() { *t.item(t.number) = item })
		t.emitTaskEvent(journal.TaskEnded, fmt.Sprintf("landed as %.7s: %s", item.Commit, item.Title))
	case journal.Failed:
		reason, _, _ := strings.Cut(item.Reason, "\n")
		t.emitTaskEvent(journal.TaskEnded, "parked: "+reason)
	default:
		return
	}
	t.noteError(observe.Send(t.Config.Observers, config.RunFinished, t.run.ItemResult(item.Task, own)))
}

// withWarning returns warnings with err added, if there is one. It never writes to the slice that it is given.
func withWarning(warnings []string, err error) []string {
	if err == nil {
		return warnings
	}
	return append(slices.Clip(warnings), text.Line(err.Error()))
}

func (t *task) emitTaskEvent(kind journal.EventKind, what string) {
	t.emit(journal.Event{Kind: kind, Item: t.number, Text: what})
}

// runLoop starts or resumes the task's own run in its worktree. It returns that run as it ended, or nil if none has
// ever begun.
func (t *task) runLoop() (*journal.Run, error) {
	home, list := t.run.ItemHome(t.number), t.run.Backlog
	spec := loop.RunSpec{Root: store.Name(t.tree.Dir), Options: t.run.Options, Accept: t.isAccepted}
	spec.Options.Task = paragraphs(list.Above, t.atStart.Under, t.atStart.Text)
	env := loop.Env{Config: t.Config, Watcher: t, OpenRequests: t.OpenRequests}
	env.Task = &loop.Task{
		Backlog: t, Ctx: t.ctx, ID: t.run.ItemID(t.number), Home: home, Origin: t.repo.Root, Repo: t.repo, Tree: t.tree,
		Part:    journal.Part{Backlog: t.run.ID, Item: t.number},
		Message: func(proof string) string { return commitMessage(t.run, t.atStart, proof) },
	}
	earlier, err := t.run.ItemRun(t.number)
	if err != nil && !errors.Is(err, journal.ErrNoRun) {
		return nil, err
	}
	if earlier != nil {
		spec.Resume = env.Task.ID
	}
	env.Task.Part.Base, err = t.prepareWorktree(earlier)
	if err != nil {
		return earlier, err
	}
	if err := home.Serve(t.tree.Dir); err != nil {
		return earlier, err
	}
	ended, err := loop.Run(spec, env)
	return cmp.Or(ended.Run, earlier), err
}

// prepareWorktree makes the task's worktree, unless the one that is there holds its work. earlier is the task's run
// from before, or nil. It returns the commit that is checked out.
func (t *task) prepareWorktree(earlier *journal.Run) (string, error) {
	if earlier != nil && earlier.Part.IsSetUp && t.tree.Exists() {
		return earlier.Part.Base, t.tree.Relink()
	}
	if earlier != nil {
		if err := earlier.AwaitSteps(); err != nil {
			return "", err
		}
		earlier.Part.IsSetUp = false
		if earlier.Rounds() > 0 {
			earlier.MoveWorkTo(cmp.Or(earlier.Part.Carry, "refs/heads/"+parkedBranch(t.run, t.number)))
		}
	}
	tip, err := t.tip()
	if err == nil && earlier != nil {
		if earlier.Rounds() == 0 { // there is nothing to carry, nor any tree that a step is still open on
			earlier.MoveWorkTo("")
			earlier.Part.Base = tip
		}
		err = earlier.Save()
	}
	if err == nil {
		err = t.tree.Make(tip)
	}
	if err != nil {
		return "", fmt.Errorf("its worktree cannot be made: %w", err)
	}
	return tip, nil
}

// itemAfterRun returns the item as the end of its run leaves it. Call it with the mutex held.
func (t *task) itemAfterRun(own *journal.Run, err error) journal.Item {
	item := new(*t.item(t.number))
	if own != nil {
		item.CopyProgress(own)
	}
	switch {
	case item.Commit != "":
		t.markLanded(item)
	case errors.Is(context.Cause(t.ctx), errStopped):
		t.markStopped(item)
	case t.ctx.Err() != nil, t.isOutOfMoney() && own != nil && own.Needs == nil:
		// The backlog as a whole was stopped, or ran out of time or money. The task goes on at the next resume.
		item.Status = journal.Waiting
	case err != nil:
		t.markStopped(item)
		item.Reason, item.Hint = err.Error(), cmp.Or(hint.Of(err), "put that right")+"; "+item.Hint
	default:
		item.Status = journal.Failed
		item.Reason, item.Hint, item.Needs = own.Reason, own.AddIDToHint(own.Hint), own.Needs
		t.halted = t.halted || loop.WouldStopOtherTasks(own)
	}
	return *item
}

// commitMessage is the message of a task's commit: its title, the rest of its text, the proof if there is
// one to tell of, and where it came from.
func commitMessage(r *journal.Run, item journal.Item, proof string) string {
	const longestSubject = 72
	subject := text.Clip(text.Line(item.Title), longestSubject)
	body := item.Text
	// A title that had to be cut stays in the body, so that nothing of it is lost.
	if subject == item.Title {
		body = strings.TrimPrefix(body, item.Title)
	}
	origin := fmt.Sprintf("Task %d of run_loop %s.", item.Item, r.ID)
	return paragraphs(subject, text.Escape(body), proof, origin) + "\n"
}

// paragraphs joins the parts that are not blank, with an empty line between them.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part := strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// Began copies what the worker may run to the backlog, for its report. With Saw, it makes the task the loop.Watcher of
// its run.
func (t *task) Began(own *journal.Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.run.Access = own.Access
}

// Saw counts the task's steps, and copies its events to the backlog's stream. Output and messages stay in the task's
// own log.
func (t *task) Saw(e journal.Event) {
	if e.Kind == journal.StepFinished {
		t.mu.Lock()
		t.run.Backlog.Steps++
		t.mu.Unlock()
	}
	if e.Kind != journal.Printed && e.Kind != journal.Said && e.Kind != journal.RunEnded {
		e.Item = t.number
		t.emit(e)
	}
}
