package loop

import (
	"cmp"
	"fmt"
	"strings"

	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/prompts"
)

// recapRounds is a short account of the last few rounds, so that a fresh worker does not try the same again.
func recapRounds(r *journal.Run, round int) string {
	const most = 6
	var lines []string
	for n := max(1, round-most); n < round; n++ {
		line := fmt.Sprintf("Round %d", n)
		for _, kind := range []journal.Kind{journal.Work, journal.Verify, journal.Recheck, journal.Review} {
			for _, s := range r.InRound(kind, n) {
				line += recapStep(s)
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n\n")
}

// recapStep is the part of a round's account that tells of one step.
func recapStep(s journal.Step) string {
	words := lastPart(strings.Join(strings.Fields(s.Output), " "), maxWords/4)
	switch {
	case s.Kind == journal.Work && words != "":
		return fmt.Sprintf(" changed %s. Its worker said: %q.", cmp.Or(s.Files, changedOrNot(s)), words)
	case s.Kind == journal.Work:
		return " changed " + cmp.Or(s.Files, changedOrNot(s)) + "."
	case s.Passed:
		return ""
	case s.Kind == journal.Verify:
		return " The verification then failed."
	case s.Kind == journal.Recheck:
		return " The verification passed only with the checks that were changed."
	}
	return " A reviewer did not approve."
}

// changedOrNot stands in for the names of the changed files, where a step has none on record.
func changedOrNot(s journal.Step) string {
	if s.Before == s.After {
		return "nothing"
	}
	return "files"
}

// addEarlierAttempts tells a worker what became of this round's attempts before its own.
func addEarlierAttempts(p *prompts.Worker, r *journal.Run) {
	p.WasInterrupted = r.ChangedIn(p.Round)
	for _, s := range r.Steps {
		switch {
		case s.Round != p.Round || s.Needs == nil:
		case s.Needs.Kind == journal.Question:
			p.Question, p.Approval = bothEnds(s.Needs.Text, maxWords), ""
		case s.Needs.Kind == journal.Approval:
			p.Question, p.Approval = "", lastPart(s.Needs.Text, maxWords)
		}
	}
}
