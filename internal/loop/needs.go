package loop

import (
	"cmp"
	"fmt"
	"strings"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// accountNeeds are the failures that only a person can mend.
var accountNeeds = map[agent.FailureClass]journal.NeedsKind{
	agent.Login: journal.Login, agent.Account: journal.Account, agent.Trust: journal.Trust,
}

// needsOf says what an agent's step cannot go on without, or is nil.
func (l *loop) needsOf(s *journal.Step) *journal.Needs {
	if kind, ok := accountNeeds[s.Failure]; ok {
		cause := fmt.Sprintf("the %s, %s, cannot work: %s", s.Kind.Role(), s.Agent, text.LastLine(s.Error))
		return &journal.Needs{Kind: kind, Text: cause, Fix: l.team[s.Agent].Fix(s.Failure)}
	}
	if s.Kind != journal.Work || s.TimedOut || s.Failure != "" && s.Failure != agent.Other {
		return nil
	}
	asked := question(s.Output)
	for _, request := range l.Pending(l.run) {
		if !request.Asked.Before(s.Started) && (asked != "" || s.After == s.Before) {
			what := fmt.Sprintf("the worker needs approval to run %s, which would %s", request.Command, request.What)
			return &journal.Needs{Kind: journal.Approval, Text: what, Request: request.ID}
		}
	}
	if asked == "" {
		return nil
	}
	return &journal.Needs{Kind: journal.Question, Text: asked}
}

// question is what a worker asks in its last paragraph, from a line that starts with BLOCKED:.
// The capitals tell it from a denial that the worker only quotes.
func question(answer string) string {
	const mark = "BLOCKED:"
	answer = strings.TrimRight(strings.ReplaceAll(answer, "\r\n", "\n"), "` \t\n")
	paragraph := answer[max(0, strings.LastIndex(answer, "\n\n")):]
	var asked []string
	for line := range strings.Lines(paragraph) {
		bare := strings.TrimLeft(strings.Replace(line, "BLOCKED**:", mark, 1), " \t*_`#>")
		if rest, found := strings.CutPrefix(bare, mark); found {
			asked = []string{strings.Trim(rest, " \t\n*")}
		} else if asked != nil {
			asked = append(asked, strings.TrimSpace(line))
		}
	}
	if asked == nil {
		return ""
	}
	return cmp.Or(strings.TrimSpace(strings.Join(asked, "\n")), "it is blocked, and does not say by what")
}
