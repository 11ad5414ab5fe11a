package loop

import (
	"cmp"
	"fmt"
	"strings"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/lazy"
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

// blockedMark matches the line with which a worker asks, and its group is the rest of that line. The capitals tell a
// question from a denial that the worker only quotes, which starts with "Blocked".
var blockedMark = lazy.Regexp(`^[\s>]*` + markdown + `BLOCKED[*_]*:(.*)`)

// optionsStart matches the start of a list, a table or a block of code.
var optionsStart = lazy.Regexp("^(?:[-*+•] |[*(]*(?:\\d+|[A-Za-z])[.)]|\\**Options?\\b|\\||```)")

// question returns all that a worker asks, from its last line that starts with BLOCKED:, or "". A worker that says that
// it was blocked, and then goes on to tell of something else, asks nothing.
func question(answer string) string {
	answer = strings.TrimRight(strings.ReplaceAll(answer, "\r\n", "\n"), "` \t\n")
	var lines []string
	for line := range strings.Lines(answer) {
		if match := blockedMark().FindStringSubmatch(line); match != nil {
			lines = []string{strings.Trim(match[1], " \t*")}
		} else if lines != nil {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	if lines == nil {
		return ""
	}
	asked := strings.TrimSpace(strings.Join(lines, "\n"))
	first, rest, goesOn := strings.Cut(asked, "\n\n")
	isStillAsking := strings.Contains(asked, "?") || strings.HasSuffix(first, ":") || lines[0] == "" ||
		optionsStart().MatchString(strings.TrimSpace(rest))
	if goesOn && !isStillAsking {
		return ""
	}
	return cmp.Or(asked, "it is blocked, and does not say by what")
}
