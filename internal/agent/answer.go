package agent

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/child"
	"loopguard/internal/store"
	"loopguard/internal/sys/text"
)

// Answer is what an agent said, and what it reported of itself.
type Answer struct {
	Text    string
	Error   string // its own report of a failure, never its prose
	Limited bool   // that failure is a usage limit
	Cost    float64
	Tokens  int64
	Denied  []string // the calls that its permission rules refused
}

const (
	maxEvent = 1 << 20 // a longer line of JSON is a tool's output, not the answer
	maxError = 4 << 10
	maxCost  = 1e9
)

// Listener gathers an agent's answer from any amount of output, in bounded memory.
type Listener struct {
	builtin        *builtin
	answer         Answer
	sawEvent       bool
	line           []byte
	stdout, stderr child.Tail
}

// Listen returns a Listener for one run of the agent.
func (a Agent) Listen() *Listener {
	return &Listener{builtin: a.builtin, stdout: child.Tail{Limit: maxEvent}, stderr: child.Tail{Limit: maxError}}
}

// Structured reports whether stdout is JSON for this package rather than text for a person.
func (l *Listener) Structured() bool { return l.builtin != nil && l.builtin.read != nil }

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

func (l *Listener) event(text string) {
	if !store.IsJSON(text) {
		return
	}
	for _, event := range gjson.Parse(text).Array() {
		l.sawEvent = true
		l.builtin.read(event, &l.answer)
	}
}

// Answer is the result, once the agent has ended with the status exit.
func (l *Listener) Answer(exit int) Answer {
	if l.Structured() && l.sawEvent {
		l.event(string(l.line))
	} else if l.Structured() {
		l.event(l.stdout.String()) // one value on many lines
	}
	a := l.answer
	// A figure such as NaN cannot be stored, and one below 0 would undo --max-cost.
	if a.Tokens = max(a.Tokens, 0); !(a.Cost >= 0 && a.Cost <= maxCost) {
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
	"usage limit", "usage_limit", "rate limit", "rate_limit", "rate-limit", "hit your limit", "limit reached", "session limit", "weekly limit",
	"quota", "too many requests", "resource_exhausted", "status 429", "error: 429", "overloaded",
}

func isLimit(message string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(limitPhrases, func(phrase string) bool { return strings.Contains(message, phrase) }) &&
		!strings.Contains(message, "disk quota") && !strings.Contains(message, "context limit")
}

func sum(object gjson.Result, paths ...string) (total int64) {
	for _, path := range paths {
		for _, n := range object.Get(path).Array() {
			total += n.Int()
		}
	}
	return total
}

// readResult reads Claude Code's result, which Qwen Code copies.
func readResult(event gjson.Result, a *Answer) {
	if event.Get("type").Str != "result" && !event.Get("result").Exists() {
		return
	}
	*a = Answer{
		Text:   event.Get("result").Str,
		Cost:   event.Get("total_cost_usd").Float(),
		Tokens: sum(event.Get("usage"), "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
	}
	if event.Get("is_error").Bool() {
		a.Error, a.Text = cmp.Or(a.Text, event.Get("error.message").Str, event.Get("subtype").Str), ""
		a.Limited = event.Get("api_error_status").Int() == 429
	}
	for _, denial := range event.Get("permission_denials").Array() {
		input := denial.Get("tool_input")
		a.Denied = append(a.Denied, strings.TrimSpace(denial.Get("tool_name").Str+" "+cmp.Or(input.Get("command").Str, input.Get("file_path").Str)))
	}
}

func readCodex(event gjson.Result, a *Answer) {
	switch event.Get("type").Str {
	case "item.completed":
		if event.Get("item.type").Str == "agent_message" {
			a.Text = event.Get("item.text").Str
		}
	case "turn.completed": // so any error before it was retried
		a.Error, a.Tokens = "", a.Tokens+sum(event.Get("usage"), "input_tokens", "output_tokens")
	case "turn.failed", "error":
		a.Error = cmp.Or(event.Get("error.message").Str, event.Get("message").Str)
	}
}

func readGemini(event gjson.Result, a *Answer) {
	a.Text, a.Error = event.Get("response").Str, event.Get("error.message").Str
	a.Limited = event.Get("error.code").Int() == 429
	a.Tokens = sum(event, "stats.models.@values.#.tokens.total")
}

func readOpenCode(event gjson.Result, a *Answer) {
	switch part := event.Get("part"); event.Get("type").Str {
	case "text":
		a.Text = part.Get("text").Str
	case "step_finish":
		a.Cost += part.Get("cost").Float()
		a.Tokens += sum(part.Get("tokens"), "input", "output", "reasoning", "cache.read", "cache.write")
	case "error":
		a.Error = cmp.Or(event.Get("error.data.message").Str, event.Get("error.name").Str)
		a.Limited = event.Get("error.data.statusCode").Int() == 429
	}
}
