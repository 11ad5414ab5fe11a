package agent

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

const (
	maxEvent = 1 << 20 // a longer line of JSON is a tool's output, not the answer
	maxError = 4 << 10
	maxCost  = 1e9
)

// Listener gathers an agent's answer from any amount of output, in bounded memory.
type Listener struct {
	builtin        *host.Host
	answer         host.Answer
	sawEvent       bool
	line           []byte
	stdout, stderr child.Tail
}

// Listen returns a Listener for one run of the agent.
func (a Agent) Listen() *Listener {
	return &Listener{builtin: a.builtin, stdout: child.Tail{Limit: maxEvent}, stderr: child.Tail{Limit: maxError}}
}

// Structured reports whether stdout is JSON for this package rather than text for a person.
func (l *Listener) Structured() bool { return l.builtin != nil && l.builtin.Headless.Read != nil }

// Stderr takes the agent's stderr.
func (l *Listener) Stderr() io.Writer { return &l.stderr }

// Write takes the agent's stdout.
func (l *Listener) Write(p []byte) (int, error) {
	for rest := p; l.Structured() && len(rest) > 0; {
		part, after, ended := bytes.Cut(rest, []byte("\n"))
		if len(l.line) <= maxEvent {
			l.line = append(l.line, part...)
		}
		if ended {
			if len(l.line) <= maxEvent && bytes.HasPrefix(l.line, []byte(`{"`)) {
				l.event(string(l.line))
			}
			l.line = l.line[:0]
		}
		rest = after
	}
	return l.stdout.Write(p)
}

func (l *Listener) event(line string) {
	if !store.IsJSON(line) {
		return
	}
	for _, event := range gjson.Parse(line).Array() {
		l.sawEvent = true
		l.builtin.Headless.Read(event, &l.answer)
	}
}

// Answer is the result, once the agent has ended with the status exit.
func (l *Listener) Answer(exit int) host.Answer {
	if l.Structured() && l.sawEvent {
		l.event(string(l.line))
	} else if l.Structured() {
		l.event(l.stdout.String()) // one value on many lines
	}
	a := l.answer
	// A figure such as NaN cannot be stored, and one below 0 would undo --max-cost.
	a.Tokens = max(a.Tokens, 0)
	if !(a.Cost >= 0 && a.Cost <= maxCost) {
		a.Cost = 0
	}
	if !l.sawEvent {
		a.Text = l.stdout.String()
	}
	if exit != 0 && a.Error == "" {
		a.Error = strings.TrimSpace(l.stderr.String())
	}
	switch {
	case l.builtin == nil: // its stderr may be any program's, so only the plainest words count
		a.Limited = strings.Contains(strings.ToLower(text.LastLine(a.Error)), "usage limit")
	case exit != 0 && !l.sawEvent:
		a.Error = cmp.Or(a.Error, text.LastLine(a.Text))
		fallthrough
	default:
		a.Limited = a.Limited || isLimit(a.Error)
	}
	return a
}

var limitPhrases = []string{
	"usage limit", "usage_limit", "rate limit", "rate_limit", "rate-limit", "hit your limit", "limit reached",
	"session limit", "weekly limit", "quota", "too many requests", "resource_exhausted", "status 429", "error: 429",
	"overloaded",
}

func isLimit(message string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(limitPhrases, func(phrase string) bool { return strings.Contains(message, phrase) }) &&
		!strings.Contains(message, "disk quota") && !strings.Contains(message, "context limit")
}
