package loop

import (
	"errors"
	"fmt"
	"strings"

	"loopguard/internal/loop/journal"
)

// Apart from the task, each part of a prompt is bounded, and none grows with the number of rounds.
const (
	maxOutput = 8 << 10
	maxNotes  = 16 << 10
	maxDiff   = 64 << 10
	maxWords  = 2 << 10
	maxListed = 200
)

type prompt struct{ strings.Builder }

func (p *prompt) section(title, text string) {
	if strings.TrimSpace(text) != "" {
		fmt.Fprintf(p, "## %s\n\n%s\n\n", title, strings.Trim(text, "\n"))
	}
}

// begin opens with our own words, so that a task that starts with a slash or a dash is never read as a command.
func begin(r *journal.Run, role string, notes []string) *prompt {
	p := &prompt{}
	p.WriteString(role + "\n\n")
	p.section("Task", r.Options.Task)
	p.section("Later notes from the user, which outrank the task", lastPart(strings.Join(notes, "\n\n"), maxNotes))
	return p
}

// lastPart is the end of text, in at most limit bytes and a mark.
func lastPart(text string, limit int) string {
	if len(text) > limit {
		text = "[...]" + text[len(text)-limit:]
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?")
}

func planPrompt(r *journal.Run, notes []string) string {
	p := begin(r, "You are the planner of a coding task. Read what you need, and change nothing.", notes)
	p.section("Your answer",
		"A short plan for another agent to carry out: the files to change, the steps, and the risks.")
	return p.String()
}

func workPrompt(r *journal.Run, round int, notes []string) string {
	const role = "You are the worker on a coding task, in round %d of at most %d. " +
		"Make the changes yourself, in the files here. Do not commit, and do not start another loop. " +
		"Decide what you can. Only if you cannot go on without a person's answer or approval, " +
		"stop, and make your last line BLOCKED: followed by your question. " +
		"Otherwise end with a few lines on what you did."
	p := begin(r, fmt.Sprintf(role, round, r.Options.MaxRounds), notes)
	for _, plan := range r.Finished(journal.Plan) {
		p.section("Plan", plan.Output)
	}
	p.section("Commands", commandsAllowed(r.Access))
	p.section("Earlier rounds", history(r, round))
	p.verification(r, round)
	if round > 1 && len(r.Spans(round-1)) == 0 {
		p.section("The last round", "It changed no file. If this one changes none either, the run ends.")
	}
	for _, work := range r.InRound(journal.Work, round-1) {
		if work.TimedOut {
			p.section("Time", "The last round was cut off after "+r.Options.Timeout.String()+
				". What it changed is still there.")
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

func (p *prompt) verification(r *journal.Run, round int) {
	if r.Options.Verify == "" {
		return
	}
	text := "When you end, this command is run, and must pass:\n\n    " + r.Options.Verify
	failedBefore := !allPassed(r.Finished(journal.Baseline))
	if failedBefore {
		text += "\n\nIt was already failing before the task began."
	} else if len(r.Finished(journal.Baseline)) > 0 {
		text += "\n\nIt passed before the task began, so any failure is a regression."
	}
	p.section("Verification", text)
	title, steps := "It failed after the last round", r.InRound(journal.Verify, round-1)
	if round == 1 {
		title, steps = "How it failed before the task began", r.Finished(journal.Baseline)
	}
	for _, s := range steps {
		if s.TimedOut {
			p.section(title, fmt.Sprintf("%s\n[cut off after %s]", s.Output, r.Options.Timeout))
		} else if !s.Passed {
			p.section(title, fmt.Sprintf("%s\n[exit status %d]", strings.TrimRight(s.Output, "\n"), s.Exit))
		}
	}
}

func reviewPrompt(r *journal.Run, reviewer int, notes []string, diff string) string {
	p := begin(r, "You are the reviewer of a coding task that another agent has worked on. "+
		"Read what you need, and change nothing.", notes)
	if r.Options.Verify != "" {
		p.section("Verification", "This command has been run, and passes:\n\n    "+r.Options.Verify)
	}
	for _, work := range r.InRound(journal.Work, r.Rounds()) {
		p.section("The worker's last words, which are no evidence", lastPart(work.Output, maxWords))
	}
	if last, ok := r.LastReview(reviewer); ok {
		p.section(fmt.Sprintf("Your own review of round %d", last.Round), last.Output)
	}
	var files []string
	for _, c := range r.Changes[:min(len(r.Changes), maxListed)] {
		files = append(files, c.Kind+" "+c.Path)
	}
	p.section(fmt.Sprintf("Changed files (%d)", len(r.Changes)), strings.Join(files, "\n"))
	p.section("The diff since the run began", diff)
	p.section("Your answer", "Judge whether the change does the task, correctly and without weakening a test. "+
		"End with a line of its own, VERDICT: APPROVE if it does or VERDICT: REVISE if not. "+
		"Before a REVISE, say exactly what must change.")
	return p.String()
}

var errFull = errors.New("the buffer is full")

// firstPart keeps the start of what it is given, and then refuses more.
type firstPart struct {
	text  []byte
	limit int
}

func (f *firstPart) Write(p []byte) (int, error) {
	n := min(len(p), f.limit-len(f.text))
	f.text = append(f.text, p[:n]...)
	if n < len(p) {
		return n, errFull
	}
	return n, nil
}
