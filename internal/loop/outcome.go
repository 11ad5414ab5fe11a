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

func (l *loop) nameOf(s journal.Step) string {
	o := l.run.Options
	switch {
	case s.Kind == journal.Baseline:
		return "baseline verify"
	case s.Kind == journal.Plan || s.Kind == journal.Setup || s.Kind == journal.Land:
		return string(s.Kind)
	case s.Kind == journal.Review && len(o.Reviewers) > 1:
		return fmt.Sprintf("round %d/%d review %d", s.Round, o.MaxRounds, s.Reviewer+1)
	}
	return fmt.Sprintf("round %d/%d %s", s.Round, o.MaxRounds, s.Kind)
}

// announce tells of a finished step.
func (l *loop) announce(s journal.Step) {
	e := journal.Event{Kind: journal.StepFinished, Step: s.Kind, Round: s.Round, Time: time.Now()}
	e.Text = l.nameOf(s) + ": " + l.outcome(s)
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

// outcome says in a few words how a finished step went.
func (l *loop) outcome(s journal.Step) string {
	if s.Kind == journal.Land {
		return cmp.Or(s.Output, "its work is put on the tip")
	}
	var words []string
	add := func(applies bool, text string) {
		if applies {
			words = append(words, text)
		}
	}
	isVerify := !s.Kind.IsAgents()
	add(s.Kind == journal.Plan && strings.TrimSpace(s.Output) != "", "written")
	add(s.Kind == journal.Plan && strings.TrimSpace(s.Output) == "", "none was written")
	add(s.Kind == journal.Work && l.run.ChangedIn(s.Round), "changed the tree")
	add(s.Kind == journal.Work && !l.run.ChangedIn(s.Round), "changed nothing")
	add(isVerify && s.Passed, "passed")
	add(isVerify && !s.Passed, "failed")
	add(s.Kind.IsVerify() && s.Files != "", "and changed "+s.Files)
	add(s.Kind == journal.Work && len(l.now.trespassed) > 0, "fails for the protected "+few(l.now.trespassed))
	add(s.Kind == journal.Review && s.Passed, "approved")
	add(s.Kind == journal.Review && !s.Passed && s.Verdict, "asks for changes")
	add(s.Kind == journal.Review && !s.Verdict, "gave no verdict")
	add(s.TimedOut, "timed out")
	add(s.Silent, "after a long silence")
	add(s.Stuck != "", "got stuck")
	add(s.Exit != 0 && !s.TimedOut && s.Stuck == "", fmt.Sprintf("exit %d", s.Exit))
	add(s.Refused > 0, text.Count(s.Refused, "refused call"))
	outcome := fmt.Sprintf("%s (%s)", strings.Join(words, ", "), text.Length(s.Took))
	if s.Error != "" && !s.TimedOut || isVerify && !s.Passed && strings.TrimSpace(s.Output) != "" {
		outcome += ": " + masked(gist(s))
	}
	return outcome
}
