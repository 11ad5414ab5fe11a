package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"loopguard/internal/backlog"
	"loopguard/internal/backlog/setup"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// mostPlainTasks bounds how many tasks that need no one are listed under one word, so that a report fits on a screen.
const mostPlainTasks = 25

// reportOrder puts what needs a person first.
var reportOrder = []string{"needs you", "failed", "to revise", "running", "skipped", "waiting", "landed", "dropped"}

// backlogReport returns the report of a backlog: what needs a person, then what has landed, and then what to do with
// the branch.
func backlogReport(r *journal.Run, result journal.Result) string {
	groups, notes := map[string][]journal.Task{}, backlog.UnseenNotes(r)
	landed, unchanged, open := 0, 0, 0
	for i, t := range result.Tasks {
		item, word := r.Backlog.Items[i], taskWord(t)
		if item.Ticked {
			continue
		}
		if item.IsToBeRevised {
			word = "to revise"
		}
		groups[word] = append(groups[word], withNote(withNextStep(r, t, item), notes[t.Item]))
		if t.Status != journal.Dropped {
			open++
		}
		if t.Status == journal.Done {
			landed++
		}
		if t.Status == journal.Done && t.NoChange != "" {
			unchanged++
		}
	}
	progress := fmt.Sprintf("%d of %s landed", landed, text.Count(open, "task"))
	if unchanged > 0 {
		progress += fmt.Sprintf(" (%d with no change)", unchanged)
	}
	word := outcome(result)
	out := fmt.Sprintf("%s: run %s, %s, %s\n",
		colourOf(word).On(os.Stdout, word), r.ID, progress, text.Length(r.Elapsed()))
	for _, request := range result.Requests {
		out += field("waiting", short(request.Command)+" (loopguard approve "+request.ID+")")
	}
	for _, word := range reportOrder {
		out += field(word, groupLines(groups[word])...)
	}
	out += field("not run", describeNotRun(r.Backlog)...)
	out += field("warning", result.Warnings...) + field("cost", describeCost(result)) + branchFields(r, result)
	out += field("why", result.Reason) + field("try", result.Hint)
	if result.Rounds > 0 {
		out += field("read", "run_loop report "+r.ID+" --html night.html")
	}
	return out
}

// withNextStep says what becomes of a task that has been taken off the branch.
func withNextStep(r *journal.Run, t journal.Task, item journal.Item) journal.Task {
	switch list := r.Backlog.List; {
	case t.Status == journal.Dropped && isStillListed(list, item):
		redo := "a new backlog would do it again, unless you take it out of " + string(list.Name)
		t.Reason = strings.TrimSpace(t.Reason + "\n" + redo)
	case t.Status == journal.Waiting && t.Branch != "" && r.Status != journal.Running:
		t.Hint = cmp.Or(t.Hint, fmt.Sprintf("run_loop --resume %s --item %d, before you merge", r.ID, t.Item))
	}
	return t
}

// withNote shows a note that is waiting for a task's next worker, in place of the advice to leave one.
func withNote(t journal.Task, note string) journal.Task {
	if note == "" || t.Status == journal.Running {
		return t
	}
	t.Reason = strings.TrimSpace(t.Reason + "\nyour note: " + text.Clip(oneLine(note), 200))
	if _, resume, found := strings.Cut(t.Hint, ", then "); found && strings.HasPrefix(t.Hint, journal.TellMoreHint) {
		t.Hint = resume
	}
	return t
}

func isStillListed(list *journal.List, item journal.Item) bool {
	return list != nil && list.IsOnDisk && item.Addition == "" && !item.IsUnlisted
}

// branchFields says where the landed work is, and what is left to do with it.
func branchFields(r *journal.Run, result journal.Result) string {
	b := r.Backlog
	changed := tree.Paths(r.Changes)
	reinstall := field("then", setup.ReinstallAdvice(changed))
	if i := slices.IndexFunc(changed, setup.ListsDependencies); i >= 0 && reinstall == "" {
		reinstall = field("note", "it changes the dependencies in "+text.Line(changed[i]))
	}
	switch {
	case !slices.ContainsFunc(b.Items, func(item journal.Item) bool { return item.OnBranch() != "" }):
		return ""
	case result.Merged:
		return field("branch", b.Branch+" has been merged") + reinstall
	case b.IsDeleted:
		return field("branch", fmt.Sprintf("%s was deleted; git branch %[1]s %.12s brings it back", b.Branch, b.Tip))
	}
	return field("branch", b.Branch) +
		field("look", fmt.Sprintf("git log -p %.7s..%s", b.Base, b.Branch)) +
		field("merge", "git merge "+b.Branch) +
		reinstall
}

// describeNotRun names the tasks that were left out for a reason that a look at the list would not show.
func describeNotRun(b *journal.Backlog) (lines []string) {
	var landed, removed []string
	for _, item := range b.Items {
		commit, isLanded := strings.CutPrefix(item.Reason, journal.LandedBefore)
		switch {
		case item.Ticked && isLanded:
			landed = append(landed, fmt.Sprintf("%d (%s)", item.Item, commit))
		case item.Ticked && item.IsUnlisted:
			removed = append(removed, fmt.Sprintf("%d (%s)", item.Item, text.Clip(item.Title, 30)))
		}
	}
	if len(landed) > 0 {
		lines = append(lines, "landed by an earlier backlog: "+text.Few(landed, 5))
	}
	if len(removed) > 0 {
		lines = append(lines, "taken out of the list: "+text.Few(removed, 5))
	}
	return lines
}

// taskWord returns the word for a task's status that a person is shown.
func taskWord(t journal.Task) string {
	switch {
	case t.Status == journal.Done:
		return "landed"
	case t.Needs != nil:
		return "needs you"
	}
	return string(t.Status)
}

// groupLines returns the lines of some tasks. Of a long group, it leaves out the later tasks that need no one.
func groupLines(tasks []journal.Task) (lines []string) {
	hidden := 0
	for i, t := range tasks {
		isPlain := t.Hint == "" && t.LeftOpen == "" && t.Status != journal.Running && len(proofLines(t)) == 0
		if i >= mostPlainTasks && isPlain {
			hidden++
			continue
		}
		lines = append(lines, taskLines(t)...)
	}
	if hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", hidden))
	}
	return lines
}
