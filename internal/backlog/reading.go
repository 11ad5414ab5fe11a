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

// TakeReading makes a backlog's items follow a reading of its list. New tasks join, and tasks that have not begun are
// opened and closed as the list says. One that has begun is never closed, since a tick must not hide a failure.
func TakeReading(b *journal.Backlog, root string, list tasklist.List, landed Landed) {
	b.Above = list.Context
	b.List.Papers, b.List.IsOneAtATime = list.Papers, list.OneAtATime
	numbers := numberTasks(b, list.Tasks)
	whyClosed := map[int]string{}
	for i := range b.Items {
		if item := &b.Items[i]; item.Addition == "" {
			item.IsUnlisted, item.After, whyClosed[item.Item] = true, nil, takenOutOfList
		}
	}
	for i, task := range list.Tasks {
		item := &b.Items[numbers[i]-1]
		item.Key, item.Section, item.Place, item.IsUnlisted = task.Key, task.Section, i+1, false
		for _, place := range task.After {
			item.After = append(item.After, numbers[place-1])
		}
		if task.File != "" {
			item.File = store.Name(nameIn(root, task.File))
		}
		takeWords(item, task, b.List)
		whyClosed[item.Item] = cmp.Or(task.Skip, landed.whyDone(string(b.List.Name), task))
	}
	for i := range b.Items {
		if item := &b.Items[i]; hasBegun(*item) {
			setOpen(item, "")
		} else {
			setOpen(item, whyClosed[item.Item])
		}
	}
	skipBlockedItems(b)
}

// takeWords gives an item its task's words, unless they come too late. They are in time for a task that is parked.
func takeWords(item *journal.Item, task tasklist.Task, list *journal.List) {
	item.IsReworded = isSettled(*item) && !tasklist.SameWords(item.Text, task.Body)
	if !isSettled(*item) {
		item.Title, item.Text, item.Under = text.Clip(task.Title, longestTitle), task.Body, task.Context
		item.Digest = strings.Join(tasklist.Digests(string(list.Name), task), " ")
	}
}

// longestTitle bounds an item's title. Its text has the whole of it.
const longestTitle = 500

// numberTasks returns the number of each task's item. It adds an item for each task that is new.
func numberTasks(b *journal.Backlog, tasks []tasklist.Task) (numbers []int) {
	listed := slices.DeleteFunc(slices.Clone(b.Items), func(item journal.Item) bool { return item.Addition != "" })
	var known []tasklist.Known
	for _, item := range listed {
		known = append(known, tasklist.Known{
			Key: item.Key, Title: item.Title, Body: item.Text, Section: item.Section,
			HasBegun: hasBegun(item), IsGone: item.IsUnlisted,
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

func hasBegun(item journal.Item) bool { return isSettled(item) || item.Rounds > 0 }

// setOpen closes an item for a reason or, with "", opens it. An open item that was skipped waits again, since what it
// waits for may have changed.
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
func (l Landed) whyDone(list string, task tasklist.Task) string {
	for _, digest := range tasklist.Digests(list, task) {
		earlier, isLanded := l[digest]
		isOpenedAgain := earlier.wasTicked && task.OpenBoxes > 0
		if isLanded && !isOpenedAgain {
			return fmt.Sprintf("%s%.7s", journal.LandedBefore, earlier.commit)
		}
	}
	return ""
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

// listFile returns the path of the user's copy of the list, or "" if it has no file.
func listFile(r *journal.Run) string {
	if list := r.Backlog.List; list != nil && list.IsOnDisk {
		return list.Path(r.Root)
	}
	return ""
}

// papersOf lists the files and folders that the prompts name, with the list itself.
func papersOf(r *journal.Run) []string {
	if file := listFile(r); file != "" {
		return append([]string{file}, r.Backlog.List.Papers...)
	}
	return nil
}
