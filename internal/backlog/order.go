package backlog

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"loopguard/internal/loop/journal"
)

// This file works out which items wait for which. It does no I/O.

// predecessors returns the open items that must land before an item starts. It looks through an item that is not open,
// since a ticked task in the middle of a chain does not free the tasks after it from those before it.
func predecessors(b *journal.Backlog, item journal.Item) (open []journal.Item) {
	isSeen := map[int]bool{item.Item: true}
	for queue := slices.Clone(item.After); len(queue) > 0; queue = queue[1:] {
		switch earlier := b.Items[queue[0]-1]; {
		case isSeen[earlier.Item]:
		case earlier.Ticked, earlier.Status == journal.Dropped && item.GoesWithoutDropped:
			queue = append(queue, earlier.After...)
		default:
			open = append(open, earlier)
		}
		isSeen[queue[0]] = true
	}
	return open
}

// waitsFor reports whether item n is among an item's predecessors.
func waitsFor(b *journal.Backlog, item journal.Item, n int) bool {
	return slices.ContainsFunc(predecessors(b, item), func(earlier journal.Item) bool { return earlier.Item == n })
}

// inOrderOfWork returns the items in the list's order, and after them those that were added by command.
func inOrderOfWork(b *journal.Backlog) []journal.Item {
	place := func(item journal.Item) int {
		if item.Addition != "" {
			return math.MaxInt
		}
		return item.Place
	}
	items := slices.Clone(b.Items)
	slices.SortStableFunc(items, func(one, other journal.Item) int { return cmp.Compare(place(one), place(other)) })
	return items
}

// skipBlockedItems skips the items that wait for a failed, skipped or dropped one, and reports whether there were any.
func skipBlockedItems(b *journal.Backlog) (changed bool) {
	willNotLand := func(item journal.Item) bool {
		return slices.Contains([]journal.Status{journal.Failed, journal.Skipped, journal.Dropped}, item.Status)
	}
	for i := range b.Items {
		item := &b.Items[i]
		if item.Status != journal.Waiting {
			continue
		}
		earlier := predecessors(b, *item)
		if blocker := slices.IndexFunc(earlier, willNotLand); blocker >= 0 {
			item.Status, item.Reason = journal.Skipped, fmt.Sprintf("it waits for task %d", earlier[blocker].Item)
			if item.Hint = ""; earlier[blocker].Status == journal.Dropped {
				item.Reason += ", which was dropped"
				item.Hint = fmt.Sprintf("run_loop --resume %s --item %d goes on without that", b.ID(), item.Item)
			}
			changed = true
		}
	}
	if changed {
		skipBlockedItems(b) // An earlier item may wait for one that has just been skipped.
	}
	return changed
}
