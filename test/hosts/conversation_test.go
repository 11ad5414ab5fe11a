//go:build hosts

package hosts

import (
	"strings"
	"testing"
	"time"
)

// patience only catches a hang; it measures no speed.
const patience = 2 * time.Minute

// maxQueued is how far a script may run ahead of its host.
const maxQueued = 100

// conversation is the model's side of one turn: tool calls, then an answer.
// The test writes the script as it goes, and the host waits for each move as it would for a slow model,
// so whatever the test does between two moves happens between two steps of the host.
type conversation struct {
	t      testing.TB
	phrase string
	moves  chan move
	begun  *awaited
	exited *awaited // the host's output, if the test started the host itself

	open *call // sent, with no result yet; the model's lock guards it
}

// move is a tool call or, without one, the final answer.
type move struct {
	call   *call
	answer string
}

// call is a tool call that the model makes.
type call struct {
	tool
	id       string
	returned *awaited
	request  string // the whole of the one that returned it
}

// awaited is a text that arrives once.
type awaited struct {
	text    string
	arrived chan struct{}
}

func newAwaited() *awaited { return &awaited{arrived: make(chan struct{})} }

func (a *awaited) deliver(text string) {
	a.text = text
	close(a.arrived)
}

func (a *awaited) delivered() bool {
	select {
	case <-a.arrived:
		return true
	default:
		return false
	}
}

func newConversation(t testing.TB, phrase string) *conversation {
	return &conversation{t: t, phrase: phrase, moves: make(chan move, maxQueued), begun: newAwaited(), exited: newAwaited()}
}

// queue adds a tool call to the script, without waiting for the host.
func (c *conversation) queue(use tool) *call {
	next := &call{tool: use, id: newID("call"), returned: newAwaited()}
	c.moves <- move{call: next}
	return next
}

// answer ends the script with the model's final text, without waiting for the host.
func (c *conversation) answer(text string) { c.moves <- move{answer: text} }

// result waits for what the host tells the model of a queued call.
func (c *conversation) result(of *call) string {
	c.t.Helper()
	return c.await("the result of "+of.name+" "+of.input, of.returned)
}

// do makes a tool call and returns its result.
func (c *conversation) do(use tool) string {
	c.t.Helper()
	return c.result(c.queue(use))
}

// opening waits for the host's first request, and returns its user messages and tool results:
// the prompt, and the past of a resumed session.
func (c *conversation) opening() string {
	c.t.Helper()
	return c.await("a request", c.begun)
}

func (c *conversation) await(what string, a *awaited) string {
	c.t.Helper()
	select {
	case <-a.arrived:
	case <-c.exited.arrived:
		if !a.delivered() {
			c.t.Fatalf("%q: the host exited before it sent %s\n%s", c.phrase, what, c.exited.text)
		}
	case <-time.After(patience):
		c.t.Fatalf("%q: gave up waiting for %s", c.phrase, what)
	}
	return a.text
}

// begins takes r as the first request, if it is.
func (c *conversation) begins(r request) bool {
	if c.begun.delivered() || !strings.Contains(r.userText, c.phrase) {
		return false
	}
	text := r.userText
	for _, result := range r.results {
		text += "\n" + result.text
	}
	c.begun.deliver(text)
	return true
}

// continues takes the open call's result from r, if it is there.
func (c *conversation) continues(r request) bool {
	for _, result := range r.results {
		// Gemini CLI adds to the id that it was given.
		if c.open != nil && strings.Contains(result.callID, c.open.id) {
			c.open.request = r.body
			c.open.returned.deliver(result.text)
			c.open = nil
			return true
		}
	}
	return false
}
