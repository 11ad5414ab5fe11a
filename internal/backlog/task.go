package backlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

var errStopped = errors.New("it was stopped")

// task is one item while it runs.
type task struct {
	*backlog
	number  int
	asked   journal.Item // as it was when it started
	tree    worktree.Tree
	ctx     context.Context
	cancel  context.CancelCauseFunc
	hasTurn bool
	seenTip string // during this turn, in which no other task can move it
}

func (b *backlog) newTask(ctx context.Context, n int) *task {
	t := &task{backlog: b, number: n, asked: *b.item(n), tree: b.repo.Tree(b.run.ItemID(n))}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	return t
}

func (t *task) inbox() inbox.Inbox {
	return inbox.Of(t.tree.Dir, t.run.ItemHome(t.number), t.run.ItemID(t.number))
}

// carryOut runs the task, and leaves its item landed, parked, or waiting for the next session.
func (t *task) carryOut() {
	defer t.cancel(nil)
	t.say(journal.TaskStarted, "started: "+t.asked.Title)
	own, err := t.runLoop()
	t.Leave()
	t.mu.Lock()
	item := t.settled(own, err)
	t.mu.Unlock()
	if item.Status == journal.Failed {
		item.Branch, err = t.park(t.number)
		t.problem(err)
		item.Warnings = withWarning(item.Warnings, err)
	}
	_ = t.change(func() { *t.item(t.number) = item }) // the backlog reports that at its end
	t.freed <- struct{}{}
	switch item.Status {
	case journal.Done:
		err = t.clearAway(t.number)
		t.problem(err)
		item.Landing, item.Warnings = "", withWarning(item.Warnings, err)
		_ = t.change(func() { *t.item(t.number) = item })
		t.say(journal.TaskEnded, fmt.Sprintf("landed as %.7s: %s", item.Commit, item.Title))
	case journal.Failed:
		reason, _, _ := strings.Cut(item.Reason, "\n")
		t.say(journal.TaskEnded, "parked: "+reason)
	default:
		return
	}
	t.problem(observe.Send(t.Config.Observers, config.RunFinished, t.run.ItemResult(item.Task, own)))
}

// withWarning puts what could not be cleared away into the report.
func withWarning(warnings []string, err error) []string {
	if err == nil {
		return warnings
	}
	return append(slices.Clip(warnings), text.Line(err.Error()))
}

func (t *task) say(kind journal.EventKind, what string) {
	t.emit(journal.Event{Kind: kind, Item: t.number, Text: what})
}

// runLoop returns the task's run as it ended, or nil if none began.
func (t *task) runLoop() (*journal.Run, error) {
	home, list := t.run.ItemHome(t.number), t.run.Backlog
	req := loop.Request{Root: store.Name(t.tree.Dir), Options: t.run.Options}
	req.Options.Task = paragraphs(list.Above, t.asked.Under, t.asked.Text)
	around := loop.Surroundings{Config: t.Config, Watcher: t, Pending: t.Pending}
	around.Task = &loop.Task{
		Shared: t, Ctx: t.ctx, ID: t.run.ItemID(t.number), Home: home, Origin: t.repo.Root, Repo: t.repo, Tree: t.tree,
		Part: journal.Part{Backlog: t.run.ID, Item: t.number}, Message: message(t.run, t.asked),
	}
	earlier, err := t.run.ItemRun(t.number)
	if errors.Is(err, journal.ErrNoRun) {
		earlier, err = nil, nil
	} else {
		req.Resume = around.Task.ID
	}
	if err == nil {
		around.Task.Part.Base, err = t.prepare(earlier)
	}
	if err == nil {
		err = home.Serve(t.tree.Dir)
	}
	if err != nil {
		return earlier, err
	}
	ended, err := loop.Run(req, around)
	return cmp.Or(ended.Run, earlier), err
}

// prepare makes the worktree, unless the one that is there holds the task's work. It returns the commit checked out.
func (t *task) prepare(earlier *journal.Run) (string, error) {
	if earlier != nil && earlier.Part.IsSetUp && t.tree.Exists() {
		return earlier.Part.Base, t.tree.Relink()
	}
	if earlier != nil {
		if err := earlier.AwaitSteps(); err != nil {
			return "", err
		}
		earlier.Part.IsSetUp = false
		if earlier.Rounds() > 0 {
			earlier.Supersede(cmp.Or(earlier.Part.Carry, "refs/heads/"+parkedBranch(t.run, t.number)))
		}
	}
	tip, err := t.tip()
	if err == nil && earlier != nil {
		if earlier.Rounds() == 0 { // there is nothing to carry, nor any tree that a step is still open on
			earlier.Supersede("")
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

// settled is the item as its run's end leaves it. It is called with the mutex held.
func (t *task) settled(own *journal.Run, err error) journal.Item {
	item := new(*t.item(t.number))
	if own != nil {
		item.Follow(own)
	}
	switch {
	case item.Commit != "":
		t.markLanded(item)
	case errors.Is(context.Cause(t.ctx), errStopped):
		t.markStopped(item)
	case t.ctx.Err() != nil, t.isOutOfMoney() && own != nil && own.Needs == nil:
		item.Status = journal.Waiting
	case err != nil:
		t.markStopped(item)
		item.Reason, item.Hint = err.Error(), cmp.Or(hint.Of(err), "put that right")+"; "+item.Hint
	default:
		item.Status, item.Reason, item.Hint, item.Needs = journal.Failed, own.Reason, own.Name(own.Hint), own.Needs
		t.halted = t.halted || loop.WouldStopAny(own)
	}
	return *item
}

func message(r *journal.Run, item journal.Item) string {
	const longestSubject = 72
	subject := text.Clip(text.Line(item.Title), longestSubject)
	body := item.Text
	if subject == item.Title {
		body = strings.TrimPrefix(body, item.Title)
	}
	return paragraphs(subject, text.Escape(body), fmt.Sprintf("Task %d of run_loop %s.", item.Item, r.ID)) + "\n"
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part := strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

// Began and Saw make the task the Watcher of its run.
func (t *task) Began(own *journal.Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.run.Access = own.Access
}

func (t *task) Saw(e journal.Event) {
	if e.Kind == journal.StepFinished {
		t.mu.Lock()
		t.run.Backlog.Steps++
		t.mu.Unlock()
	}
	if e.Kind != journal.Printed && e.Kind != journal.Said && e.Kind != journal.RunEnded { // its own log has those
		e.Item = t.number
		t.emit(e)
	}
}

func removeSnapshots(r *journal.Run, item int) error {
	return os.RemoveAll(filepath.Dir(r.ItemHome(item).Snapshots()))
}
