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

// Prompt is what the hook keeps of the user's latest message. A message that invokes the skill arms the delegation
// guard at once, which covers the time until the loop has written its marker.
type Prompt struct {
	Digest  string    `json:"digest"` // of the text, which is never stored
	Invokes bool      `json:"invokes"`
	Time    time.Time `json:"time"`
	Roots   []string  `json:"workspaces,omitempty"`  // where the agent was then; it may cd away
	Loaded  time.Time `json:"skill_loaded,omitzero"` // when the host loaded the skill, by its own clock
	Turn    string    `json:"turn,omitempty"`        // the host's id for the turn that it began
	// Delivery is how it reached the hook, so that a second hook line does not bring a second message.
	Delivery call.Delivery `json:"delivery,omitzero"`
	// StopReasons holds a digest of each prompt since that was only another hook's reason for blocking a stop.
	StopReasons []string `json:"stop_reasons,omitempty"`
}

// NoteStopReason records that a prompt was not the user's, although the transcript will show it as theirs.
func (s *Prompt) NoteStopReason(m *call.Message) {
	const most = 32
	if isUsersAgain := messageDigest(m) == s.Digest; !isUsersAgain && !s.IsStopReason(m) {
		s.StopReasons = append(s.StopReasons[max(0, len(s.StopReasons)-most+1):], messageDigest(m))
	}
}

// IsStopReason reports whether NoteStopReason has been given the message.
func (s *Prompt) IsStopReason(m *call.Message) bool {
	return len(s.StopReasons) > 0 && slices.Contains(s.StopReasons, messageDigest(m))
}

// LoopStartedIn reports whether a loop has started in root since the prompt, which ends the prompt's hold on the guard.
// A backlog keeps no marker in root, so it counts only once it has ended.
func (s Prompt) LoopStartedIn(root string) bool {
	return marker.StartedSince(root, s.Time) && !runs.BacklogSince(root, s.Time)
}

func messageDigest(m *call.Message) string {
	if m == nil {
		return ""
	}
	return store.Digest(strings.TrimSpace(m.Text))
}

// ShouldRecord reports whether the message that a call carries has to be stored. Some hosts repeat the message with
// every tool call. To keep those calls from writing a file, a changed message is stored only if it matters.
func (r *Record) ShouldRecord(m *call.Message, event call.Event) bool {
	if !m.Repeated {
		return true
	}
	if r.Message.Digest == messageDigest(m) {
		return false
	}
	_, isAnswer := call.ParseAnswer(m.Text)
	startsOrEndsInvocation := m.Invokes || r.Message.Invokes
	return event == call.Prompt || startsOrEndsInvocation || isAnswer
}

// DeliverPrompt is RecordPrompt for a message that has come through the hook line via. It stores nothing, and reports
// false, if another line has just brought the same message.
func (r *Record) DeliverPrompt(m *call.Message, via string, roots []string, now time.Time) (isNew bool) {
	input := store.Digest(messageDigest(m), strconv.FormatBool(m.Invokes))
	d := call.Delivery{Input: input, HookLines: []string{via}, Time: now}
	if last := &r.Message.Delivery; last.IsEchoedBy(d) {
		last.HookLines = append(last.HookLines, via)
		return false
	}
	r.RecordPrompt(m, roots, now)
	r.Message.Turn, r.Message.Delivery = m.Turn, d
	return true
}

// RecordPrompt stores a new message from the user, who works in the workspaces roots. It also resets the counts of
// denials and repeats, since the agent has new instructions.
func (r *Record) RecordPrompt(m *call.Message, roots []string, now time.Time) {
	// Some hosts name the skill only in a first report of a typed line, and send its expansion as the prompt.
	const sameLine = 2 * time.Second
	last := r.Message
	reportedBefore := last.Invokes && last.Digest == messageDigest(m) && now.Sub(last.Time) < sameLine
	sinceLoaded := m.Time.Sub(last.Loaded)
	justLoaded := !last.Loaded.IsZero() && sinceLoaded >= 0 && sinceLoaded < sameLine

	r.Message = Prompt{Digest: messageDigest(m), Invokes: m.Invokes || reportedBefore || justLoaded, Time: now}
	if r.Message.Invokes {
		r.Message.Roots = roots
	}
	r.Denials = Denials{}
	r.Repeats.Clear()
}

// ReportedPrompt returns the latest prompt that the host has reported: the message that this call carries, if any, or
// else the one from the last prompt event.
func (r *Record) ReportedPrompt(carried *call.Message, now time.Time) Prompt {
	if carried != nil && r.Message.Digest != messageDigest(carried) { // storing it has failed
		return Prompt{Digest: messageDigest(carried), Invokes: carried.Invokes, Time: now}
	}
	return r.Message
}

// LatestPrompt combines the reported prompt with the latest message found in the transcript. Either source may be
// missing or behind, and either may have lost the skill's name when the host expanded it. The second result is the new
// value for the record's Seen.
func (r *Record) LatestPrompt(found transcript.Found, carried *call.Message, now time.Time) (Prompt, marker.Sighting) {
	s, seen := r.ReportedPrompt(carried, now), r.Seen
	timeless := found.Time.IsZero()
	switch {
	case messageDigest(&found.Message) == s.Digest:
		s.Invokes = s.Invokes || found.Invokes
		if !timeless && (carried != nil || found.Time.After(s.Time)) {
			s.Time = found.Time
		}
	case carried != nil: // the payload itself is never behind
	case found.Time.After(s.Time):
		s = Prompt{Invokes: found.Invokes, Time: found.Time}
	case timeless && found.Invokes && !s.Invokes && !found.Written.Before(s.Time):
		// An invocation without a time is dated by when the hook first saw it at this place in the transcript.
		if what := messageDigest(&found.Message) + " " + strconv.FormatInt(found.Offset, 10); what != seen.What {
			seen = marker.Sighting{What: what, Time: now}
		}
		s = Prompt{Invokes: seen.Time.After(s.Time), Time: seen.Time}
	}
	return s, seen
}

// Invoked lists when the user asked, in each conversation in root, for a loop that has not yet run.
func Invoked(root string) []time.Time {
	times := []time.Time{}
	for _, r := range All() {
		if s := r.Message; s.Invokes && slices.Contains(s.Roots, root) && !s.LoopStartedIn(root) {
			times = append(times, s.Time)
		}
	}
	return times
}
