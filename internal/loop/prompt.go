package loop

import (
	"context"
	"slices"
	"strings"

	"loopguard/internal/config"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/checks"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/prompts"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// This file gathers from a run what its prompts say. The words themselves are in the package prompts.

// Apart from the task, each part of a prompt is bounded, and none grows with the number of rounds.
const (
	maxOutput = 8 << 10
	maxNotes  = 16 << 10
	maxRules  = 16 << 10
	maxPlan   = 32 << 10
	maxDiff   = 64 << 10
	maxWords  = 2 << 10
	maxListed = 200
)

// rulesFile is where a project tells its reviewers what to look for.
const rulesFile = "REVIEW.md"

// workPrompt gathers what the worker of a round is told.
func (l *loop) workPrompt(ctx context.Context, task prompts.Task, round int) prompts.Worker {
	r := l.run
	baselines := r.InRound(journal.Baseline, 0)
	p := prompts.Worker{
		Task:          task,
		Round:         round,
		RoundsLeft:    max(0, r.RoundLimit()-round),
		Plan:          planOf(r),
		Checkout:      checkoutOf(r, round),
		Protected:     lastPart(strings.Join(r.Options.Protect, ", "), maxWords),
		Verify:        r.Options.VerifyCommands(),
		FailedAtStart: !allPassed(baselines),
		PassedAtStart: len(baselines) > 0 && allPassed(baselines),
		EarlierRounds: recapRounds(r, round),
		Warnings:      r.Weakened,
	}
	if r.Access != nil && !r.Access.Shell {
		p.IsLimited, p.Commands = true, firstFew(r.Access.Commands)
	}
	if changed := l.now.changedProtected; len(changed) > 0 {
		protected, _ := splitChanges(r.Changes, changed)
		p.ChangedProtected, p.ProtectedDiff = fewPaths(changed), l.promptDiff(ctx, protected, maxOutput)
	}
	verifies := r.InRound(journal.Verify, round-1)
	if round == 1 {
		verifies = baselines
	}
	if len(verifies) > 0 && !verifies[0].Passed {
		failure := l.failureOf(verifies[0])
		p.Failure = &failure
	}
	if round > 1 {
		l.addLastRound(&p)
	}
	addEarlierAttempts(&p, r)
	return p
}

// addLastRound tells a worker what became of the round before its own, apart from that round's verify.
func (l *loop) addLastRound(p *prompts.Worker) {
	r, last := l.run, p.Round-1
	p.WasIdle = !r.ChangedIn(last)
	if !p.WasIdle && !l.now.worked {
		p.TakenBack = takenBack
	}
	for _, work := range r.InRound(journal.Work, last) {
		switch {
		case work.Stuck != "":
			p.RepeatedCall = text.Line(work.Stuck)
		case work.TimedOut:
			p.CutOffAfter = r.Options.Timeout
		case work.Failure != "":
			p.Crash = summaryLine(work)
		}
	}
	if recheck, failed := r.FailedRecheck(last); failed {
		p.Recheck = &prompts.Recheck{Files: firstFew(recheck.Checks), Failure: l.failureOf(recheck)}
	}
	for _, review := range r.InRound(journal.Review, last) {
		if !review.Passed && strings.TrimSpace(review.Output) != "" {
			p.Rejections = append(p.Rejections, review.Output)
		}
	}
}

// checkoutOf says what became of a task's work on the tip. It returns nil for a run that is no task of a backlog.
func checkoutOf(r *journal.Run, round int) *prompts.Checkout {
	if r.AsTask == nil {
		return nil
	}
	c := &prompts.Checkout{HasSetUp: r.Options.Setup != config.NoSetup, IsRevision: round == r.AsTask.RevisionRound}
	if round == r.AsTask.Redo.Round {
		c.ReliedOn = r.AsTask.Redo.Files
	}
	for _, merge := range r.InRound(journal.Merge, round-1) {
		c.IsOnNewTip = merge.Passed
		if !merge.Passed {
			c.WhyNotLanded = merge.Output
		}
	}
	if conflict := r.OpenConflict(); conflict != nil {
		c.Conflict = &prompts.Conflict{
			Landed: conflict.Landed, Unmarked: firstFew(conflict.Unmarked), Work: conflict.Work,
			IsRewritten: len(conflict.TakenOff) > 0,
			Dropped: slices.DeleteFunc(slices.Clone(conflict.TakenOff), func(subject string) bool {
				return slices.Contains(conflict.Landed, subject)
			}),
		}
		return c
	}
	for _, landing := range r.InRound(journal.Landing, round-1) {
		if !landing.Passed {
			c.WhyNotLanded, c.Output, c.Ignored = landing.Error, strings.TrimSpace(landing.Output), landing.Files
		}
	}
	return c
}

// reviewPrompt gathers what one of the reviewers is told.
func (l *loop) reviewPrompt(ctx context.Context, task prompts.Task, reviewer int) prompts.Reviewer {
	r := l.run
	p := prompts.Reviewer{
		Task:         task,
		Plan:         bothEnds(planOf(r), maxOutput),
		ProjectRules: l.rulesAtStart(ctx),
		Verify:       r.Options.VerifyCommands(),
		Warnings:     r.AllWarnings(),
	}
	for _, work := range r.InRound(journal.Work, r.Rounds()) {
		p.LastWords = strings.TrimSpace(lastPart(work.Output, maxWords))
		if !l.now.worked {
			p.NoChange = work.NoChange
		}
	}
	if last, ok := r.LastReview(reviewer); ok {
		p.OwnReview, p.OwnReviewRound = last.Output, last.Round
	}
	addChangedFiles(&p, r.Changes)
	unshown, room := r.Changes, maxDiff
	if recheck, failed := r.FailedRecheck(r.Rounds()); failed {
		var changedChecks []tree.Change
		changedChecks, unshown = splitChanges(r.Changes, recheck.Checks)
		diff := l.promptDiff(ctx, changedChecks, maxDiff/2)
		p.Recheck = &prompts.Recheck{Files: firstFew(recheck.Checks), Failure: l.failureOf(recheck), Diff: diff}
		room -= len(diff)
	}
	p.Diff = l.promptDiff(ctx, unshown, room)
	return p
}

// addChangedFiles names the changed files for a reviewer, and says which of them are tests and which are ignored.
func addChangedFiles(p *prompts.Reviewer, changes []tree.Change) {
	var visible, ignored, tests []string
	for _, c := range sourceFirst(changes) {
		line := string(c.Kind) + " " + c.Path
		if c.Ignored {
			ignored = append(ignored, line)
			continue
		}
		visible = append(visible, line+whyUnshown(c))
		if checks.IsTest(c.Path) {
			tests = append(tests, text.Line(c.Path))
		}
	}
	p.Changed, p.ChangedCount = firstFew(visible), len(visible)
	p.ChangedIgnored = firstFew(ignored)
	p.ChangedTests = text.Few(tests, 20)
}

// whyUnshown says why a changed file that git does not ignore is missing from the diff, or returns "".
func whyUnshown(c tree.Change) string {
	switch {
	case c.Withheld:
		return " (copied or moved here from where git does not look; it may be secret, so do not read it)"
	case c.TooLarge:
		return " (too large to show)"
	}
	return ""
}

// rulesAtStart returns the project's rules for reviewers as they were when the run began, so that a worker cannot write
// the rules by which it is judged. It returns "" if there were none, or if git ignores the file.
func (l *loop) rulesAtStart(ctx context.Context) string {
	start := l.run.SpansInEffectUpTo(l.state)[0].Before
	file, err := tree.Lookup(l.recorder.Blobs(), start, rulesFile)
	if err == nil && (file.Kind != tree.File || file.Ignored) {
		return ""
	}
	var rules string
	if err == nil {
		rules, _, err = l.sourceContents().Texts(ctx, tree.Change{Before: file})
	}
	if err != nil {
		l.warn("the reviewer was not given " + rulesFile + ": " + err.Error())
	}
	return strings.TrimSpace(bothEnds(rules, maxRules))
}

// failureOf describes a failed verify to an agent, and puts its whole output where the agent can read it.
func (l *loop) failureOf(s journal.Step) prompts.Failure {
	failure := prompts.Failure{Output: s.Output, Exit: s.Exit, File: l.lendOutput(s.Kind)}
	if s.TimedOut {
		failure.CutOffAfter = l.run.Options.Timeout
	}
	return failure
}

func planOf(r *journal.Run) string {
	plan, _ := r.Last(journal.Plan)
	return strings.TrimSpace(plan.Output)
}

// splitChanges divides changes into those at or below one of the paths, and the rest.
func splitChanges(changes []tree.Change, paths []string) (within, rest []tree.Change) {
	for _, c := range changes {
		if slices.ContainsFunc(paths, func(path string) bool { return workspace.Contains(path, c.Path) }) {
			within = append(within, c)
		} else {
			rest = append(rest, c)
		}
	}
	return within, rest
}
