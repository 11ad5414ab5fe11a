package loop

import (
	"fmt"
	"slices"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/snapshot"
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

// present is all that a decision needs beyond the record.
type present struct {
	tree  snapshot.Tree
	notes int
	// worked means that the tree, as it stands, differs from the start by something that a worker did.
	worked bool
	// trespassed lists the protected files among those.
	trespassed []string
}

// next decides, from the record and the present alone, which step comes next or how the run
// ends. That is why a resumed run neither loses a step nor repeats one.
func next(r *journal.Run, now present) (journal.Step, ending) {
	o := r.Options
	round := len(r.Finished(journal.Work))
	if step, end, isDue := preparation(r); isDue {
		return step, end
	}
	if missing, ok := missingVerify(r); ok {
		return journal.Step{}, failed("the verify command was not found: "+gist(missing),
			`correct it with run_loop --resume --verify "COMMAND", or install it and then run_loop --resume`)
	}
	switch {
	case r.Rounds() == 0 && o.Verify != "" && !hasBaseline(r):
		return journal.Step{Kind: journal.Baseline}, ending{}
	case r.Rounds() == 0 && o.Planner != "" && len(r.Finished(journal.Plan)) == 0:
		return journal.Step{Kind: journal.Plan}, ending{}
	case round == 0 || r.Rounds() > round: // the first round, or one whose work was cut short
		return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
	}
	e := evidenceOf(r, round, now.tree)
	isSound := now.worked && len(now.trespassed) == 0 && e.isVerified && !e.isStale
	switch {
	case len(now.trespassed) == 0 && !e.isVerified && !e.isRejected:
		return journal.Step{Kind: journal.Verify, Round: round}, ending{}
	case isSound && e.reviewed < len(o.Reviewers):
		return journal.Step{Kind: journal.Review, Round: round, Reviewer: e.reviewed}, ending{}
	// A note that came too late for every agent gets a round of its own.
	case isSound && !e.isRejected && (notesSeen(r.Steps) >= now.notes || round >= o.MaxRounds):
		return journal.Step{}, ending{status: journal.Done}
	}
	return anotherRound(r, round, now)
}

// preparation is what a task's worktree needs before any other step.
func preparation(r *journal.Run) (step journal.Step, end ending, isDue bool) {
	step.Round = r.Rounds()
	switch last := r.Steps[max(0, len(r.Steps)-1):]; {
	case r.Part == nil:
		return step, end, false
	case len(r.Steps) > r.Resumed && last[0].Kind == journal.Setup && last[0].Finished && !last[0].Passed:
		const fix = "put that right, then run_loop --resume; it takes a new --setup too"
		end = failed("--setup failed: "+gist(last[0]), fix)
	case !r.Part.IsSetUp:
		step.Kind = journal.Setup
	case r.Part.Carry != "":
		step.Kind = journal.Land
	}
	return step, end, step.Kind != "" || end.status != ""
}

func anotherRound(r *journal.Run, round int, now present) (journal.Step, ending) {
	const advice = `give the worker what it lacks with run_loop say "...", then run_loop --resume`
	same := sameAsRound(r, round, now.notes)
	switch {
	case idle(r, round) && idle(r, round-1) && notesSeen(r.Steps) >= now.notes:
		return journal.Step{}, failure(r, now, "the worker changed nothing in two rounds in a row", advice)
	case same > 0:
		reason := fmt.Sprintf("it is going in a circle: round %d made the tree that round %d failed with", round, same)
		return journal.Step{}, failure(r, now, reason, advice)
	case round >= r.Options.MaxRounds:
		return journal.Step{}, failure(r, now, "it has had its "+text.Count(r.Options.MaxRounds, "round"),
			fmt.Sprintf("run_loop --resume --max-rounds %d goes on; run_loop undo takes the changes back", 2*round))
	}
	return journal.Step{Kind: journal.Work, Round: round + 1}, ending{}
}

func isWork(s journal.Step) bool { return s.Kind == journal.Work }

func allPassed(steps []journal.Step) bool {
	return !slices.ContainsFunc(steps, func(s journal.Step) bool { return !s.Passed })
}

func notesSeen(steps []journal.Step) (most int) {
	for _, s := range steps {
		if s.Finished {
			most = max(most, s.Notes)
		}
	}
	return most
}

func idle(r *journal.Run, round int) bool {
	isItsWork := func(s journal.Step) bool { return isWork(s) && s.Round == round }
	return slices.ContainsFunc(r.Steps[r.Retried:], isItsWork) && !r.ChangedIn(round)
}

// sameAsRound is the earlier round whose tree this one has gone back to, with no news since; or 0.
func sameAsRound(r *journal.Run, round, notes int) int {
	works := r.InRound(journal.Work, round)
	if len(works) == 0 || !r.ChangedIn(round) {
		return 0
	}
	for _, s := range r.Steps[min(max(r.Retried, r.Undone), len(r.Steps)):] {
		if isWork(s) && s.Finished && s.Round < round && s.After == works[0].After && s.Notes >= notes {
			return s.Round
		}
	}
	return 0
}
