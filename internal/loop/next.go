package loop

import (
	"fmt"
	"slices"
	"strings"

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

// next decides, from the record alone, which step comes next or how the run
// ends. That is why a resumed run neither loses a step nor repeats one.
func next(r *journal.Run, notes int) (journal.Step, ending) {
	o := r.Options
	round := len(r.Finished(journal.Work))
	switch {
	case round == 0 && o.Verify != "" && len(r.Finished(journal.Baseline)) == 0 && r.Rounds() == 0:
		return journal.Step{Kind: journal.Baseline}, ending{}
	case round == 0 && o.Planner != "" && len(r.Finished(journal.Plan)) == 0 && r.Rounds() == 0:
		return journal.Step{Kind: journal.Plan}, ending{}
	case round == 0 || r.Rounds() > round: // the first round, or one whose work was cut short
		return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
	case o.Verify != "" && len(r.InRound(journal.Verify, round)) == 0:
		return journal.Step{Kind: journal.Verify, Round: round}, ending{}
	}
	reviews := r.InRound(journal.Review, round)
	workedSinceUndo := slices.ContainsFunc(r.Steps[min(r.Undone, len(r.Steps)):], isWork)
	sound := len(r.Changes) > 0 && workedSinceUndo && allPassed(r.InRound(journal.Verify, round))
	switch {
	case sound && len(reviews) < len(o.Reviewers):
		return journal.Step{Kind: journal.Review, Round: round, Reviewer: len(reviews)}, ending{}
	// A note that came too late for every agent gets a round of its own.
	case sound && allPassed(reviews) && (notesSeen(r) >= notes || round >= o.MaxRounds):
		return journal.Step{}, ending{status: journal.Done}
	case idle(r, round) && idle(r, round-1) && notesSeen(r) >= notes:
		return journal.Step{}, failure(r, "the worker changed nothing in two rounds in a row",
			`give the worker what it lacks with run_loop say "...", then run_loop --resume`)
	case round >= o.MaxRounds:
		return journal.Step{}, failure(r, "it has had its "+text.Count(o.MaxRounds, "round"),
			fmt.Sprintf("run_loop --resume --max-rounds %d goes on; run_loop undo takes the changes back", 2*round))
	}
	return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
}

func isWork(s journal.Step) bool { return s.Kind == journal.Work }

func allPassed(steps []journal.Step) bool {
	return !slices.ContainsFunc(steps, func(s journal.Step) bool { return !s.Passed })
}

func notesSeen(r *journal.Run) (most int) {
	for _, s := range r.Steps {
		if s.Finished {
			most = max(most, s.Notes)
		}
	}
	return most
}

func idle(r *journal.Run, round int) bool {
	isItsWork := func(s journal.Step) bool { return isWork(s) && s.Round == round }
	counts := slices.ContainsFunc(r.Steps[r.Retried:], isItsWork)
	return counts && len(r.Spans(round)) == 0
}

// failure adds to the reason whatever stood in the way in the last round.
func failure(r *journal.Run, reason, hint string) ending {
	round := r.Rounds()
	reasons := []string{reason}
	var denied []string
	for _, work := range slices.Concat(r.InRound(journal.Work, round), r.InRound(journal.Work, round-1)) {
		denied = journal.AddExamples(denied, work.Denied...)
	}
	if len(denied) > 0 && idle(r, round) {
		reasons = append(reasons, "its calls were denied: "+strings.Join(denied, "; "))
		hint = "allow those calls (with --allow, or args under [agents.NAME] in the config), then run_loop --resume"
	}
	for _, work := range r.InRound(journal.Work, round) {
		if work.TimedOut || work.Exit != 0 || work.Error != "" {
			reasons = append(reasons, fmt.Sprintf("the worker failed (exit %d): %s", work.Exit, gist(work)))
		}
	}
	for _, verify := range r.InRound(journal.Verify, round) {
		if !verify.Passed && allPassed(r.Finished(journal.Baseline)) {
			reasons = append(reasons, "verify passed before the run and fails now: "+gist(verify))
		} else if !verify.Passed {
			reasons = append(reasons, "verify fails, as it already did before the run: "+gist(verify))
		}
	}
	for _, review := range r.InRound(journal.Review, round) {
		if !review.Verdict {
			reasons = append(reasons, "a reviewer gave no verdict: "+gist(review))
		} else if !review.Passed {
			reasons = append(reasons, "a reviewer asks for changes")
		}
	}
	return failed(strings.Join(reasons, "\n"), hint)
}
