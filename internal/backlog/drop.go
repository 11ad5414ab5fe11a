package backlog

import (
	"cmp"
	"strings"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
)

// This file takes a task out of a backlog, whether it has landed or not.

// NotDropped starts the text of the event that says why a task could not be dropped.
const NotDropped = "not dropped: "

// startDrop starts the first of the drops that were asked for, once its task has stopped. It sends 0 on ends when that
// drop is over. Call it with the mutex held.
func (b *backlog) startDrop(ends chan<- int) {
	if len(b.drops) == 0 || b.isDropping {
		return
	}
	n := b.drops[0]
	if t := b.running[n]; t != nil {
		t.cancel(errStopped)
		return
	}
	b.isDropping = true
	go func() {
		what := "dropped"
		if err := b.drop(n); err != nil {
			what = NotDropped + strings.TrimSuffix(err.Error()+"; "+hint.Of(err), "; ")
			b.mu.Lock()
			b.dropErr = cmp.Or(b.dropErr, err)
			b.mu.Unlock()
		}
		b.emit(journal.Event{Kind: journal.TaskEnded, Item: n, Text: what})
		ends <- 0
	}()
}

// drop takes out an item that is not running. Its work stays on its own branch, or in its checkout.
func (b *backlog) drop(n int) error {
	b.mu.Lock()
	hasLanded := b.item(n).OnBranch() != ""
	b.mu.Unlock()
	if hasLanded {
		select {
		case b.turn <- struct{}{}:
			defer func() { <-b.turn }()
		case <-b.ctx.Done():
			return b.ctx.Err()
		}
		commits, err := b.beginRewrite(b.ctx, n)
		if err != nil {
			return err
		}
		if len(commits) > 0 {
			return b.rewrite(b.ctx, commits, "")
		}
	}
	return b.update(func() {
		takeOff(b.run.Backlog, b.item(n), journal.Dropped, "")
		skipBlockedItems(b.run.Backlog)
	})
}
