package backlog

import (
	"slices"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/sys/store"
)

// This file keeps a task from counting as done when another task had made its change, and that one has left the branch.
//
// A commit holds only what the branch lacked. Without the other task it still applies, and it passes verify if no test
// asks for the missing part. So each item records the files in which it relies on others.

// noteReliance records that an item relies on what other tasks have done in some files.
func (b *backlog) noteReliance(item int, files []string) error {
	if len(files) == 0 {
		return nil
	}
	return b.update(func() {
		all := slices.Clone(b.item(item).ReliesOn)
		for _, file := range files {
			all = append(all, store.Name(file))
		}
		slices.Sort(all)
		b.item(item).ReliesOn = slices.Compact(all)
	})
}

// noteOverlap records the files in which tip had a part of some work that has just been merged there.
func (b *backlog) noteOverlap(c checkout.Checkout, item int, tip string, work checkout.Work) (checkout.Overlap, error) {
	overlap, err := c.OverlapWith(tip, work)
	if err != nil {
		return overlap, err
	}
	return overlap, b.noteReliance(item, overlap.Files)
}

// noteNoChange records that a task has found nothing to change at a commit. Any earlier task may be the reason.
func (t *task) noteNoChange(commit string) error {
	files, err := t.checkout.ChangedFiles(t.run.Backlog.Base, commit)
	if err != nil {
		return err
	}
	return t.noteReliance(t.number, files)
}

// lostReliance lists the files that an item relied on at base, and that a rewrite has made different at tip.
func (b *backlog) lostReliance(c checkout.Checkout, item int, base, tip string) ([]string, error) {
	b.mu.Lock()
	reliesOn := b.item(item).ReliesOn
	b.mu.Unlock()
	if len(reliesOn) == 0 || b.repo.Holds(tip, base) {
		return nil, nil
	}
	changed, err := c.ChangedFiles(base, tip)
	isUnrelated := func(file string) bool { return !slices.Contains(reliesOn, store.Name(file)) }
	return slices.DeleteFunc(changed, isUnrelated), err
}
