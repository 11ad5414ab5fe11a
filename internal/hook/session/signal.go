package session

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/host/transcript"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
)

// Signal is a conversation's latest user message, as far as it covers the gap
// between the user's invocation of the skill and the loop's marker.
type Signal struct {
	Digest  string    `json:"digest"` // of the text, which is never stored
	Invokes bool      `json:"invokes"`
	Time    time.Time `json:"time"`
	Roots   []string  `json:"workspaces,omitempty"`  // where the agent was then; it may cd away
	Loaded  time.Time `json:"skill_loaded,omitzero"` // by the host's clock
}

// AnsweredIn reports whether a loop has started in root since the message. A backlog holds no marker there, so it
// counts only once it has ended.
func (s Signal) AnsweredIn(root string) bool {
	return marker.StartedSince(root, s.Time) && !runs.BacklogSince(root, s.Time)
}

func digest(m *call.Message) string {
	if m == nil {
		return ""
	}
	return store.Digest(strings.TrimSpace(m.Text))
}

// IsNews reports whether the message that a call carries has to be stored.
// A plain tool call writes no file, unless it starts or ends an invocation, or brings an answer.
func (r *Record) IsNews(m *call.Message, event call.Event) bool {
	if !m.Repeated {
		return true
	}
	_, isAnswer := call.ParseAnswer(m.Text)
	return r.Message.Digest != digest(m) && (event == call.Prompt || m.Invokes || r.Message.Invokes || isAnswer)
}

// Hear takes in a new message from the user, who is in the workspaces roots. It ends the denials and repeats before it.
func (r *Record) Hear(m *call.Message, roots []string, now time.Time) {
	// Some hosts name the skill only in a first report of a typed line, and send its expansion as the prompt.
	const sameLine = 2 * time.Second
	last := r.Message
	reportedBefore := last.Invokes && last.Digest == digest(m) && now.Sub(last.Time) < sameLine
	sinceLoaded := m.Time.Sub(last.Loaded)
	justLoaded := !last.Loaded.IsZero() && sinceLoaded >= 0 && sinceLoaded < sameLine

	r.Message = Signal{Digest: digest(m), Invokes: m.Invokes || reportedBefore || justLoaded, Time: now}
	if r.Message.Invokes {
		r.Message.Roots = roots
	}
	r.Denials = Denials{}
	r.Repeats.Clear()
}

// Told is the signal by what the hook has been told: in a prompt event, or in this call, if it carries the message.
func (r *Record) Told(carried *call.Message, now time.Time) Signal {
	if carried != nil && r.Message.Digest != digest(carried) { // it could not be stored
		return Signal{Digest: digest(carried), Invokes: carried.Invokes, Time: now}
	}
	return r.Message
}

// Weigh is the signal once the transcript's latest message is known too. Either source may be missing or behind,
// and either may have lost the command's name to expansion. It also returns what the record's Seen should be.
func (r *Record) Weigh(found transcript.Found, carried *call.Message, now time.Time) (Signal, marker.Sighting) {
	s, seen := r.Told(carried, now), r.Seen
	timeless := found.Time.IsZero()
	switch {
	case digest(&found.Message) == s.Digest:
		s.Invokes = s.Invokes || found.Invokes
		if !timeless && (carried != nil || found.Time.After(s.Time)) {
			s.Time = found.Time
		}
	case carried != nil: // the payload itself is never behind
	case found.Time.After(s.Time):
		s = Signal{Invokes: found.Invokes, Time: found.Time}
	case timeless && found.Invokes && !s.Invokes && !found.Written.Before(s.Time):
		if what := digest(&found.Message) + " " + strconv.FormatInt(found.Offset, 10); what != seen.What {
			seen = marker.Sighting{What: what, Time: now}
		}
		s = Signal{Invokes: seen.Time.After(s.Time), Time: seen.Time}
	}
	return s, seen
}

// Invoked lists when the user asked, in each conversation in root, for a loop that has not yet run.
func Invoked(root string) []time.Time {
	times := []time.Time{}
	for _, r := range All() {
		if s := r.Message; s.Invokes && slices.Contains(s.Roots, root) && !s.AnsweredIn(root) {
			times = append(times, s.Time)
		}
	}
	return times
}
