package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// This file writes the lines of one task in a backlog's report.

// taskLines returns a task's lines in the backlog's report.
func taskLines(t journal.Task) []string {
	first := fmt.Sprintf("%d. %s", t.Item, short(t.Title))
	var more []string
	switch {
	case t.Commit != "":
		first = withAccount(fmt.Sprintf("%s (%.7s)", first, t.Commit), t)
		if t.LeftOpen != "" {
			more = append(more, "left open: "+text.Clip(oneLine(t.LeftOpen), 300))
		}
		more = append(more, proofLines(t)...)
		if t.Reason != "" {
			more = append(more, t.Reason)
		}
	case t.Status == journal.Running:
		more = []string{short(activity(t))}
	default:
		more = strings.Split(t.Reason, "\n")
		if t.Status == journal.Failed && t.Needs == nil {
			more = append(more, workersWords(t)...)
		}
		if t.Branch != "" {
			more = append(more, "its work is on "+t.Branch)
		}
	}
	if t.Hint != "" {
		more = append(more, "try: "+t.Hint)
	}
	lines := []string{first}
	for _, line := range more {
		lines = append(lines, "   "+strings.TrimSpace(line))
	}
	return lines
}

// workersWords quotes the start of what a task's worker has said, of the task and of a conflict.
func workersWords(t journal.Task) (lines []string) {
	const longest = 200
	if t.Account != "" {
		lines = append(lines, "the worker said: "+text.Clip(oneLine(t.Account), longest))
	}
	if t.OnConflict != "" {
		lines = append(lines, "of the conflict, it said: "+text.Clip(oneLine(t.OnConflict), longest))
	}
	return lines
}

// withAccount adds as much of a task's account to its line as the terminal has room for.
func withAccount(line string, t journal.Task) string {
	const indent, leastRoom, pipedWidth = 14, 40, 240
	account := oneLine(strings.Replace(t.Account, cmp.Or(t.LeftOpen, "\x00"), "", 1))
	if account == "" || t.NoChange != "" {
		return line
	}
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width = pipedWidth
	}
	if room := width - indent - len([]rune(line)); room >= leastRoom {
		return line + ": " + text.Clip(account, room)
	}
	return line + "\n   " + text.Clip(account, max(leastRoom, width-indent-2))
}

// proofLines says of a task that has landed who vouched for its changed checks, or why it changed nothing.
func proofLines(t journal.Task) (lines []string) {
	if t.Checks != nil && !t.Checks.FirstPass {
		lines = t.Checks.Lines()
	}
	if len(t.Conflicts) > 0 {
		lines = append(lines, "its worker resolved a conflict in "+text.Line(text.Few(t.Conflicts, 5)))
	}
	if t.NoChange != "" {
		lines = append(lines, "no change: "+short(t.NoChange))
	}
	return lines
}

// activity says what a running task is doing.
func activity(t journal.Task) string {
	doing := string(t.Step)
	if t.Rounds > 0 {
		doing = fmt.Sprintf("round %d %s", t.Rounds, t.Step)
	}
	if t.LastAction != nil && !namesStep(t.LastAction.Text, t.Step) {
		doing += ": " + strings.Join(strings.Fields(t.LastAction.Text), " ")
	}
	return doing
}

// namesStep reports whether an action only says that a step has started or finished.
func namesStep(action string, step journal.Kind) bool {
	first, _, _ := strings.Cut(action, " ")
	return first == "round" || strings.TrimSuffix(first, ":") == string(step)
}
