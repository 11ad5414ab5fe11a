package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

const (
	mostFilesShown = 20
	mostLinesShown = 8
)

// field returns a labelled part of a report, or "" if its lines are blank. Agents wrote much of the text, so it is
// escaped.
func field(label string, lines ...string) (out string) {
	for line := range strings.Lines(strings.Join(lines, "\n")) {
		if strings.TrimSpace(line) != "" {
			out += fmt.Sprintf("  %-9s %s\n", label, text.Line(strings.TrimRight(line, " \t\r\n")))
			label = ""
		}
	}
	return out
}

// short escapes a text, and cuts it to fit one line of a report.
func short(line string) string { return text.Clip(text.Line(line), 100) }

// heading says what a run is made of, since any of it may have been picked for the user.
func heading(r *journal.Run) string {
	o := r.Options
	tasks := ""
	if b := r.Backlog; b != nil {
		tasks = field("tasks", fmt.Sprintf("%s, %d at a time, landing on %s", short(o.Task), b.Width(), b.Branch))
		if b.List != nil {
			tasks += field("format", b.List.Format)
		}
	}
	return "run " + r.ID + "\n" + tasks + field("setup", setUpLines(r)...) +
		field("planner", short(o.Planner)) +
		field("worker", short(o.Worker)) +
		field("may run", describeAccess(r.Access)...) +
		field("reviewer", short(cmp.Or(strings.Join(o.Reviewers, ", "), none))) +
		field("verify", short(cmp.Or(o.Verify, noVerify))) +
		field("protect", short(strings.Join(o.Protect, ", ")))
}

// describeAccess says what the worker may run, and whether the hook guards it.
func describeAccess(a *journal.Access) []string {
	if a == nil {
		return nil
	}
	what := "no command"
	if a.Shell {
		what = "any command"
	} else if len(a.Commands) > 0 {
		what = "only " + short(strings.Join(a.Commands, ", "))
	}
	switch {
	case !a.Guarded:
		return []string{what + "; not guarded", a.Why}
	case a.Shell && a.Why == "":
		return []string{what + "; guarded by loopguard (--allow narrows it)"}
	}
	return []string{what + "; guarded by loopguard", cmp.Or(a.Why, "--allow all gives it the shell")}
}

func showStatus(id string, item int, asJSON bool) error {
	r, err := findWithItem(id, item)
	if err != nil {
		return err
	}
	return reportItem(r, item, 0, asJSON)
}

// reportRun prints where a run stands, and ends the command with exit.
func reportRun(r *journal.Run, exit int, asJSON bool) error {
	refreshRequests(r)
	switch result := r.Result(); {
	case asJSON:
		// A failure to print must not replace an exit code that says why the run is not done.
		if err := ui.JSON(result); err != nil && exit == 0 {
			return err
		}
	case r.Backlog != nil:
		fmt.Print(backlogReport(r, result))
	default:
		fmt.Print(runReport(r, result))
	}
	return ui.Exit(exit)
}

// outcome returns the word for a run's status that a person is shown.
func outcome(r journal.Result) string {
	switch {
	case r.Undone && r.Status != journal.Running:
		return "undone"
	case r.Needs != nil && r.Status == journal.Failed:
		return "needs you"
	}
	return string(r.Status)
}

func colourOf(outcome string) ui.Colour {
	return cmp.Or(map[string]ui.Colour{"done": ui.Green, "landed": ui.Green, "failed": ui.Red}[outcome], ui.Yellow)
}

// runReport returns the report of a run that is no backlog.
func runReport(r *journal.Run, result journal.Result) string {
	out := headline(r, result) + field("task", short(result.Title))
	out += field("branch", strings.TrimSpace(fmt.Sprintf("%s %.7s", result.Branch, result.Commit)))
	if action := result.LastAction; action != nil {
		age := text.Length(time.Since(action.Time).Truncate(time.Second))
		out += field("last", short(action.Text)+" ("+age+" ago)")
	}
	if r.Options.Command == nil {
		out += field("changed", describeChanges(r)...) + field("cost", describeCost(result))
	}
	out += field("checks", result.Checks.Lines()...) + field("no change", result.NoChange)
	if result.Needs == nil || result.Needs.Kind != journal.Question { // a question is shown under "why"
		out += field("worker", excerpt(result.LastWords)...)
	}
	for _, remark := range result.Remarks {
		out += field("review", describeReview(remark)...)
	}
	if result.Refused > 0 {
		out += field("refused", append([]string{text.Count(result.Refused, "call")}, result.RefusedCalls...)...)
	}
	for _, request := range result.Requests {
		out += field("waiting", short(request.Command)+" (loopguard approve "+request.ID+")")
	}
	return out + field("warning", result.Warnings...) + field("why", result.Reason) + field("try", result.Hint)
}

// noVerify stands where a verify command would be shown.
const noVerify = "none, so nothing tests the change; --verify COMMAND names your tests"

// headline returns a report's first line: the outcome, the run, and how far it has come.
func headline(r *journal.Run, result journal.Result) string {
	progress := text.Count(result.Rounds, "round")
	if result.Step != "" {
		progress = r.RoundName(result.Rounds) + ", " + string(result.Step)
	}
	if r.Options.Command != nil {
		progress = short(strings.Join(r.Options.Command, " "))
	}
	word := outcome(result)
	word = colourOf(word).On(os.Stdout, word)
	return fmt.Sprintf("%s: run %s, %s, %s\n", word, r.Ref(), progress, text.Length(r.Elapsed()))
}

// describeChanges lists the files that a run has changed.
func describeChanges(r *journal.Run) []string {
	switch {
	case r.Status == journal.Running && r.OpenStep() != nil:
		return []string{r.AddIDToHint("run_loop diff shows the work so far")}
	case len(r.Changes) == 0 && r.StepsAtLastUndo > 0:
		return []string{"nothing that has not been undone"}
	case len(r.Changes) == 0:
		return []string{"nothing"}
	}
	lines := []string{text.Count(len(r.Changes), "file") + r.AddIDToHint(" (run_loop diff shows how)")}
	for _, c := range r.Changes[:min(len(r.Changes), mostFilesShown)] {
		lines = append(lines, short(c.Path)+"  "+describeChange(c))
	}
	if more := len(r.Changes) - mostFilesShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

// describeChange counts the lines of an edit. Of any other change it gives the kind, and why no diff shows it.
func describeChange(c tree.Change) string {
	switch {
	case c.Ignored:
		return string(c.Kind) + ", ignored by git"
	case c.Withheld:
		return string(c.Kind) + ", not shown: its content came from where git does not look"
	case c.Kind != tree.Changed || c.TooLarge || c.Added+c.Removed == 0:
		return string(c.Kind)
	}
	return fmt.Sprintf("+%d -%d", c.Added, c.Removed)
}

// describeCost says what a run has cost, and names the agents whose cost is missing from that.
func describeCost(r journal.Result) string {
	missing := short(strings.Join(r.CostMissing, ", "))
	switch {
	case r.Cost > 0 && missing != "":
		return fmt.Sprintf("$%.2f, %d tokens; without some or all of the cost of %s", r.Cost, r.Tokens, missing)
	case r.Cost > 0:
		return fmt.Sprintf("$%.2f, %d tokens", r.Cost, r.Tokens)
	case r.Tokens > 0:
		return fmt.Sprintf("%d tokens; no price was reported", r.Tokens)
	}
	return "not reported"
}

// describeReview returns a reviewer's verdict, and the end of its review.
func describeReview(r journal.Remark) []string {
	verdict := "does not approve"
	if r.Approved {
		verdict = "approves"
	}
	return append([]string{text.Clip(text.Line(r.Reviewer), 40) + " " + verdict}, excerpt(r.Text)...)
}

// excerpt returns the last lines of what an agent said, without a verdict, which is reported anyway.
func excerpt(said string) (lines []string) {
	for line := range strings.Lines(said) {
		line = strings.TrimRight(line, " \t\r\n")
		if line != "" && !strings.HasPrefix(line, "VERDICT:") {
			lines = append(lines, text.Clip(line, 400))
		}
	}
	if len(lines) > mostLinesShown {
		lines = append([]string{"…"}, lines[len(lines)-mostLinesShown:]...)
	}
	return lines
}
