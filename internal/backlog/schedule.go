package backlog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
)

// watchEvery is how often the scheduler looks for orders and notes, which arrive as files.
const watchEvery = 200 * time.Millisecond

// mostFailuresInARow is how many tasks may fail in a row while the tip itself fails verify.
const mostFailuresInARow = 3

// schedule runs tasks until none is running and none can start. It reports whether time ran out.
func (b *backlog) schedule() (outOfTime bool) {
	ctx, cancel := context.WithTimeout(b.ctx, b.run.Options.MaxTime-b.run.Spent)
	defer cancel()
	ends := make(chan int)
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for {
		isListSettled := ctx.Err() != nil || b.followList()
		if b.startReadyTasks(ctx, isListSettled, ends) == 0 && isListSettled {
			return ctx.Err() != nil
		}
		select {
		case n := <-ends:
			b.markEnded(n)
		case <-b.wakeUp:
		case <-tick.C:
		}
	}
}

// markEnded records that the goroutine of a task is over or, with 0, that of a drop.
func (b *backlog) markEnded(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.running, n); n == 0 {
		b.drops, b.isDropping = b.drops[1:], false
	}
}

// startReadyTasks acts on orders and notes, starts the tasks that can start, and returns how many tasks and drops are
// under way. Each task sends its number on ends when it is over.
func (b *backlog) startReadyTasks(ctx context.Context, isListSettled bool, ends chan<- int) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.run.Additions().Collect()
	changed := takeAdditions(b.run)
	changed = b.applyOrders() || changed
	changed = b.reopenNotedItems() || changed
	changed = skipBlockedItems(b.run.Backlog) || changed
	b.startDrop(ends)
	for _, item := range inOrderOfWork(b.run.Backlog) {
		if !b.isReady(item) {
			continue
		}
		if b.isFull() || ctx.Err() != nil || b.halted || b.isOutOfMoney() || !isListSettled || len(b.drops) > 0 {
			break
		}
		t := b.newTask(ctx, item.Item)
		b.running[item.Item] = t
		b.item(item.Item).Status, b.item(item.Item).Reason = journal.Running, ""
		changed = true
		go func() {
			t.execute()
			ends <- item.Item
		}()
	}
	b.passOnNotes()
	// The time is saved now and then too, so that a kill does not give --max-time back.
	if changed || time.Since(b.run.Updated) > time.Minute {
		if err := b.save(); err != nil {
			b.saveErr, b.halted = err, true
		}
	}
	return len(b.running) + len(b.drops)
}

// isFull reports whether --parallel tasks are at work. A task that has ended and is only being cleaned up does not
// count.
func (b *backlog) isFull() bool {
	working := 0
	for n := range b.running {
		if b.item(n).Status == journal.Running {
			working++
		}
	}
	// Until the tip is known to pass verify, each task would mend it in its own way.
	if !b.hasTriedTip || b.run.Backlog.TipFails {
		return working >= 1
	}
	return working >= b.run.Backlog.Width()
}

// wake makes the scheduler look for tasks to start.
func (b *backlog) wake() {
	select {
	case b.wakeUp <- struct{}{}:
	default: // It is about to look.
	}
}

// haltIf starts no more tasks, if each would fail in the same way.
func (b *backlog) haltIf(wouldFailAgain bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.halted = b.halted || wouldFailAgain
}

// isWanted reports whether this session may start an item.
func (b *backlog) isWanted(n int) bool { return b.wanted == nil || b.wanted[n] }

// isReady reports whether an item waits for nothing but a free place.
func (b *backlog) isReady(item journal.Item) bool {
	return item.Status == journal.Waiting && b.isWanted(item.Item) && b.running[item.Item] == nil &&
		!slices.ContainsFunc(predecessors(b.run.Backlog, item), journal.Item.IsLeft)
}

// retryByName is retry for an item that the user has named. That brings back an item that was dropped, and lets one
// that waits for a dropped item go on without it.
func (b *backlog) retryByName(n int) {
	item := b.item(n)
	if item.Status == journal.Dropped {
		item.Status = journal.Waiting
	}
	isDropped := func(earlier journal.Item) bool { return earlier.Status == journal.Dropped }
	if item.IsLeft() && slices.ContainsFunc(predecessors(b.run.Backlog, *item), isDropped) {
		item.GoesWithoutDropped = true
	}
	b.retry(n)
}

// retry makes a task wait for its turn again, with all that was skipped for it.
func (b *backlog) retry(n int) {
	if b.wanted != nil {
		b.wanted[n] = true
	}
	item := b.item(n)
	if !item.IsLeft() || item.Status == journal.Running {
		return
	}
	item.Status, item.Reason, item.Hint, item.Needs = journal.Waiting, "", "", nil
	for _, other := range b.run.Backlog.Items {
		if other.Status == journal.Skipped && other.IsLeft() && waitsFor(b.run.Backlog, other, n) {
			b.retry(other.Item)
		}
	}
}

// applyOrders carries out the orders of other processes, and reports whether there were any.
func (b *backlog) applyOrders() bool {
	orders := b.run.TakeOrders()
	for _, o := range orders {
		switch {
		case o.Item < 0 || o.Item > len(b.run.Backlog.Items): // there is no such item
		case o.Item == 0:
			b.run.Stopped = true
			b.cancel(loop.Signalled{Signal: syscall.SIGTERM})
		case o.Verb == journal.Accept:
			if b.item(o.Item).Needs.CanBeAccepted() {
				b.accepted[o.Item] = true
				b.retry(o.Item)
			}
		case o.Verb == journal.Drop:
			b.drops = append(b.drops, o.Item)
		case o.Verb == journal.Retry:
			b.retryByName(o.Item)
			// A retry says that the user has mended what halted the backlog. A record that cannot be saved still halts
			// it.
			b.halted, b.failuresInARow = b.saveErr != nil, 0
		case b.running[o.Item] != nil:
			b.running[o.Item].cancel(errStopped)
		case b.item(o.Item).Status == journal.Waiting:
			b.markStopped(b.item(o.Item))
		}
	}
	return len(orders) > 0
}

// markStopped marks an item as failed because it was stopped, with the command that takes it up again.
func (b *backlog) markStopped(item *journal.Item) {
	item.Status, item.Reason = journal.Failed, errStopped.Error()
	item.Hint = fmt.Sprintf("run_loop --resume %s --item %d goes on", b.run.ID, item.Item)
}

// passOnNotes gives each running task the notes that are for it, or for all.
func (b *backlog) passOnNotes() {
	b.run.Inbox().Collect()
	for _, note := range b.run.Inbox().All() {
		for n, t := range b.running {
			if note.Item == 0 || note.Item == n {
				_ = t.inbox().Copy(note) // a failure is tried again on the next tick
			}
		}
	}
}

func (b *backlog) cost() (total float64) {
	for _, item := range b.run.Backlog.Items {
		total += item.Cost
	}
	return total
}

// isOutOfMoney reports whether the tasks together have reached --max-cost.
func (b *backlog) isOutOfMoney() bool {
	return b.run.Options.MaxCost > 0 && b.cost() >= b.run.Options.MaxCost
}

// outcome returns the backlog's status by its tasks alone. finish allows for a signal.
func (b *backlog) outcome(outOfTime bool) (status journal.Status, reason, fix string) {
	counts := map[journal.Status]int{}
	for _, item := range b.run.Backlog.Items {
		if !item.Ticked {
			counts[item.Status]++
		}
	}
	left := counts[journal.Failed] + counts[journal.Skipped] + counts[journal.Waiting]
	o := b.run.Options
	switch {
	case b.reviseErr != nil:
		reason, fix = b.reviseErr.Error(), hint.Of(b.reviseErr)
	case left == 0:
		return journal.Done, "", ""
	case counts[journal.Waiting] > 0 && outOfTime:
		reason, fix = loop.OutOfTime(o)
	case counts[journal.Waiting] > 0 && b.isOutOfMoney():
		reason, fix = loop.OutOfMoney(o, b.cost())
	case counts[journal.Waiting] > 0 && b.failuresInARow >= mostFailuresInARow:
		reason = fmt.Sprintf("no more tasks were started, since the branch itself fails verify "+
			"and %d in a row have failed", b.failuresInARow)
		fix = "mend the branch or the verify command, then run_loop --resume"
	case counts[journal.Waiting] > 0 && b.halted:
		reason = "no more tasks were started, since each would fail in the same way"
		fix = "put that right, then run_loop --resume"
	default:
		reason = text.Count(left, "task") + " did not land"
		fix = adviceToGoOn(b.run.Backlog.Items, counts[journal.Waiting] > 0)
	}
	return journal.Failed, reason, fix
}

// adviceToGoOn says what to do about the tasks that are left, when nothing has stopped the backlog as a whole.
func adviceToGoOn(items []journal.Item, isAnyWaiting bool) string {
	if !isAnyWaiting && !slices.ContainsFunc(items, hasFailedByItself) {
		return "do what each task's own line says, then run_loop --resume"
	}
	if rounds := roundsToAdvise(items); rounds > 0 {
		return fmt.Sprintf("run_loop --resume --max-rounds %d tries again, with more rounds", rounds)
	}
	return "run_loop --resume tries again"
}

// hasFailedByItself reports whether an item has failed without asking a person for anything.
func hasFailedByItself(item journal.Item) bool {
	return !item.Ticked && item.Status == journal.Failed && item.Needs == nil
}

// roundsToAdvise returns the highest --max-rounds that the hint of a failed item asks for, or 0. With the same limit,
// such an item would get no worker.
func roundsToAdvise(items []journal.Item) (most int) {
	for _, item := range items {
		_, rest, _ := strings.Cut(item.Hint, "--max-rounds ")
		var rounds int
		if _, err := fmt.Sscanf(rest, "%d", &rounds); err == nil && !item.Ticked && item.Status == journal.Failed {
			most = max(most, rounds)
		}
	}
	return most
}
