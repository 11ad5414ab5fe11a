package report

import (
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// This file says how a task was proven. It goes by the steps that run_loop saw, and never by an agent's word.

// Tone says whether a Fact speaks for the work.
type Tone string

// The tones, which the page uses as class names.
const (
	Good    Tone = "good"
	Bad     Tone = "bad"
	Neutral Tone = "neutral"
)

// Fact is one sentence of evidence.
type Fact struct {
	Tone Tone
	Text string
	// Output is the end of what a command printed as it failed.
	Output string
}

// Checks is the tests, and the files that decide what verify runs, that a task has changed.
type Checks struct {
	Files []string
	// AreNeeded means that verify fails without the change.
	AreNeeded bool
	Facts     []Fact
}

// Review is a reviewer's latest review.
type Review struct {
	Reviewer string
	Verdict  string
	Tone     Tone
	Text     string
}

func (g *gatherer) evidence(own *journal.Run, state State) (facts []Fact) {
	if own.Options.Verify == "" {
		facts = append(facts, Fact{Tone: Bad, Text: "There was no verify command, so nothing tested the change."})
	} else {
		facts = g.verifyFacts(own)
	}
	landing, hasTried := own.Last(journal.Landing)
	switch {
	case state == Landed && own.Options.Verify != "":
		facts = append(facts, Fact{Tone: Good, Text: "Its commit passed verify in a fresh checkout when it landed."})
	case state != Landed && hasTried && !landing.Passed && isOfLatestWork(own, landing):
		facts = append(facts, Fact{Bad, "It did not land: " + g.line(landing.Error), g.tail(landing.Output)})
	}
	if len(own.Options.Reviewers) == 0 {
		facts = append(facts, Fact{Tone: Neutral, Text: "It had no reviewer."})
	}
	return facts
}

func (g *gatherer) verifyFacts(own *journal.Run) (facts []Fact) {
	if baseline, ok := own.Last(journal.Baseline); ok && !baseline.Passed {
		facts = append(facts, Fact{Tone: Neutral, Text: "Verify failed before the work began."})
	}
	verify, ok := own.Last(journal.Verify)
	if !ok {
		return append(facts, Fact{Tone: Neutral, Text: "The work has not been verified."})
	}
	// A resume may have changed the command since, so the step's own is named.
	command := own.Options.Verify
	if verify.Verify != "" {
		command = strings.ReplaceAll(verify.Verify, "\n", " && ")
	}
	command = codeSpan(g.name(command))
	fact := Fact{Tone: Good, Text: fmt.Sprintf("%s passed in round %d.", command, verify.Round)}
	if !verify.Passed {
		fact = Fact{Bad, fmt.Sprintf("%s failed in round %d.", command, verify.Round), g.tail(verify.Output)}
	}
	if !isOfLatestWork(own, verify) {
		fact.Tone, fact.Text = Neutral, fact.Text+" The work since then has not been verified."
	}
	return append(facts, fact)
}

// isOfLatestWork reports whether no worker has changed anything since a step.
func isOfLatestWork(own *journal.Run, step journal.Step) bool {
	return !slices.ContainsFunc(own.Steps, func(s journal.Step) bool {
		return s.Kind == journal.Work && s.Round > step.Round && s.After != s.Before
	})
}

// tail returns the last lines of a command's output, which usually say why it failed.
func (g *gatherer) tail(output string) string {
	const mostLines, longestLine = 15, 300
	lines := strings.Split(g.prose(output), "\n")
	lines = lines[max(0, len(lines)-mostLines):]
	for i, line := range lines {
		lines[i] = text.Clip(line, longestLine)
	}
	return strings.Join(lines, "\n")
}

// untriedChecks names the checks that were edited or removed, for work that was never verified without that change.
func untriedChecks(files []File) *Checks {
	var names []string
	for _, f := range files {
		if f.IsCheck() && f.Kind != tree.Added {
			names = append(names, f.Path)
		}
	}
	if names == nil {
		return nil
	}
	return &Checks{Files: names}
}

func (g *gatherer) checks(changed *journal.ChangedChecks, files []File) *Checks {
	if changed == nil {
		return untriedChecks(files)
	}
	c := &Checks{Files: g.lines(changed.Files), AreNeeded: !changed.FirstPass}
	add := func(tone Tone, sentence string) { c.Facts = append(c.Facts, Fact{Tone: tone, Text: sentence}) }
	if changed.FirstPass {
		add(Good, "Verify also passes with the checks as they were before.")
		return c
	}
	add(Bad, "Verify fails with the checks as they were before.")
	for _, j := range changed.Justified {
		reviewer := codeSpan(g.name(j.Reviewer))
		add(Neutral, fmt.Sprintf("The reviewer %s justified the change: %s", reviewer, g.line(j.Reason)))
	}
	if changed.AcceptedBy != "" {
		add(Neutral, "The user accepted the change, with "+codeSpan(g.name(changed.AcceptedBy))+".")
	}
	return c
}

// verdictLines matches the lines of a review that are meant for run_loop. The report says the same in its own words.
var verdictLines = lazy.Regexp("(?m)^[ \\t#*_`]*VERDICT[*_]*:[ \\t*_`]*(?:APPROVE|REVISE)[ \\t*_`.]*$")

func (g *gatherer) reviews(own *journal.Run) (reviews []Review) {
	for i, reviewer := range own.Options.Reviewers {
		step, ok := own.LastReview(i)
		if !ok {
			continue
		}
		if step.Agent != "" { // A resume may have changed the reviewers.
			reviewer = step.Agent
		}
		review := Review{Reviewer: g.name(reviewer), Tone: Bad}
		review.Verdict = fmt.Sprintf("%s in round %d", verdict(step), step.Round)
		review.Text = strings.TrimSpace(verdictLines().ReplaceAllString(g.prose(step.Output), ""))
		switch {
		case !isOfLatestWork(own, step):
			review.Tone, review.Verdict = Neutral, review.Verdict+", and has not seen the work since"
		case step.Passed:
			review.Tone = Good
		}
		reviews = append(reviews, review)
	}
	return reviews
}

func verdict(review journal.Step) string {
	switch {
	case review.Passed:
		return "approved"
	case review.GaveVerdict:
		return "asked for changes"
	}
	return "gave no verdict"
}
