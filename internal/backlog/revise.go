package backlog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/workspace/inbox"
)

// This file gives a task that has landed back to its worker: for a revision, or because it has left the branch.
//
// A revision is done on the commit before the task's own, and the old commit stays on the branch until the new one has
// passed. A revision that fails is parked like any other task, and changes nothing there.

// itemsToRevise lists the landed items for which the user has left a note that came too late for their workers.
func itemsToRevise(r *journal.Run) []int {
	hasLanded := func(item journal.Item) bool { return item.Status == journal.Done }
	return slices.Sorted(maps.Keys(unseenNotes(r, hasLanded)))
}

// UnseenNotes returns, by item, the latest note for each task whose run has yet to see it.
func UnseenNotes(r *journal.Run) map[int]string {
	return unseenNotes(r, func(journal.Item) bool { return true })
}

// unseenNotes returns, by item, the text of the latest note for each chosen task, if the task's run never saw it.
func unseenNotes(r *journal.Run, isChosen func(journal.Item) bool) map[int]string {
	latest := map[int]inbox.Note{}
	for _, note := range r.Inbox().All() {
		latest[note.Item] = note
	}
	unseen := map[int]string{}
	for _, item := range r.Backlog.Items {
		if note, hasNote := latest[item.Item]; hasNote && isChosen(item) {
			if own, err := r.ItemRun(item.Item); err == nil && !hasSeen(own, note) {
				unseen[item.Item] = note.Text
			}
		}
	}
	return unseen
}

// hasSeen reports whether a task's run had a note when it last decided what to do.
func hasSeen(own *journal.Run, note inbox.Note) bool {
	notes := own.Inbox().All()
	seen := notes[:min(own.NotesAtEnd, len(notes))]
	return slices.ContainsFunc(seen, func(n inbox.Note) bool { return n.Name() == note.Name() })
}

// reopenNotedItems makes the landed items that have a new note wait for a worker again, and reports whether there were
// any. Call it with the mutex held.
func (b *backlog) reopenNotedItems() (changed bool) {
	for _, n := range itemsToRevise(b.run) {
		if !b.isWanted(n) || b.running[n] != nil || slices.Contains(b.drops, n) {
			continue
		}
		item := b.item(n)
		err := CheckRewrite(b.run, n)
		if err == nil {
			err = b.keepLandedWork(n, item.Commit)
		}
		if err != nil {
			b.refuseRevision(n, err)
			continue
		}
		item.Status, item.Branch = journal.Waiting, taskBranch(b.run, n)
		item.LandedAs, item.Replaces, item.Commit = item.Commit, item.Commit, ""
		changed = true
	}
	return changed
}

// refuseRevision makes the session fail with the reason why an item cannot be revised. Its notes count as seen, or
// every later session would fail too.
func (b *backlog) refuseRevision(n int, why error) {
	b.reviseErr = hint.Add(fmt.Errorf("task %d cannot be revised: %w", n, why), hint.Of(why))
	own, err := b.run.ItemRun(n)
	if err != nil {
		return
	}
	for _, note := range b.run.Inbox().All() {
		if note.Item == n {
			err = errors.Join(err, own.Inbox().Copy(note))
		}
	}
	own.NotesAtEnd = len(own.Inbox().All())
	b.noteError(errors.Join(err, own.Save()))
}

// takeUpLandedWork prepares the run of a task that has landed before to go on from that commit, with new rounds.
func (t *task) takeUpLandedWork(own *journal.Run) error {
	commit, branch := t.atStart.LandedAs, taskBranch(t.run, t.number)
	parent := t.repo.Resolve(commit + "~")
	// Git may have thrown away a commit that the user took out by hand. The task then starts again from nothing.
	if parent != "" && t.repo.Tip(branch) == "" {
		if err := t.repo.Move(branch, "", commit); err != nil {
			return err
		}
	}
	state := own.AsTask
	state.Base, state.WasDone = cmp.Or(parent, t.run.Backlog.Base), parent != ""
	state.KnownTips = append(state.KnownTips, commit)
	state.ParkedWork, state.ParkedTree = commit, own.TreeAtEnd // So its reviews still count.
	state.RoundsBefore = own.Rounds()
	isNew := func(note inbox.Note) bool { return note.Item == t.number && !hasSeen(own, note) }
	if slices.ContainsFunc(t.run.Inbox().All(), isNew) {
		state.RevisionRound = own.Rounds() + 1
	}
	own.MoveWorkTo("refs/heads/" + branch)
	if err := own.Save(); err != nil {
		return err
	}
	return t.update(func() { t.item(t.number).LandedAs = "" })
}

// tip returns the commit that the task's work goes on: the branch's tip or, in a revision, the commit before its own.
func (t *task) tip() (string, error) {
	t.mu.Lock()
	replaced := t.item(t.number).Replaces
	t.mu.Unlock()
	if replaced == "" {
		return t.backlog.tip()
	}
	if parent := t.repo.Resolve(replaced + "~"); parent != "" {
		return parent, nil
	}
	return "", fmt.Errorf("the commit %.7s, which it is to replace, is gone", replaced)
}
