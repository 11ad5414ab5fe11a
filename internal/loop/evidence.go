package loop

import (
	"slices"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
)

// evidence is what a round's verify and reviews say of the tree as it stands.
type evidence struct {
	isVerified bool
	// nextReviewer is the index of the first reviewer who has not judged this tree.
	nextReviewer int
	// isRejected means that a verify, a review or a landing has failed in this round.
	isRejected bool
	// isStale means that the tree has changed since it was rejected, so there is no use in asking another reviewer.
	isStale bool
	// recheck is the latest verify of this tree with the first checks, or nil.
	recheck *journal.Step
	// isRecheckOld means that the run has failed and been resumed since recheck.
	isRecheckOld bool
	// justifications has an entry for each reviewer who has approved this tree with "TESTS: JUSTIFIED".
	justifications []journal.Justification
}

// evidenceOf sums up a round's verifies and reviews. A pass counts only for the tree and the command that it saw.
func evidenceOf(r *journal.Run, round int, now situation) evidence {
	e := evidence{isVerified: r.Options.Verify == ""}
	reviews := make([]*review, len(r.Options.Reviewers))
	var previous journal.Step
	hasRecheckFailed := false
	for i, s := range r.Steps {
		if s.Round != round || !isEvidence(r, i) {
			continue
		}
		if s.Kind == journal.Landing {
			e.addLanding(s, i < r.StepsAtLastResume)
			continue
		}
		isCurrent := judgesCurrentTree(r, s, now.tree)
		// A failed recheck rejects nothing by itself: a reviewer or a person decides what it means.
		if s.Kind == journal.Recheck {
			hasRecheckFailed = hasRecheckFailed || !s.Passed
			if isCurrent && now.hasChangedChecks {
				e.recheck, e.isRecheckOld = &s, i < r.StepsAtLastRetry
			}
			continue
		}
		if !s.Passed && (isCurrent || failureOutlastsTree(r, i)) {
			e.isRejected = true
			e.isStale = e.isStale || !isCurrent || s.Kind == journal.Merge
		}
		if isCurrent && s.Kind == journal.Verify {
			e.isVerified = s.Passed && testedWhatItLeft(s, previous)
		}
		if isCurrent && s.Kind == journal.Review {
			reviews[s.Reviewer] = &review{Step: s, sawFailedRecheck: hasRecheckFailed}
		}
		previous = s
	}
	e.addReviews(reviews)
	return e
}

// isEvidence reports whether step i has judged the work. A review with no verdict is forgotten at the resume of a
// failed run: the user has had the chance to put the reviewer right, so it is asked again before the worker is.
func isEvidence(r *journal.Run, i int) bool {
	s := r.Steps[i]
	isForgotten := lacksVerdict(s) && i < r.StepsAtLastRetry
	return s.Finished && !isWork(s) && s.Kind != journal.Setup && !isForgotten
}

func lacksVerdict(s journal.Step) bool {
	return s.Kind == journal.Review && !s.Passed && !s.GaveVerdict
}

// addLanding takes in a landing, which rejects the round if it has failed in this session. A landing depends on more
// than the tree, such as the set-up and the user's hooks, so a resume tries it again.
func (e *evidence) addLanding(s journal.Step, isFromEarlierSession bool) {
	if !s.Passed && !isFromEarlierSession {
		e.isRejected, e.isStale = true, true
	}
}

// review is a reviewer's latest step for the tree as it stands.
type review struct {
	journal.Step
	sawFailedRecheck bool
}

// addReviews takes in each reviewer's review, up to the first who has yet to give one. If the recheck has failed, an
// approval from before that failure does not count.
func (e *evidence) addReviews(reviews []*review) {
	needsJustifying := e.recheck != nil && !e.recheck.Passed
	for _, given := range reviews {
		if given == nil || given.Passed && needsJustifying && !given.sawFailedRecheck {
			return
		}
		e.nextReviewer++
		if given.Passed && given.Justified != "" {
			justification := journal.Justification{Reviewer: given.Agent, Reason: given.Justified}
			e.justifications = append(e.justifications, justification)
		}
	}
}

// judgesCurrentTree reports whether a step judged the tree as it is now, with the verify command and the reviewers
// that the run has now. A resume may have changed any of the three.
func judgesCurrentTree(r *journal.Run, s journal.Step, now tree.Name) bool {
	if s.Verify != r.Options.VerifyID() {
		return false
	}
	if s.Kind != journal.Review {
		return s.JudgedTree == now
	}
	reviewers := r.Options.Reviewers
	if s.Reviewer >= len(reviewers) || s.Agent != reviewers[s.Reviewer] {
		return false
	}
	return s.JudgedTree == now || s.Passed && slices.Contains(treesWithSameWork(r, now), s.JudgedTree)
}

// failureOutlastsTree reports whether the failure of step i counts even though the tree has changed since. It does
// until the run is resumed, so that a tree that keeps changing uses up rounds and is not verified for ever. It always
// does in a record of format version 1, which does not say what a step saw.
func failureOutlastsTree(r *journal.Run, i int) bool {
	return i >= r.StepsAtLastResume || r.Steps[i].JudgedTree == ""
}

// treesWithSameWork lists the trees that hold the same work as the tree now does, on an earlier tip of the backlog's
// branch. An approval of any of them still counts: putting approved work on the tip without a conflict calls for a
// verify, but no new review.
func treesWithSameWork(r *journal.Run, now tree.Name) []tree.Name {
	trees := []tree.Name{now}
	for _, s := range slices.Backward(r.Steps) {
		switch {
		case isWork(s):
			return trees
		case s.Kind == journal.Merge && s.Passed && slices.Contains(trees, s.After):
			trees = append(trees, s.From)
		case s.Kind == journal.Verify && len(r.Finished(journal.Merge)) > 0 && slices.Contains(trees, s.After):
			trees = append(trees, s.Before) // it has generated its files anew
		}
	}
	return trees
}

// testedWhatItLeft reports whether a verify has tested the tree that it left. A verify that formats or generates files
// has not, so it runs again; if it changes the tree each time, its second pass has to do.
func testedWhatItLeft(s, previous journal.Step) bool {
	isSecond := previous.Kind == journal.Verify && previous.Passed && previous.JudgedTree == s.Before
	return s.Before == s.After || isSecond && previous.Verify == s.Verify
}

// hasBaseline reports whether the current verify command has been tried on the tree before any work. A try in which the
// command was not found does not count, so it is made again once the user has installed the command.
func hasBaseline(r *journal.Run) bool {
	return slices.ContainsFunc(r.Finished(journal.Baseline), func(s journal.Step) bool {
		return s.JudgedTree == "" || s.Verify == r.Options.VerifyID() && !wasNotFound(s)
	})
}

// missingVerify returns the last step if it has just shown that the verify command does not exist, and never did. A
// command that ran earlier in the run is missing by the worker's doing, and is the worker's to mend.
func missingVerify(r *journal.Run) (journal.Step, bool) {
	if len(r.Steps) <= r.StepsAtLastResume {
		return journal.Step{}, false
	}
	last := r.Steps[len(r.Steps)-1]
	hasRun := func(s journal.Step) bool {
		return s.Finished && s.Kind.IsVerify() && (s.JudgedTree == "" || s.Verify == last.Verify && !wasNotFound(s))
	}
	isMissing := last.Finished && last.Kind.IsVerify() && wasNotFound(last)
	return last, isMissing && !slices.ContainsFunc(r.Steps, hasRun)
}

// wasNotFound reports whether the shell could not find a word of the verify command itself. A program that one of the
// project's scripts lacks does not count, since installing it may be the very task.
func wasNotFound(s journal.Step) bool {
	// A POSIX shell exits 127 for a command that it cannot find, and prints a line such as "sh: 1: pytest: not found".
	const notFound = 127
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) }
	return s.Exit == notFound && slices.ContainsFunc(strings.FieldsFunc(s.Verify, isSeparator), func(word string) bool {
		return strings.Contains(s.Output, ": "+word+": ")
	})
}
