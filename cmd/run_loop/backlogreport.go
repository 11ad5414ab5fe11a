package main

import (
	"fmt"
	"os"
	"strings"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// backlogReport returns the report of a backlog: what landed, what needs a person, and what to do with the branch.
func backlogReport(r *journal.Run, result journal.Result) string {
	groups := map[string][]string{}
	landed, open := 0, 0
	for i, t := range result.Tasks {
		word := taskWord(t)
		if !r.Backlog.Items[i].Ticked {
			groups[word] = append(groups[word], taskLines(t)...)
			open++
		}
		if t.Status == journal.Done {
			landed++
		}
	}
	word := outcome(result)
	out := fmt.Sprintf("%s: run %s, %d of %s landed, %s\n",
		colourOf(word).On(os.Stdout, word), r.ID, landed, text.Count(open, "task"), text.Length(r.Elapsed()))
	for _, word := range []string{"landed", "running", "needs you", "failed", "skipped", "waiting"} {
		out += field(word, groups[word]...)
	}
	for _, request := range result.Requests {
		out += field("waiting", short(request.Command)+" (loopguard approve "+request.ID+")")
	}
	out += field("warning", result.Warnings...) + field("cost", describeCost(result))
	if landed > 0 {
		out += field("branch", result.Branch) +
			field("look", fmt.Sprintf("git log -p %.7s..%s", r.Backlog.Base, result.Branch)) +
			field("merge", "git merge "+result.Branch)
	}
	return out + field("why", result.Reason) + field("try", result.Hint)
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

// taskLines returns a task's lines in the backlog's report.
func taskLines(t journal.Task) []string {
	first := fmt.Sprintf("%d. %s", t.Item, short(t.Title))
	switch {
	case t.Commit != "":
		return append([]string{fmt.Sprintf("%s (%.7s)", first, t.Commit)}, proofLines(t)...)
	case t.Status == journal.Running:
		return []string{first, "   " + short(activity(t))}
	}
	lines := []string{first}
	for line := range strings.Lines(t.Reason) {
		lines = append(lines, "   "+strings.TrimSpace(line))
	}
	if t.Branch != "" {
		lines = append(lines, "   its work is on "+t.Branch)
	}
	if t.Hint != "" {
		lines = append(lines, "   try: "+t.Hint)
	}
	return lines
}

// proofLines says of a task that has landed who vouched for its changed checks, or why it changed nothing.
func proofLines(t journal.Task) (lines []string) {
	if t.Checks != nil && !t.Checks.FirstPass {
		for _, line := range t.Checks.Lines() {
			lines = append(lines, "   "+line)
		}
	}
	if t.NoChange != "" {
		lines = append(lines, "   no change: "+short(t.NoChange))
	}
	return lines
}

// activity says what a running task is doing.
func activity(t journal.Task) string {
	doing := string(t.Step)
	if t.Rounds > 0 {
		doing = fmt.Sprintf("round %d %s", t.Rounds, t.Step)
	}
	if t.LastAction != nil && !strings.HasPrefix(t.LastAction.Text, "round ") {
		doing += ": " + strings.Join(strings.Fields(t.LastAction.Text), " ")
	}
	return doing
}
