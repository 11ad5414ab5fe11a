//go:build hosts

package hosts

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

// protocol is one vendor's streaming API.
type protocol struct {
	path   string // how the URL's path ends
	read   func(body gjson.Result) request
	call   func(out stream, c *call)
	answer func(out stream, text string)
}

var protocols = []protocol{anthropicMessages, openAIResponses, openAIChat, geminiContent}

// request is what the model needs to know of a host's request.
type request struct {
	userText string // every user message so far, without tool results
	results  []toolResult
	body     string
}

type toolResult struct{ callID, text string }

// model serves any number of conversations at once, in every protocol.
type model struct {
	t          testing.TB
	url        string
	replies    atomic.Int64
	ownReplies atomic.Int64 // those of them that answer a host's own request

	mu            sync.Mutex
	conversations []*conversation
	refusal       refusal
}

// refusal is an error that the model gives to every request.
type refusal struct {
	status int
	body   string
}

// tokensPerReply is what each protocol reports: one in and one out.
const tokensPerReply = 2

// refuse makes the model fail from now on. The body suits every vendor's client.
func (m *model) refuse(status int, kind, message string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	const body = `{"type":"error","error":{"code":%s,"type":%q,"message":%q}}`
	code := strconv.Itoa(status)
	if kind == "insufficient_quota" { // OpenAI's, whose codes are words
		code = strconv.Quote(kind)
	}
	m.refusal = refusal{status, fmt.Sprintf(body, code, kind, message)}
}

func (m *model) refused(w http.ResponseWriter) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refusal.status == 0 {
		return false
	}
	w.Header().Set("Content-Type", "application/json")
	if m.refusal.status == http.StatusTooManyRequests && !strings.Contains(m.refusal.body, "insufficient_quota") {
		w.Header().Set("Retry-After", "10800")
	}
	w.WriteHeader(m.refusal.status)
	fmt.Fprint(w, m.refusal.body)
	return true
}

func newModel(t testing.TB) *model {
	m := &model{t: t}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// expect returns the model's side of the next conversation that has phrase in a user message.
// Each is used once, and of several that match, the one expected first.
func (m *model) expect(phrase string) *conversation {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := newConversation(m.t, phrase)
	m.conversations = append(m.conversations, c)
	return c
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(protocols, func(p protocol) bool { return strings.HasSuffix(r.URL.Path, p.path) })
	data, err := io.ReadAll(r.Body)
	if i < 0 || err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	if m.refused(w) {
		return
	}
	m.replies.Add(1)
	p, body := protocols[i], gjson.ParseBytes(data)
	asked := p.read(body)
	asked.body = body.Raw
	next := move{answer: "ok"}
	// A request that offers no tools is the host's own, such as for a title, though it quotes the prompt.
	if body.Get("tools.0").Exists() {
		if c := m.route(asked); c != nil {
			select {
			case next = <-c.moves:
				m.played(c, next)
			case <-r.Context().Done():
				return
			case <-m.t.Context().Done():
			}
		}
	} else {
		m.ownReplies.Add(1)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if next.call != nil {
		p.call(stream{w}, next.call)
	} else {
		p.answer(stream{w}, next.answer)
	}
}

// route finds the conversation that r continues or begins. There is none for a host's background agents.
func (m *model) route(r request) *conversation {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range m.conversations {
		if c.continues(r) {
			return c
		}
	}
	for _, c := range m.conversations {
		if c.begins(r) {
			return c
		}
	}
	return nil
}

func (m *model) played(c *conversation, next move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c.open = next.call
}

// stream carries server-sent events.
type stream struct{ io.Writer }

// send writes one event, whose name may be empty.
func send[T any](out stream, name string, event T) {
	if name != "" {
		fmt.Fprintf(out, "event: %s\n", name)
	}
	fmt.Fprintf(out, "data: %s\n\n", toJSON(event))
}

// toJSON is compact and leaves <, > and & alone, as the hosts' own encoders do.
func toJSON[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

func newID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()[:12]) }

// textOf reads content that is either a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var text strings.Builder
	for _, part := range content.Get("#.text").Array() {
		text.WriteString(part.String() + "\n")
	}
	return text.String()
}
