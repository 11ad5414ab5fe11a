package hook

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/approval"
	"loopguard/internal/call"
	"loopguard/internal/marker"
	"loopguard/internal/store"
	"loopguard/internal/transcript"
	"loopguard/internal/workspace"
)

// signal is a conversation's latest user message, as far as it covers the gap
// between the user's invocation of the skill and the loop's marker.
type signal struct {
	V       store.Version `json:"v"`
	Digest  string        `json:"digest"` // of the text, which is never stored
	Invokes bool          `json:"invokes"`
	Time    time.Time     `json:"time"`
	Roots   []string      `json:"workspaces,omitempty"`  // where the agent was then; it may cd away
	Loaded  time.Time     `json:"skill_loaded,omitzero"` // by the host's clock
}

// sighting is when the hook first saw something that carries no time of its own.
type sighting struct {
	V    store.Version `json:"v"`
	What string        `json:"what"`
	Time time.Time     `json:"time"`
}

var (
	messages  = store.Shelf[signal]{Name: "messages", Keep: 256}
	sightings = store.Shelf[sighting]{Name: "sightings", Keep: 256}
)

func digest(m *call.Message) string { return store.Digest(strings.TrimSpace(m.Text)) }

// messageDigest names the user's message, where every call carries it.
func (f *facts) messageDigest() string {
	if f.call.Message == nil {
		return ""
	}
	return digest(f.call.Message)
}

func inLoop() bool { return call.Getenv(call.EnvRun) != "" }

// sameMessage is how far apart a host's two reports of one typed line may be.
const sameMessage = 2 * time.Second

// noteMessage stores the user message that the call carries, and reports whether it is new.
func (f *facts) noteMessage() bool {
	if loaded := f.call.LoadsSkill; !loaded.IsZero() && !inLoop() {
		f.record("the skill", messages.Update(f.conversation(), func(s *signal) { s.Loaded = loaded }))
	}
	m := f.call.Message
	if m == nil || inLoop() {
		return false
	}
	last, _ := messages.Get(f.conversation())
	same := last.Digest == digest(m)
	// A plain tool call writes no file, unless it ends an invocation or brings an answer.
	_, _, isAnswer := approval.ParseMessage(m.Text)
	if m.Repeated && (same || f.call.Event != call.Prompt && !m.Invokes && !last.Invokes && !isAnswer) {
		return false
	}
	// Some hosts name the skill only in a first report, and send its expansion as the prompt.
	sinceLoaded := m.Time.Sub(last.Loaded)
	m.Invokes = m.Invokes || same && last.Invokes && time.Since(last.Time) < sameMessage ||
		!last.Loaded.IsZero() && sinceLoaded >= 0 && sinceLoaded < sameMessage
	s := signal{Digest: digest(m), Invokes: m.Invokes, Time: time.Now()}
	if m.Invokes && f.placed() {
		s.Roots = f.roots()
	}
	f.record("the user's message", messages.Put(f.conversation(), s))
	return true
}

// signalOver returns the workspace around path in which the user has asked for a loop that has not yet run.
func (f *facts) signalOver(path string) (string, bool) {
	s := f.latestMessage()
	if !s.Invokes {
		return "", false
	}
	roots := s.Roots
	if roots == nil {
		roots = f.roots()
	}
	own, inRepo := workspace.GitRoot(path)
	if inRepo && !f.placed() {
		roots = append([]string{own}, roots...)
	}
	i := slices.IndexFunc(roots, func(root string) bool { return workspace.Contains(root, path) })
	if i < 0 || slices.ContainsFunc(roots, s.answeredIn) || inRepo && own != roots[i] && s.answeredIn(own) {
		return "", false
	}
	return roots[i], true
}

// Invoked lists when the user asked, in each conversation in root, for a loop that has not yet run.
func Invoked(root string) []time.Time {
	times := []time.Time{}
	for _, s := range messages.All() {
		if s.Invokes && slices.Contains(s.Roots, root) && !s.answeredIn(root) {
			times = append(times, s.Time)
		}
	}
	return times
}

// answeredIn reports whether a run has started in root since the message.
func (s *signal) answeredIn(root string) bool {
	stale, _ := marker.Read(root)
	seen, _ := sightings.Get(root)
	return marker.ReadLatest(root).Started.After(s.Time) || stale.Started.After(s.Time) || seen.Time.After(s.Time)
}

// noteLoop remembers a loop that run_loop did not start, since it will leave no journal.
func (f *facts) noteLoop(m marker.Marker) {
	if m.Run == "" && !f.readOnly {
		f.firstSeen(m.Root, strconv.Itoa(m.PID)+" "+m.Lstart, m.Started)
	}
}

// firstSeen is when what was first seen under key, unless its true time is known.
func (f *facts) firstSeen(key, what string, known time.Time) time.Time {
	if seen, ok := sightings.Get(key); ok && seen.What == what {
		return seen.Time
	}
	if known.IsZero() {
		known = time.Now()
	}
	f.record("a sighting", sightings.Put(key, sighting{What: what, Time: known}))
	return known
}

func (f *facts) latestMessage() *signal {
	if f.signal == nil {
		f.signal = &signal{}
		if m := f.call.Message; !inLoop() && (m == nil || m.Invokes) {
			*f.signal = f.mergeSources()
		}
	}
	return f.signal
}

// mergeSources weighs what the prompt event said against the transcript. Either
// may be missing or behind, and either may have lost the command's name to expansion.
func (f *facts) mergeSources() signal {
	s, _ := messages.Get(f.conversation())
	m := f.call.Message
	if m != nil && s.Digest != digest(m) { // it could not be stored
		s = signal{Digest: digest(m), Invokes: true, Time: time.Now()}
	}
	if f.call.Transcript == "" {
		return s
	}
	found, ok := transcript.Latest(workspace.Join(f.dir(), f.call.Transcript), f.host.Record, !s.Invokes)
	switch timeless := found.Time.IsZero(); {
	case !ok:
	case digest(&found.Message) == s.Digest:
		s.Invokes = s.Invokes || found.Invokes
		if !timeless && (m != nil || found.Time.After(s.Time)) {
			s.Time = found.Time
		}
	case m != nil: // the payload itself is never behind
	case found.Time.After(s.Time):
		s = signal{Invokes: found.Invokes, Time: found.Time}
	case timeless && found.Invokes && !s.Invokes && !found.Written.Before(s.Time):
		what := digest(&found.Message) + " " + strconv.FormatInt(found.Offset, 10)
		since := f.firstSeen("message "+f.conversation(), what, time.Time{})
		s = signal{Invokes: since.After(s.Time), Time: since}
	}
	return s
}
