package loop

import (
	"slices"
	"strings"

	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/snapshot"
)

// evidence is what a round's verify and reviews say of the tree as it stands.
type evidence struct {
	isVerified bool
	reviewed   int // how many of the reviewers, from the first, have had their say
	isRejected bool
	// isStale means that the tree has moved since it was rejected, so there is no use in asking anyone else.
	isStale bool
}

// evidenceOf counts a pass only for the tree and the command that it saw. A failure stands until the run is resumed,
// so a tree that never keeps still costs rounds, and does not go round for ever.
func evidenceOf(r *journal.Run, round int, now snapshot.Tree) evidence {
	o := r.Options
	e := evidence{isVerified: o.Verify == ""}
	heard := make([]bool, len(o.Reviewers))
	var previous journal.Step
	reviewed := sameWork(r, now)
	for i, s := range r.Steps {
		if s.Round != round || !s.Finished || isWork(s) || s.Kind == journal.Setup {
			continue
		}
		isAsked := s.Kind != journal.Review || s.Reviewer < len(heard) && s.Agent == o.Reviewers[s.Reviewer]
		saw := s.Saw == now || s.Kind == journal.Review && s.Passed && slices.Contains(reviewed, s.Saw)
		holds := isAsked && saw && s.Verify == o.VerifyID()
		// Format version 1 does not say what a step saw.
		stands := holds || !s.Passed && (i >= r.Resumed || s.Saw == "")
		if stands && !s.Passed {
			e.isRejected, e.isStale = true, e.isStale || !holds || s.Kind == journal.Land
		}
		if holds && s.Kind == journal.Verify {
			e.isVerified = s.Passed && isSettled(s, previous)
		} else if holds && s.Kind == journal.Review {
			heard[s.Reviewer] = true
		}
		previous = s
	}
	e.reviewed = slices.Index(append(heard, false), false)
	return e
}

// sameWork lists the trees that hold the same work as now does, on an earlier tip. A review of one of those still
// counts: putting approved work on the tip without a conflict calls for a verify, and no more.
func sameWork(r *journal.Run, now snapshot.Tree) []snapshot.Tree {
	trees := []snapshot.Tree{now}
	for _, s := range slices.Backward(r.Steps) {
		switch {
		case isWork(s):
			return trees
		case s.Kind == journal.Land && s.Passed && slices.Contains(trees, s.After):
			trees = append(trees, s.From)
		case s.Kind == journal.Verify && len(r.Finished(journal.Land)) > 0 && slices.Contains(trees, s.After):
			trees = append(trees, s.Before) // it has generated its files anew
		}
	}
	return trees
}

// isSettled reports whether a verify has tested the tree that it left. One that formats or generates has not, so it
// runs again; if it changes the tree each time, the second pass has to do.
func isSettled(s, previous journal.Step) bool {
	isSecond := previous.Kind == journal.Verify && previous.Passed && previous.Saw == s.Before
	return s.Before == s.After || isSecond && previous.Verify == s.Verify
}

// hasBaseline reports whether this very command has been tried on the tree before any work.
func hasBaseline(r *journal.Run) bool {
	return slices.ContainsFunc(r.Finished(journal.Baseline), func(s journal.Step) bool {
		return s.Saw == "" || s.Verify == r.Options.VerifyID() && !wasNotFound(s)
	})
}

// missingVerify is the step that has just shown that the verify command does not exist, as it never has.
// One that has run before is missing by the worker's doing, and is the worker's to mend.
func missingVerify(r *journal.Run) (journal.Step, bool) {
	if len(r.Steps) <= r.Resumed {
		return journal.Step{}, false
	}
	last := r.Steps[len(r.Steps)-1]
	hasRun := func(s journal.Step) bool {
		return s.Finished && s.Kind.IsVerify() && (s.Saw == "" || s.Verify == last.Verify && !wasNotFound(s))
	}
	return last, last.Finished && last.Kind.IsVerify() && wasNotFound(last) && !slices.ContainsFunc(r.Steps, hasRun)
}

// wasNotFound wants the shell to name a word of the command itself. What a script of the project's lacks,
// such as a package that is not installed yet, may be the very task.
func wasNotFound(s journal.Step) bool {
	const notFound = 127
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) }
	return s.Exit == notFound && slices.ContainsFunc(strings.FieldsFunc(s.Verify, isSeparator), func(word string) bool {
		return strings.Contains(s.Output, ": "+word+": ")
	})
}
