package loop

import (
	"fmt"
	"slices"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// ending is how a run ends. The zero ending means that it goes on.
type ending struct {
	status       journal.Status
	reason, hint string
	needs        *journal.Needs
}

func failed(reason, hint string) ending {
	return ending{status: journal.Failed, reason: reason, hint: hint}
}

// situation is all that next needs to know beyond the run's record.
type situation struct {
	tree tree.Name
	// notes counts the notes that the user has left.
	notes int
	// worked means that the tree, as it stands, differs from the start by something that a worker did.
	worked bool
	// changedProtected lists the protected files that a worker has changed.
	changedProtected []string
	// hasChangedChecks means that the tree's checks differ from the run's first ones.
	hasChangedChecks bool
}

// next decides which step comes next, or how the run ends. It looks only at the record and the situation, which is why
// a resumed run neither loses a step nor repeats one.
func next(r *journal.Run, now situation) (journal.Step, ending) {
	o := r.Options
	// round is the last round whose work has finished. r.Rounds also counts a round whose work was cut short.
	round := len(r.Finished(journal.Work))
	if setup, ok := failedSetup(r); ok {
		const fix = `put that right, then run_loop --resume; or add --setup "COMMAND" to that, to install another way`
		what := "--setup"
		if o.Setup == "" {
			what = "set-up"
		}
		return journal.Step{}, failed(what+" failed: "+summaryLine(setup), fix)
	}
	if r.AsTask != nil && !r.AsTask.IsInCheckout {
		return journal.Step{Kind: journal.Setup, Round: r.Rounds()}, ending{}
	}
	if r.AsTask != nil && r.AsTask.SavedWork != "" {
		return journal.Step{Kind: journal.Merge, Round: r.Rounds()}, ending{}
	}
	if missing, ok := missingVerify(r); ok {
		return journal.Step{}, failed("the verify command was not found: "+summaryLine(missing),
			`correct it with run_loop --resume --verify "COMMAND", or install it and then run_loop --resume`)
	}
	switch {
	case r.Rounds() == 0 && o.Verify != "" && !hasBaseline(r):
		return journal.Step{Kind: journal.Baseline}, ending{}
	case r.Rounds() == 0 && o.Planner != "" && len(r.Finished(journal.Plan)) == 0:
		return journal.Step{Kind: journal.Plan}, ending{}
	case round == 0 || r.Rounds() > round: // the first round, or one whose work was cut short
		return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
	case r.AsTask != nil && round < max(r.AsTask.RevisionRound, r.AsTask.Redo.Round):
		return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
	}
	return afterWork(r, round, now)
}

// afterWork decides what follows a round's work: its verify, a recheck, a review, the end of the run, or another
// round.
func afterWork(r *journal.Run, round int, now situation) (journal.Step, ending) {
	if len(now.changedProtected) > 0 {
		return anotherRound(r, round, now)
	}
	e := evidenceOf(r, round, now)
	hasResult := (now.worked || reasonForNoChange(r) != "") && !mayBeAStub(r)
	isReviewable := hasResult && e.isVerified && !e.isStale
	// A note that came too late for every agent gets a round of its own, if one is left.
	noteNeedsRound := notesSeen(r.Steps) < now.notes && round < r.RoundLimit()
	switch {
	case !e.isVerified && !e.isRejected:
		return journal.Step{Kind: journal.Verify, Round: round}, ending{}
	case isReviewable && now.hasChangedChecks && e.recheck == nil:
		return journal.Step{Kind: journal.Recheck, Round: round}, ending{}
	case isReviewable && e.nextReviewer < len(r.Options.Reviewers):
		return journal.Step{Kind: journal.Review, Round: round, Reviewer: e.nextReviewer}, ending{}
	case isReviewable && !e.isRejected && !noteNeedsRound:
		return afterApproval(r, round, e, now)
	}
	return anotherRound(r, round, now)
}

// failedSetup returns the last step if it is a task's set-up that has failed since the run was last resumed.
func failedSetup(r *journal.Run) (journal.Step, bool) {
	if r.AsTask == nil || len(r.Steps) <= r.StepsAtLastResume {
		return journal.Step{}, false
	}
	last := r.Steps[len(r.Steps)-1]
	return last, last.Kind == journal.Setup && last.Finished && !last.Passed
}

// anotherRound starts the next round, unless the run is getting nowhere or has had all of its rounds.
func anotherRound(r *journal.Run, round int, now situation) (journal.Step, ending) {
	advice := journal.TellMoreHint + ` with run_loop say "...", then ` + resumeCommand(r)
	same := repeatedRound(r, round, now.notes)
	switch {
	case wasIdle(r, round) && wasIdle(r, round-1) && notesSeen(r.Steps) >= now.notes:
		return journal.Step{}, failedAfterRounds(r, now, "the worker changed nothing in two rounds in a row", advice)
	case same > 0:
		reason := fmt.Sprintf("it is going in a circle: round %d made the tree that round %d failed with", round, same)
		return journal.Step{}, failedAfterRounds(r, now, reason, advice)
	case round >= r.RoundLimit():
		return journal.Step{}, failedAfterRounds(r, now, "it has had its "+text.Count(r.Options.MaxRounds, "round"),
			resumeCommand(r)+" goes on; run_loop undo takes the changes back")
	}
	return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
}

func isWork(s journal.Step) bool { return s.Kind == journal.Work }

// allPassed reports whether no step failed. It is true if there are no steps.
func allPassed(steps []journal.Step) bool {
	return !slices.ContainsFunc(steps, func(s journal.Step) bool { return !s.Passed })
}

// notesSeen counts the user's notes that have reached an agent in a finished step.
func notesSeen(steps []journal.Step) (most int) {
	for _, s := range steps {
		if s.Finished {
			most = max(most, s.Notes)
		}
	}
	return most
}

// wasIdle reports whether a round's worker changed nothing. A round from before a failed run was resumed is forgiven.
func wasIdle(r *journal.Run, round int) bool {
	isItsWork := func(s journal.Step) bool { return isWork(s) && s.Round == round }
	return slices.ContainsFunc(r.Steps[r.StepsAtLastRetry:], isItsWork) && !r.ChangedIn(round)
}

// repeatedRound returns the earlier round whose tree this round has gone back to, or 0. A note, an undo, a merge or the
// resume of a failed run since then gives the tree a new chance.
func repeatedRound(r *journal.Run, round, notes int) int {
	works := r.InRound(journal.Work, round)
	if len(works) == 0 || !r.ChangedIn(round) {
		return 0
	}
	firstRound := r.LastMergeOfFiles().Round + 1
	for _, s := range r.Steps[min(max(r.StepsAtLastRetry, r.StepsAtLastUndo), len(r.Steps)):] {
		isEarlier := isWork(s) && s.Finished && firstRound <= s.Round && s.Round < round
		if isEarlier && s.After == works[0].After && s.Notes >= notes {
			return s.Round
		}
	}
	return 0
}
