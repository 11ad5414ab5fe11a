package backlog

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/backlog/tasklist"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// This file ticks a task in the committed copy of its list. That is done at each landing, on the tip's own copy, so
// the ticks of two tasks never have to be merged.

const byteOrderMark = "\ufeff"

// tickList ticks an item's boxes in the landing checkout, stages that, and reports whether it has. It leaves a list
// that the user has edited, since the ticks would get in the way of their merge.
func (b *backlog) tickList(c checkout.Checkout, number int, tip string) (bool, error) {
	b.mu.Lock()
	list, item := b.run.Backlog.List, *b.item(number)
	b.mu.Unlock()
	if b.repo.List == "" || item.Digest == "" || item.IsUnlisted || item.IsReworded {
		return false, nil
	}
	name := string(cmp.Or(item.File, list.Name))
	path := filepath.Join(c.Dir, name)
	content, err := os.ReadFile(path)
	if err != nil || workspace.Resolve(path) != path || !utf8.Valid(content) {
		return false, nil //nolint:nilerr // A list that is not committed as UTF-8 is left as it is.
	}
	words, hadMark := strings.CutPrefix(string(content), byteOrderMark)
	ticked, hasBoxes := tasklist.Tick(words, list.Format, item.Key)
	if !hasBoxes || !b.repo.IsUnedited(name, tip) {
		return false, nil
	}
	if hadMark {
		ticked = byteOrderMark + ticked
	}
	if err := os.WriteFile(path, []byte(ticked), 0o600); err != nil { // The file exists, and keeps its mode.
		return false, err
	}
	if err := c.Stage([]string{name}); err != nil {
		return false, err
	}
	return true, c.Show(tip)
}

// hasRewordedList reports whether a task's worker has changed more than ticks in its checkout's copy of the list.
func (t *task) hasRewordedList() bool {
	if t.repo.List == "" {
		return false
	}
	const largest = 16 << 20
	name := t.fileInList()
	workers, _ := store.ReadFile(filepath.Join(t.checkout.Dir, name), largest)
	landed, _ := store.ReadFile(filepath.Join(t.landingCheckout().Dir, name), largest)
	return !tasklist.SameWords(store.Text(workers), store.Text(landed))
}

// fileInList names the file that has the task, from the repository's root.
func (t *task) fileInList() string { return string(cmp.Or(t.atStart.File, t.run.Backlog.List.Name)) }

// keepUsersEditOfList keeps a task's branch if the user has committed an edit of the list there. No task's commit
// holds such an edit, so that branch is its only place.
func (t *task) keepUsersEditOfList(own *journal.Run, work checkout.Work) {
	if t.repo.List == "" || own.AsTask.KeepsBranch {
		return
	}
	name := t.fileInList()
	if !tasklist.SameWords(t.repo.FileAt(work.Base, name), t.repo.FileAt(work.Commit, name)) {
		const warning = "the commit lacks your edit of the list, %s, so the branch %s stays"
		own.AsTask.KeepsBranch = true
		own.Warnings = append(own.Warnings, fmt.Sprintf(warning, name, taskBranch(t.run, t.number)))
	}
}
