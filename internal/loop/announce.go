package loop

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// stepName is how the display and the log name a step, such as "round 2/5 verify".
func (l *loop) stepName(s journal.Step) string {
	o := l.run.Options
	switch {
	case s.Kind == journal.Baseline:
		return "baseline verify"
	case s.Kind == journal.Plan || s.Kind == journal.Setup:
		return string(s.Kind)
	case s.Kind == journal.Merge:
		return "merge"
	case s.Kind == journal.Landing:
		return "landing"
	case s.Kind == journal.Recheck:
		return l.run.RoundName(s.Round) + " verify with the first checks"
	case s.Kind == journal.Review && len(o.Reviewers) > 1:
		return fmt.Sprintf("%s review %d", l.run.RoundName(s.Round), s.Reviewer+1)
	}
	return l.run.RoundName(s.Round) + " " + string(s.Kind)
}

// announce tells the watcher and the observers that a step has finished.
func (l *loop) announce(s journal.Step) {
	e := journal.Event{Kind: journal.StepFinished, Step: s.Kind, Round: s.Round, Time: time.Now()}
	e.Text = l.stepName(s) + ": " + l.describeOutcome(s)
	l.emit(e)
	payload := struct {
		Name config.Event `json:"event"`
		Run  string       `json:"id"`
		journal.Event
	}{config.StepFinished, l.run.ID, e}
	if err := observe.Send(l.Config.Observers, config.StepFinished, payload); err != nil {
		l.notice("could not start the observers: " + err.Error())
	}
}

// describeOutcome says in a few words how a finished step went.
func (l *loop) describeOutcome(s journal.Step) string {
	if s.Kind == journal.Merge {
		return cmp.Or(s.Output, "its work is put on the tip")
	}
	if s.Kind == journal.Landing && !s.Passed {
		return strings.ReplaceAll(whyNotLanded(s), "\n", "; ")
	}
	var words []string
	add := func(applies bool, text string) {
		if applies {
			words = append(words, text)
		}
	}
	isCommand := !s.Kind.RunsAgent()
	add(s.Kind == journal.Plan && strings.TrimSpace(s.Output) != "", "written")
	add(s.Kind == journal.Plan && strings.TrimSpace(s.Output) == "", "none was written")
	add(s.Kind == journal.Work && l.run.ChangedIn(s.Round), "changed the tree")
	add(s.Kind == journal.Work && !l.run.ChangedIn(s.Round), "changed nothing")
	add(isCommand && s.Passed, "passed")
	add(isCommand && !s.Passed, "failed")
	add(s.Kind.IsVerify() && s.Files != "", "and changed "+s.Files)
	protected := l.now.changedProtected
	add(s.Kind == journal.Work && len(protected) > 0, "fails for the protected "+fewPaths(protected))
	add(s.Kind == journal.Review && s.Passed, "approved")
	add(s.Kind == journal.Review && !s.Passed && s.GaveVerdict, "asks for changes")
	add(s.Kind == journal.Review && !s.GaveVerdict, "gave no verdict")
	add(s.TimedOut, "timed out")
	add(s.Silent, "after a long silence")
	add(s.Stuck != "", "got stuck")
	add(s.Exit != 0 && !s.TimedOut && s.Stuck == "", fmt.Sprintf("exit %d", s.Exit))
	add(s.RefusedCount > 0, text.Count(s.RefusedCount, "refused call"))
	outcome := fmt.Sprintf("%s (%s)", strings.Join(words, ", "), text.Length(s.Took))
	agentSaidWhy := s.Error != "" && !s.TimedOut
	commandSaidWhy := isCommand && !s.Passed && strings.TrimSpace(s.Output) != ""
	if agentSaidWhy || commandSaidWhy {
		// The line may come from a test's output, and goes to observers, so secrets in it are masked.
		outcome += ": " + masked(summaryLine(s))
	}
	return outcome
}
