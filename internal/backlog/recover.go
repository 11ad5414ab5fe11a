package backlog

import (
	"loopguard/internal/loop/journal"
)

// This file puts right, at the start of a session, what has become of a backlog since the last one.

// recoverBranch brings the record into line with the branch, after a kill or the user's own changes to it.
func (b *backlog) recoverBranch() error {
	list := b.run.Backlog
	b.repo.Unlock(list.Branch)
	b.repo.Unlock(taskBranch(b.run, scratchItem))
	if err := b.endRewrite(); err != nil {
		return err
	}
	if list.Tip != list.Base { // A deleted branch is made again from the user's own, if it was merged into that.
		list.Tip = lastTip(b.repo, b.run)
	}
	tip, err := b.tip()
	if err != nil {
		return err
	}
	list.TipFails = list.TipFails && b.run.Options.Verify != ""
	takeAdditions(b.run)
	for i := range list.Items {
		b.recoverItem(&list.Items[i], tip)
	}
	followBranch(b.repo, b.run, tip)
	return nil
}

// recoverItem puts right an item that was running, or being cleaned up, when the backlog was killed. Git says whether a
// commit that was about to land did.
func (b *backlog) recoverItem(item *journal.Item, tip string) {
	own, _ := b.run.ItemRun(item.Item) // A record that cannot be read is reported when its task starts.
	if own != nil && (item.Status == journal.Running || item.Landing != "") {
		b.noteError(own.AwaitSteps())
		b.repo.Unlock(taskBranch(b.run, item.Item))
	}
	if item.Status == journal.Running {
		item.Status = journal.Waiting
		if own != nil {
			own.Status = journal.Interrupted
			item.CopyProgress(own)
		}
	}
	if item.Landing != "" && (item.Status == journal.Done || b.repo.Holds(tip, item.Landing)) {
		markLanded(item)
		if own != nil && own.AsTask.IsInCheckout {
			err := b.vacate(own)
			item.Warnings = own.AllWarnings()
			b.warn(item, err)
		}
		b.warn(item, b.deleteTaskBranch(item.Item, own))
	}
	item.Landing = ""
	if c, holdsWork := checkoutOf(b.repo, own); holdsWork && (item.Status != journal.Done || c.Exists()) {
		b.checkouts[item.Item] = c
	}
}
