package loop

import (
	"fmt"
	"slices"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// This file decides when work that has passed still needs a person's word. Like next, it does no I/O.

// isAccepted reports whether a person has answered a need for the tree as it stands. In a backlog, the answer follows
// the same work onto a later tip.
func isAccepted(r *journal.Run, kind journal.NeedsKind, now tree.Name) bool {
	trees := treesWithSameWork(r, now)
	return slices.ContainsFunc(r.Accepted, func(a journal.Acceptance) bool {
		return a.Kind == kind && slices.Contains(trees, a.Tree)
	})
}

// checksOutcome says which checks have changed and who has vouched for that, or returns nil if the tree as it stands
// has had no recheck.
func checksOutcome(r *journal.Run, e evidence, now tree.Name) *journal.ChangedChecks {
	if e.recheck == nil {
		return nil
	}
	outcome := &journal.ChangedChecks{Files: e.recheck.Checks, FirstPass: e.recheck.Passed}
	switch {
	case outcome.FirstPass:
	case len(e.justifications) > 0 && len(e.justifications) == len(r.Options.Reviewers):
		outcome.Justified = e.justifications
	case isAccepted(r, journal.Checks, now):
		outcome.AcceptedBy = journal.ByCommand
	case r.Options.AcceptChangedTests:
		outcome.AcceptedBy = journal.ByFlag
	}
	return outcome
}

// lacksAnswerForChecks reports whether the pass depends on changed checks that no one has vouched for.
func lacksAnswerForChecks(r *journal.Run, e evidence, now tree.Name) bool {
	c := checksOutcome(r, e, now)
	return c != nil && !c.FirstPass && len(c.Justified) == 0 && c.AcceptedBy == ""
}

// afterApproval decides what follows when verify has passed and every reviewer has approved: the run is done, unless
// it needs a person's word.
func afterApproval(r *journal.Run, round int, e evidence, now situation) (journal.Step, ending) {
	switch {
	case lacksAnswerForChecks(r, e, now.tree) && e.isRecheckOld:
		// The user has resumed the run, perhaps because the failure was a flaky test's.
		return journal.Step{Kind: journal.Recheck, Round: round}, ending{}
	case lacksAnswerForChecks(r, e, now.tree):
		why := fmt.Sprintf("verify passes only with the changed checks (%s); with the first checks: %s",
			fewPaths(e.recheck.Checks), summaryLine(*e.recheck))
		return journal.Step{}, needsAcceptance(r, journal.Checks, why)
	case !now.worked && len(r.Options.Reviewers) == 0 && !isAccepted(r, journal.Unchanged, now.tree):
		why := "the worker found nothing to change, and no reviewer has checked that: " + reasonForNoChange(r)
		return journal.Step{}, needsAcceptance(r, journal.Unchanged, why)
	}
	return journal.Step{}, ending{status: journal.Done}
}

// needsAcceptance is the ending "needs you", for a need that "run_loop accept" answers.
func needsAcceptance(r *journal.Run, kind journal.NeedsKind, why string) ending {
	resume := "run_loop --resume"
	if r.Rounds() >= r.RoundLimit() {
		resume += fmt.Sprintf(" --max-rounds %d", r.Rounds()+1)
	}
	end := failed(why, `if it is right, run_loop accept; if not, run_loop say "WHAT TO DO" && `+resume)
	end.needs = &journal.Needs{Kind: kind, Text: why}
	return end
}

// reasonForNoChange returns why the latest worker found nothing to change, or "" if it did not say so or failed.
func reasonForNoChange(r *journal.Run) string {
	if work, _ := r.Last(journal.Work); !hasCrashed(work) {
		return work.NoChange
	}
	return ""
}

// hasCrashed reports whether a worker was cut off or failed, so that what it left may be only a beginning.
func hasCrashed(work journal.Step) bool { return work.TimedOut || work.Exit != 0 || work.Error != "" }

// mayBeAStub reports whether nothing speaks for the latest work: its worker crashed, verify passed without it too, and
// no reviewer will read it.
func mayBeAStub(r *journal.Run) bool {
	work, _ := r.Last(journal.Work)
	hasPassed := func(verify journal.Step) bool { return verify.Passed }
	passedBefore := baselinePassed(r) || slices.ContainsFunc(r.InRound(journal.Verify, work.Round-1), hasPassed)
	return hasCrashed(work) && passedBefore && len(r.Options.Reviewers) == 0
}

// baselinePassed reports whether verify passed before any work.
func baselinePassed(r *journal.Run) bool {
	baseline, _ := r.Last(journal.Baseline)
	return baseline.Passed
}

// recordProof notes in the run what its report and its commit must say of the tree as it stands.
func (l *loop) recordProof() {
	r := l.run
	r.TreeAtEnd = l.now.tree
	r.Checks = checksOutcome(r, evidenceOf(r, r.Rounds(), l.now), l.now.tree)
	r.NoChange = ""
	if !l.now.worked || len(WorkPaths(r.Changes)) == 0 {
		r.NoChange = reasonForNoChange(r)
	}
}

// proofLines is what a task's commit says of changed checks that someone vouched for, and of a task with no change.
func proofLines(r *journal.Run) (lines []string) {
	if r.Checks != nil && !r.Checks.FirstPass {
		lines = r.Checks.Lines()
	}
	if r.NoChange != "" {
		lines = append(lines, "NO CHANGE: "+text.Line(r.NoChange))
	}
	return lines
}
