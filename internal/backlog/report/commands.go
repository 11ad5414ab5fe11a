package report

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
)

// Command is a shell line that a person may copy. No agent's text is ever a part of one.
type Command struct{ Label, Line string }

// taskCommands lists what a person can do about a task as it stands, the likeliest first.
func taskCommands(r *journal.Run, s source) []Command {
	command := func(label, verb string) Command { return Command{label, runCommand(verb, r, s.Item)} }
	say := func(label string) Command { return Command{label, runCommand("say", r, s.Item) + ` "..."`} }
	resume := func(label string) Command {
		return Command{label, runCommand("--resume", r, s.Item) + higherLimits(s.Hint)}
	}
	giveUp := command("Drop", "drop")
	if r.Backlog == nil {
		giveUp = command("Undo", "undo")
	}
	switch state := s.state(); {
	case state == Landed && r.Backlog.IsMerged, state == Undone:
		return nil
	case state == Landed, state == Done:
		return []Command{say("Revise"), resume("then run"), giveUp}
	case state == Dropped:
		return []Command{resume("Bring back")}
	case state == Running:
		return []Command{say("Tell it"), command("Stop", "stop")}
	case state == Waiting, state == Skipped:
		return []Command{say("Tell it"), giveUp}
	case s.Needs.CanBeAccepted():
		return []Command{command("Accept", "accept"), say("Revise"), resume("then run"), giveUp}
	case s.Needs != nil && s.Needs.Kind == journal.Question:
		return []Command{say("Answer"), resume("then run"), giveUp}
	case s.Needs != nil && s.Needs.Kind == journal.Approval:
		return []Command{approvalCommands(s.Needs.Request)[0], resume("then run"), giveUp}
	case s.Needs != nil:
		return []Command{resume("Go on"), giveUp}
	}
	return []Command{say("Tell it"), resume("Go on"), giveUp}
}

// runCommand returns a run_loop command for a run or, unless item is 0, for one of its tasks.
func runCommand(verb string, r *journal.Run, item int) string {
	line := "run_loop " + verb + " " + shellWord(r.ID)
	if item != 0 {
		line += fmt.Sprintf(" --item %d", item)
	}
	return line
}

var limitFlag = lazy.Regexp(` --(?:max-rounds|max-time|max-cost|timeout) [0-9][0-9hms.]*\b`)

// higherLimits returns the flags with which a hint raises a limit. A resume without them would stop again at once.
func higherLimits(hint string) string { return strings.Join(limitFlag().FindAllString(hint, -1), "") }

func approvalCommands(request string) []Command {
	return []Command{
		{"Approve", "loopguard approve " + shellWord(request)},
		{"Deny", "loopguard deny " + shellWord(request)},
	}
}

// shippingCommands lists the ways to take what a backlog has landed.
func shippingCommands(r *journal.Run) []Command {
	branch := shellWord(r.Backlog.Branch)
	return []Command{
		{"Merge", "git merge " + branch},
		{"Or push", "git push -u origin " + branch},
		{"then open", runCommand("report", r, 0) + " | gh pr create --head " + branch + " --fill --body-file -"},
	}
}

// shellWord quotes a name from a record, which anyone may have edited.
func shellWord(name string) string {
	word, _ := syntax.Quote(name, syntax.LangBash) // It fails only for a NUL, and then the word is left out.
	return word
}
