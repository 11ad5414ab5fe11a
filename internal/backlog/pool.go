package backlog

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
)

// This file hands out the checkouts. There is one for each task that runs, or whose work is in no commit, and one for
// landing. All of their names start with the backlog's ID.

func (b *backlog) landingCheckout() checkout.Checkout { return b.repo.Checkout(b.run.ID + "-landing") }

// checkoutOf returns the checkout that holds the work of a task's run, if one does.
func checkoutOf(repo *checkout.Repo, own *journal.Run) (checkout.Checkout, bool) {
	if own == nil || !own.AsTask.IsInCheckout || own.Root == "" {
		return checkout.Checkout{}, false
	}
	return repo.Checkout(filepath.Base(own.Root)), true
}

// takeCheckout returns the checkout that an item holds, or gives it the first that is free. Call it with the mutex
// held.
func (b *backlog) takeCheckout(item int) checkout.Checkout {
	if c, isHeld := b.checkouts[item]; isHeld {
		return c
	}
	for n := 1; ; n++ {
		if c := b.repo.Checkout(fmt.Sprintf("%s-checkout-%d", b.run.ID, n)); !b.isHeld(c) {
			b.checkouts[item] = c
			return c
		}
	}
}

func (b *backlog) isHeld(c checkout.Checkout) bool {
	return slices.Contains(slices.Collect(maps.Values(b.checkouts)), c)
}

// releaseCheckout frees an item's checkout for the next task, unless the task's record says that its work is there.
func (b *backlog) releaseCheckout(item int) {
	own, err := b.run.ItemRun(item)
	if _, holdsWork := checkoutOf(b.repo, own); holdsWork || err != nil && !errors.Is(err, journal.ErrNoRun) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.checkouts, item)
}

// removeFreeCheckouts removes each checkout that holds no task's work. No task may be running.
func (b *backlog) removeFreeCheckouts() (err error) {
	for _, c := range b.repo.Checkouts(b.run.ID + "-") {
		if !b.isHeld(c) {
			err = errors.Join(err, removeCheckout(b.run, c))
		}
	}
	return err
}

// removeCheckout removes a checkout, and the history's cache of what was in it.
func removeCheckout(r *journal.Run, c checkout.Checkout) error {
	return errors.Join(c.Remove(), store.Remove(r.Recorder().Scanner(c.Dir, c.Dir).Cache))
}
