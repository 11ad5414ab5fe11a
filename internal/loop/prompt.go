package loop

import (
	"fmt"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// Apart from the task, each part of a prompt is bounded, and none grows with the number of rounds.
const (
	maxOutput = 8 << 10
	maxNotes  = 16 << 10
	maxPlan   = 32 << 10
	maxDiff   = 64 << 10
	maxWords  = 2 << 10
	maxListed = 200
)

// prompt builds an agent's prompt out of Markdown sections.
type prompt struct{ strings.Builder }

// section adds a section, unless its text is blank.
func (p *prompt) section(title, text string) {
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(p, "## %s\n\n%s\n\n", title, strings.Trim(text, "\n"))
	}
}

// newPrompt starts a prompt with the agent's role, the task and the notes. The role comes first so that a task that
// starts with a slash or a dash is never read as a command.
func newPrompt(r *journal.Run, role string, notes []string) *prompt {
	p := &prompt{}
	p.WriteString(role + "\n\n")
	p.section("Task", r.Options.Task)
	p.section("Later notes from the user, which outrank the task", joinNotes(notes))
	return p
}

func planPrompt(r *journal.Run, notes []string) string {
	p := newPrompt(r, "You are the planner of a coding task. Read what you need, and change nothing.", notes)
	p.section("Your answer",
		"A short plan for another agent to carry out: the files to change, the steps, and the risks.")
	return p.String()
}

// workPrompt tells a worker the task, and all that it needs to know of the earlier rounds: each worker starts afresh.
// protectedDiff shows the protected files that it must put back.
func workPrompt(r *journal.Run, now situation, round int, notes []string, protectedDiff string) string {
	const role = "You are the worker on a coding task, in round %d of at most %d. " +
		"Make the changes yourself, in the files here. Do not commit, and do not start another loop. " +
		"Decide what you can. Only if you cannot go on without a person's answer or approval, " +
		"stop, and make your last line BLOCKED: followed by your question. " +
		"Otherwise end with a few lines on what you did."
	p := newPrompt(r, fmt.Sprintf(role, round, r.Options.MaxRounds), notes)
	for _, plan := range r.Finished(journal.Plan) {
		p.section("Plan", plan.Output)
	}
	p.section("Commands", commandsAllowed(r.Access))
	p.section("Earlier rounds", recapRounds(r, round))
	p.verification(r, round)
	p.protection(r, now, protectedDiff)
	p.landing(r, round)
	if round > 1 && !r.ChangedIn(round-1) {
		p.section("The last round", "It changed no file. If this one changes none either, the run ends.")
	} else if round > 1 && !now.worked {
		p.section("The last round", "The tree is as it was at the start: "+takenBack+
			". If a file is generated, change what it is generated from.")
	}
	p.section("Warnings, which a reviewer and the user see too", strings.Join(r.Weakened, "\n"))
	for _, work := range r.InRound(journal.Work, round-1) {
		if work.TimedOut {
			p.section("Time", "The last round was cut off after "+r.Options.Timeout.String()+
				". What it changed is still there.")
		}
		if work.Stuck != "" {
			p.section("The last round's worker got stuck", "It was ended because it kept repeating this call, which "+
				"gave the same result each time. Take another approach.\n\n    "+text.Line(work.Stuck))
		}
	}
	p.section("This round", earlierAttempts(r, round))
	for _, review := range r.InRound(journal.Review, round-1) {
		if !review.Passed {
			p.section("A reviewer did not approve the last round", review.Output)
		}
	}
	return p.String()
}

// landing tells a task's worker where it is, and what became of its work on the tip.
func (p *prompt) landing(r *journal.Run, round int) {
	if r.Part == nil {
		return
	}
	text := "This folder is a git worktree of your own. Other tasks of the list are done elsewhere, so do only this " +
		"one, and change nothing outside it. run_loop commits your work."
	last, ok := r.Last(journal.Land)
	switch {
	case !ok || last.Round < round-1:
	case last.Passed:
		text += "\n\nOther tasks have landed meanwhile, and your work now lies on top of theirs. Keep what they did."
	case len(last.Conflicts) > 0:
		text += "\n\nYour work could not land: " + last.Output + ". Resolve each conflict so that both sides' " +
			"changes are kept, and take out the markers."
	default:
		text += "\n\nYour work could not land: " + last.Output + "."
	}
	p.section("Where you work", text)
}

// protection names the protected files, and shows the changes to them that must be put back.
func (p *prompt) protection(r *journal.Run, now situation, protectedDiff string) {
	if len(r.Options.Protect) == 0 {
		return
	}
	p.section("Protected files", "A round that changes any of these fails: "+
		lastPart(strings.Join(r.Options.Protect, ", "), maxWords))
	if len(now.changedProtected) > 0 {
		p.section("Put these protected files back exactly as they were",
			fewPaths(now.changedProtected)+"\n\n"+protectedDiff)
	}
}

// verifyAsCodeBlock returns the verify commands as a block of Markdown code.
func verifyAsCodeBlock(o journal.Options) string {
	return "\n\n    " + strings.Join(o.VerifyCommands(), "\n    ")
}

// commandsAllowed tells a worker without the full shell what it may run, so that it does not find out by denials.
func commandsAllowed(access *journal.Access) string {
	switch {
	case access == nil || access.Shell:
		return ""
	case len(access.Commands) == 0:
		return "You may edit files, but run no command."
	}
	return "You may edit files, and run only commands that start with one of these:\n\n    " +
		lastPart(strings.Join(access.Commands, "\n    "), maxWords)
}

// verification gives the verify command, and its output from the last time that it failed.
func (p *prompt) verification(r *journal.Run, round int) {
	if r.Options.Verify == "" {
		return
	}
	text := "When you end, this command is run, and must pass:" + verifyAsCodeBlock(r.Options)
	failedBefore := !allPassed(r.InRound(journal.Baseline, 0))
	if failedBefore {
		text += "\n\nIt was already failing before the task began."
	} else if len(r.Finished(journal.Baseline)) > 0 {
		text += "\n\nIt passed before the task began, so any failure is a regression."
	}
	p.section("Verification", text)
	title, steps := "It failed after the last round", r.InRound(journal.Verify, round-1)
	if round == 1 {
		title, steps = "How it failed before the task began", r.InRound(journal.Baseline, 0)
	}
	for _, s := range steps {
		if s.TimedOut {
			p.section(title, fmt.Sprintf("%s\n[cut off after %s]", s.Output, r.Options.Timeout))
		} else if !s.Passed {
			p.section(title, fmt.Sprintf("%s\n[exit status %d]", strings.TrimRight(s.Output, "\n"), s.Exit))
		}
	}
}

// reviewPrompt asks a reviewer to judge the run's whole diff. The reviewer is shown its own last review, so that it can
// check that its points were met. The last section asks for the line that verdict reads.
func reviewPrompt(r *journal.Run, reviewer int, notes []string, diff string) string {
	p := newPrompt(r, "You are the reviewer of a coding task that another agent has worked on. "+
		"Read what you need, and change nothing.", notes)
	if r.Options.Verify != "" {
		p.section("Verification", "This command has been run, and passes:"+verifyAsCodeBlock(r.Options))
	}
	for _, work := range r.InRound(journal.Work, r.Rounds()) {
		p.section("The worker's last words, which are no evidence", lastPart(work.Output, maxWords))
	}
	if last, ok := r.LastReview(reviewer); ok {
		p.section(fmt.Sprintf("Your own review of round %d", last.Round), last.Output)
	}
	var files []string
	for _, c := range sourceFirst(r.Changes)[:min(len(r.Changes), maxListed)] {
		files = append(files, string(c.Kind)+" "+c.Path+whyUnshown(c))
	}
	p.section("Warnings from run_loop; judge whether the task calls for each", strings.Join(r.AllWarnings(), "\n"))
	p.section(fmt.Sprintf("Changed files (%d)", len(r.Changes)), strings.Join(files, "\n"))
	p.section("The diff since the run began", diff)
	p.section("Your answer", "Judge whether the change does the task, correctly and without weakening a test. "+
		"End with a line of its own, VERDICT: APPROVE if it does or VERDICT: REVISE if not. "+
		"Before a REVISE, say exactly what must change.")
	return p.String()
}

// whyUnshown says why a changed file is missing from the diff, or returns "".
func whyUnshown(c tree.Change) string {
	switch {
	case c.Ignored:
		return " (git ignores it; it may be secret, so do not read it)"
	case c.Withheld:
		return " (copied or moved here from where git does not look; it may be secret, so do not read it)"
	case c.TooLarge:
		return " (too large to show)"
	}
	return ""
}
