package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

const mostFilesShown = 20

func field(label, value string) string { return fmt.Sprintf("  %-9s %s\n", label, value) }

func short(line string) string { return text.Clip(text.Line(line), 100) }

// heading says what a run is made of, since any of it may have been picked for the user.
func heading(r *journal.Run) string {
	o := r.Options
	out := "run " + r.ID + "\n"
	if o.Planner != "" {
		out += field("planner", short(o.Planner))
	}
	return out + field("worker", short(o.Worker)) +
		field("reviewer", short(cmp.Or(strings.Join(o.Reviewers, ", "), none))) +
		field("verify", short(cmp.Or(o.Verify, "none, so nothing tests the change")))
}

// conclude prints where a run stands, and ends the command with exit.
func conclude(r *journal.Run, exit int, asJSON bool) error {
	if !asJSON {
		fmt.Print(report(r))
	} else if err := ui.JSON(r.Result()); err != nil && exit == 0 {
		return err
	}
	return ui.Exit(exit)
}

func report(r *journal.Run) string {
	result := r.Result()
	colour := map[journal.Status]ui.Colour{journal.Done: ui.Green, journal.Failed: ui.Red}[r.Status]
	progress := text.Count(result.Rounds, "round")
	if result.Step != "" {
		progress = fmt.Sprintf("round %d/%d, %s", result.Rounds, r.Options.MaxRounds, result.Step)
	}
	if r.Options.Command != nil {
		progress = short(strings.Join(r.Options.Command, " "))
	}
	state := cmp.Or(colour, ui.Yellow).On(os.Stdout, string(r.Status))
	out := fmt.Sprintf("%s: run %s, %s, %s\n", state, r.ID, progress, text.Length(r.Elapsed()))
	if r.Options.Command == nil {
		out += changes(r) + field("cost", cost(result))
	}
	label := "why"
	for line := range strings.Lines(r.Reason) {
		out += field(label, text.Line(strings.TrimSpace(line)))
		label = ""
	}
	if r.Hint != "" {
		out += field("try", text.Line(r.Hint))
	}
	return out
}

func changes(r *journal.Run) string {
	if len(r.Changes) == 0 && r.Undone > 0 {
		return field("changed", "nothing that has not been undone")
	}
	if len(r.Changes) == 0 {
		return field("changed", "nothing")
	}
	out := field("changed", text.Count(len(r.Changes), "file")+" (run_loop diff shows how)")
	for _, c := range r.Changes[:min(len(r.Changes), mostFilesShown)] {
		note := fmt.Sprintf("+%d -%d", c.Added, c.Removed)
		if c.Kind != "changed" {
			note = c.Kind
		}
		out += field("", short(c.Path)+"  "+note)
	}
	if more := len(r.Changes) - mostFilesShown; more > 0 {
		out += field("", fmt.Sprintf("and %d more", more))
	}
	return out
}

func cost(r journal.Result) string {
	switch {
	case r.Cost > 0:
		return fmt.Sprintf("$%.2f, %d tokens", r.Cost, r.Tokens)
	case r.Tokens > 0:
		return fmt.Sprintf("%d tokens; no price was reported", r.Tokens)
	}
	return "not reported"
}
