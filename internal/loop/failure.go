package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// failedAfterRounds is the ending of a run whose rounds did not get it done. It says first what stood in the way in the
// last round, and then whyItEnds.
func failedAfterRounds(r *journal.Run, now situation, whyItEnds, hint string) ending {
	round := r.Rounds()
	var reasons []string
	if denied, fix := deniedCalls(r); len(denied) > 0 {
		reasons = append(reasons, "its calls were denied: "+strings.Join(denied, "; "))
		hint = fix + ", then " + resumeCommand(r)
	}
	if r.Options.Setup == config.NoSetup && slices.ContainsFunc(r.InRound(journal.Landing, round), hasFailedCommand) {
		hint = "set-up is off, so a fresh checkout lacks whatever the worker installed; " +
			resumeCommand(r) + ` --setup "COMMAND" gives it one`
	}
	reviews := latestReviews(r, round)
	if slices.ContainsFunc(reviews, lacksVerdict) {
		resume := resumeCommand(r)
		if !slices.ContainsFunc(reviews, asksForChanges) { // The reviewer is then all that stands in the way.
			reasons, whyItEnds, resume = nil, "", "run_loop --resume"
		}
		hint = "have the reviewer end with the line VERDICT: APPROVE or VERDICT: REVISE, then " + resume
	}
	if len(now.changedProtected) > 0 {
		reasons = append(reasons, "the worker has changed what is protected: "+text.Few(now.changedProtected, 5))
	}
	if !now.worked && r.ChangedIn(round) {
		reasons = append(reasons, "the tree is as it was at the start: "+takenBack)
	}
	for _, s := range slices.Concat(
		r.InRound(journal.Work, round), r.InRound(journal.Verify, round), reviews,
		r.InRound(journal.Merge, round), r.InRound(journal.Landing, round),
	) {
		if why := whatWentWrong(r, s); why != "" {
			reasons = append(reasons, why)
		}
	}
	return failed(strings.TrimSpace(strings.Join(append(reasons, whyItEnds), "\n")), hint)
}

// deniedCalls returns a few of the calls that were denied in the last two rounds, and what to do about them. It returns
// none unless they explain the failure.
func deniedCalls(r *journal.Run) (calls []string, fix string) {
	round := r.Rounds()
	for _, work := range slices.Concat(r.InRound(journal.Work, round), r.InRound(journal.Work, round-1)) {
		calls, fix = journal.AddExamples(calls, work.RefusedExamples...), cmp.Or(fix, work.RefusalFix)
	}
	switch {
	case fix != "":
		return calls, fix
	// Denied calls explain an idle worker, unless they were the repeats of a worker that was stuck.
	case !wasIdle(r, round) || slices.ContainsFunc(r.InRound(journal.Work, round), gotStuck):
		return nil, ""
	case r.Access != nil && r.Access.Shell: // --allow has no more to give.
		return calls, "allow those calls (in the host's settings, or with args under [agents.NAME] in the config)"
	}
	return calls, "allow those calls (with --allow, or args under [agents.NAME] in the config)"
}

// resumeCommand returns the command that gives a run another round.
func resumeCommand(r *journal.Run) string {
	if r.Rounds() >= r.RoundLimit() {
		return fmt.Sprintf("run_loop --resume --max-rounds %d", 2*r.Rounds())
	}
	return "run_loop --resume"
}

// latestReviews returns each reviewer's last review of a round, since a resume may have asked one again.
func latestReviews(r *journal.Run, round int) (reviews []journal.Step) {
	for _, review := range r.InRound(journal.Review, round) {
		isEarlier := func(other journal.Step) bool { return other.Reviewer == review.Reviewer }
		reviews = append(slices.DeleteFunc(reviews, isEarlier), review)
	}
	return reviews
}

func asksForChanges(review journal.Step) bool { return review.GaveVerdict && !review.Passed }

func hasFailedCommand(landing journal.Step) bool { return !landing.Passed && landing.Output != "" }

func gotStuck(s journal.Step) bool { return s.Stuck != "" }

// takenBack explains a tree that is as it was at the start, although a round changed it. The report and the next prompt
// share it.
const takenBack = "what the worker changed was taken back, by the worker or by the verify command"

// whatWentWrong says in one line why a finished step kept its round from passing, or returns "" if it did not.
func whatWentWrong(r *journal.Run, s journal.Step) string {
	switch {
	case s.Stuck != "":
		return "the worker got stuck: " + summaryLine(s)
	case isWork(s) && hasCrashed(s):
		return fmt.Sprintf("the worker failed (exit %d): %s", s.Exit, summaryLine(s))
	case isWork(s) || s.Passed:
		return ""
	case s.Kind == journal.Landing:
		return whyNotLanded(s)
	case s.Kind == journal.Merge:
		return s.Output
	case s.Kind == journal.Verify && allPassed(r.InRound(journal.Baseline, 0)):
		return "verify passed before the run and fails now: " + summaryLine(s)
	case s.Kind == journal.Verify:
		return "verify fails, as it already did before the run: " + summaryLine(s)
	case !s.GaveVerdict:
		return "a reviewer gave no verdict: " + summaryLine(s)
	}
	return "a reviewer asks for changes"
}
