package backlog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/backlog/tasklist"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// This file brings a backlog's items into line with a reading of its list. The first reading makes them. An item keeps
// its number whatever happens to the list, since commands, branches and commits name it by that.

const takenOutOfList = "it was taken out of the list"

// NewList returns what a backlog records of a list in the workspace at root.
func NewList(root string, list tasklist.List, isFormatChosen bool) *journal.List {
	l := &journal.List{Name: store.Name(list.Path), Format: list.Format, IsFormatChosen: isFormatChosen}
	if l.IsOnDisk = list.IsOnDisk; !l.IsOnDisk {
		return l
	}
	l.Name = store.Name(nameIn(root, list.Path))
	own := l.Name
	if file := list.Tasks[0].File; file != "" && workspace.IsDir(list.Path) {
		own = store.Name(nameIn(root, filepath.Dir(file)))
	}
	if filepath.IsLocal(string(own)) && own != "." {
		l.InRepository = own
	}
	return l
}

// nameIn names a file from the workspace's root, so that the name holds in every clone, or in full if it is outside.
func nameIn(root, path string) string {
	path = workspace.Resolve(path)
	if name, isInside := workspace.Relative(root, path); isInside {
		return filepath.ToSlash(name)
	}
	return path
}

// TakeReading makes a backlog's items follow a reading of its list. New tasks join, and an item that is not running,
// landed or dropped takes its task's words and state.
func TakeReading(b *journal.Backlog, root string, list tasklist.List, landed Landed) {
	b.Above = list.Context
	b.List.Papers, b.List.IsOneAtATime = list.Papers, list.OneAtATime
	numbers := numberTasks(b, list.Tasks)
	isListed := map[int]bool{}
	for i, task := range list.Tasks {
		item := &b.Items[numbers[i]-1]
		isListed[item.Item] = true
		item.Key, item.Place, item.IsUnlisted, item.After = task.Key, i+1, false, nil
		for _, place := range task.After {
			item.After = append(item.After, numbers[place-1])
		}
		if task.File != "" {
			item.File = store.Name(nameIn(root, task.File))
		}
		item.IsReworded = isSettled(*item) && !tasklist.SameWords(item.Text, task.Body)
		if isSettled(*item) {
			continue
		}
		item.Title, item.Text, item.Under = text.Clip(task.Title, longestTitle), task.Body, task.Context
		item.Digest = tasklist.Digest(string(b.List.Name), task)
		setOpen(item, cmp.Or(task.Skip, landed.whyDone(item.Digest, task)))
	}
	for i := range b.Items {
		if item := &b.Items[i]; item.Addition == "" && !isListed[item.Item] {
			item.IsUnlisted = true
			if !isSettled(*item) {
				item.After = nil
				setOpen(item, takenOutOfList)
			}
		}
	}
	skipBlockedItems(b)
}

// longestTitle bounds an item's title. Its text has the whole of it.
const longestTitle = 500

// numberTasks returns the number of each task's item. It adds an item for each task that is new.
func numberTasks(b *journal.Backlog, tasks []tasklist.Task) (numbers []int) {
	listed := slices.DeleteFunc(slices.Clone(b.Items), func(item journal.Item) bool { return item.Addition != "" })
	var known []tasklist.Known
	for _, item := range listed {
		known = append(known, tasklist.Known{
			Key: item.Key, Title: item.Title, Body: item.Text,
			HasBegun: isSettled(item) || item.Rounds > 0, IsGone: item.IsUnlisted,
		})
	}
	for _, match := range tasklist.Match(known, tasks) {
		if match == tasklist.NotKnown {
			numbers = append(numbers, b.AddItem().Item)
		} else {
			numbers = append(numbers, listed[match].Item)
		}
	}
	return numbers
}

// isSettled reports whether an edit of the list comes too late for an item.
func isSettled(item journal.Item) bool {
	return item.Status == journal.Running || item.Status == journal.Dropped || item.OnBranch() != ""
}

// setOpen closes an item for a reason or, with "", opens it. A parked item that stays open stays parked.
func setOpen(item *journal.Item, whyClosed string) {
	item.Ticked = whyClosed != ""
	switch {
	case item.Ticked:
		item.Status, item.Reason, item.Hint, item.Needs = journal.Skipped, whyClosed, "", nil
	case item.Status == journal.Skipped:
		item.Status, item.Reason, item.Hint = journal.Waiting, "", ""
	}
}

// whyDone names the commit that has a task already, or returns "".
func (l Landed) whyDone(digest string, task tasklist.Task) string {
	earlier, isLanded := l[digest]
	if !isLanded || earlier.wasTicked && task.OpenBoxes > 0 {
		return ""
	}
	return fmt.Sprintf("%s%.7s", journal.LandedBefore, earlier.commit)
}

// takeAdditions makes an item of each task that run_loop add has left, and reports whether any was new.
func takeAdditions(r *journal.Run) (changed bool) {
	b := r.Backlog
	for _, addition := range r.Additions().All() {
		isTaken := func(item journal.Item) bool { return item.Addition == addition.Name() }
		if slices.ContainsFunc(b.Items, isTaken) {
			continue
		}
		words, after := SplitAddition(addition.Text)
		after = slices.DeleteFunc(after, func(n int) bool { return n < 1 || n > len(b.Items) })
		item := AddTask(b, words)
		item.Addition, item.After = addition.Name(), after
		changed = true
	}
	return changed
}

// AddTask adds a task that is in no list. Its first line is its title.
func AddTask(b *journal.Backlog, task string) *journal.Item {
	title, _, _ := strings.Cut(task, "\n")
	item := b.AddItem()
	item.Text, item.Title = task, text.Clip(strings.TrimSpace(title), longestTitle)
	return item
}

// SplitAddition takes a clause such as "(after 3)" off the first line of a task that is added, and returns its numbers.
func SplitAddition(task string) (words string, after []int) {
	title, details, _ := strings.Cut(task, "\n")
	title, after = tasklist.CutAfter(strings.TrimSpace(title))
	return strings.TrimSpace(title + "\n" + details), after
}

// promptOf returns the task that an item's worker is given.
func promptOf(r *journal.Run, item journal.Item) string {
	b := r.Backlog
	if b.List == nil {
		return paragraphs(b.Above, item.Under, item.Text)
	}
	list := tasklist.List{Path: b.List.Path(r.Root), IsOnDisk: b.List.IsOnDisk, Context: b.Above, Papers: b.List.Papers}
	return list.Prompt(tasklist.Task{Body: item.Text, Context: item.Under})
}

// papersOf lists the files and folders that the prompts name, with the list itself.
func papersOf(r *journal.Run) []string {
	if list := r.Backlog.List; list != nil && list.IsOnDisk {
		return append([]string{list.Path(r.Root)}, list.Papers...)
	}
	return nil
}
