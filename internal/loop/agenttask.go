package loop

import (
	"context"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/prompts"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// prepareAgentTask writes the prompt of the step's agent. It records in s how many of the user's notes the
// prompt holds.
func (l *loop) prepareAgentTask(ctx context.Context, s *journal.Step) agent.Task {
	o := l.run.Options
	task := agent.Task{Dir: l.dir(), Scratch: runs.InTree(l.run.Root).Path("scratch")}
	if o.MaxCost > 0 {
		task.Budget = o.MaxCost - l.cost()
	}
	if l.Task != nil {
		task.Origin = l.Task.Origin
	}
	var notes []string
	for _, note := range l.run.Inbox().All() {
		notes = append(notes, note.Text)
		if s.Kind == journal.Work {
			// The note is in the prompt, so the hook need not pass it on as well.
			note.Deliver()
		}
	}
	asked := prompts.Task{Text: o.Task, Notes: joinNotes(notes), Papers: l.lendPapers()}
	switch s.Kind {
	case journal.Plan:
		task.Prompt = prompts.Planner{Task: asked}.Text()
	case journal.Work:
		s.Notes = len(notes)
		task.Prompt = l.workPrompt(ctx, asked, s.Round).Text()
		task.MayWrite, task.Access = true, l.access
	default:
		s.Notes = len(notes)
		task.Prompt = l.reviewPrompt(ctx, asked, s.Reviewer).Text()
	}
	task.Verify = l.run.Options.Verify
	if workspace.IsDir(l.lentFolder()) {
		task.Readable = l.lentFolder()
	}
	return task
}

// recordAnswer copies an agent's answer into its step, cut to a size that a later prompt can hold.
func recordAnswer(s *journal.Step, answer agent.Answer) {
	s.Output, s.Error = lastPart(answer.Text, maxOutput), lastPart(answer.Failure.Message, maxOutput/8)
	s.Failure, s.Until = answer.Failure.Class, answer.Failure.Until
	s.Cost, s.Tokens, s.Unpriced = answer.Cost, answer.Tokens, !answer.Priced
	s.Exit = answer.Exit
	hasFailed := s.Exit != 0 || answer.Failure.Class != ""
	switch s.Kind {
	case journal.Work:
		if !hasFailed {
			s.NoChange = noChangeReason(s.Output)
		}
	case journal.Plan:
		// A plan or a review keeps its start as well as its end, since the main points often come first.
		s.Output = bothEnds(answer.Text, maxPlan)
	case journal.Review:
		s.Output = bothEnds(answer.Text, maxOutput)
		s.Passed, s.GaveVerdict = verdict(answer.Text)
		// A reviewer that fails after it has printed an approval may not have finished its review.
		if s.Passed && hasFailed {
			s.Passed, s.GaveVerdict = false, false
		}
		if s.Passed {
			s.Justified = justification(answer.Text)
		}
	}
}
