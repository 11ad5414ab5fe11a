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

// needsOf returns what an agent's step needs from a person before it can go on, or nil.
func (l *loop) needsOf(s *journal.Step) *journal.Needs {
	if kind, ok := accountNeeds[s.Failure]; ok {
		cause := fmt.Sprintf("the %s, %s, cannot work: %s", s.Kind.Role(), s.Agent, text.LastLine(s.Error))
		return &journal.Needs{Kind: kind, Text: cause, Fix: l.agents[s.Agent].Fix(s.Failure)}
	}
	if s.Kind != journal.Work || s.TimedOut || s.Failure != "" && s.Failure != agent.Other {
		return nil
	}
	asked := question(s.Output)
	// A worker that changed files and asked nothing has found a way on without the approval.
	gaveUp := asked != "" || s.After == s.Before
	for _, request := range l.OpenRequests(l.run) {
		if gaveUp && !request.Asked.Before(s.Started) {
			what := fmt.Sprintf("the worker needs approval to run %s, which would %s", request.Command, request.What)
			return &journal.Needs{Kind: journal.Approval, Text: what, Request: request.ID}
		}
	}
	if asked == "" {
		return nil
	}
	return &journal.Needs{Kind: journal.Question, Text: asked}
}

// question returns what a worker asks in its last paragraph, from a line that starts with BLOCKED:, or "". The capitals
// tell a question from a denial that the worker only quotes, which starts with "Blocked".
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
