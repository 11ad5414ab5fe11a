package loop

import (
	"cmp"
	"fmt"
	"strings"

	"loopguard/internal/loop/journal"
)

// recapRounds is a short account of the last few rounds, so that a fresh worker does not try the same again.
func recapRounds(r *journal.Run, round int) string {
	const most = 6
	var lines []string
	for n := max(1, round-most); n < round; n++ {
		line := fmt.Sprintf("Round %d", n)
		for _, kind := range []journal.Kind{journal.Work, journal.Verify, journal.Review} {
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

// earlierAttempts tells a worker what became of this round's attempts before its own.
func earlierAttempts(r *journal.Run, round int) (told string) {
	for _, s := range r.Steps {
		switch {
		case s.Round != round || s.Needs == nil:
		case s.Needs.Kind == journal.Question:
			told = "You stopped with this question. The user's answer, if there is one, is the last of the notes.\n\n" +
				lastPart(s.Needs.Text, maxWords)
		case s.Needs.Kind == journal.Approval:
			told = "It stopped because " + lastPart(s.Needs.Text, maxWords) + ". A person has been asked since. " +
				"Run exactly that command again: if it is still denied, do without it."
		}
	}
	if r.ChangedIn(round) {
		told = "It was interrupted once. What it had changed is still there.\n\n" + told
	}
	return told
}
