package loop

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"loopguard/internal/agent"
	"loopguard/internal/event/redact"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

// A noisy step must not fill the disk. Of its output the stream keeps the start and the end,
// and past actionsRoom it takes one call or message a second.
const (
	outputRoom  = 1 << 20
	outputEnd   = 64 << 10
	actionsRoom = 1 << 20
	maxSubject  = 500
	maxMessage  = 4 << 10
)

// emit adds an event to the run's stream and shows it. It returns how many bytes it added.
func (l *loop) emit(e journal.Event) int {
	e.Time = time.Now()
	size, _ := l.run.Append(e) // a run depends on its record, and goes on without its stream
	l.Watcher.Saw(e)
	return size
}

// notice emits a warning or the start of a wait, which the display always shows.
func (l *loop) notice(what string) { l.emit(journal.Event{Kind: journal.Notice, Text: what}) }

// stepStream turns what one step's process does into events.
type stepStream struct {
	loop *loop
	step journal.Step

	outputBytes, actionBytes int // how much of outputRoom and actionsRoom is used
	lastAction               time.Time
	skipped                  int
	// tail holds the end of the output that came after outputRoom was used up.
	tail    child.Tail
	partial []byte // the start of a character whose end has not come

	refusals refusals
}

func (l *loop) newStream(s journal.Step) *stepStream {
	return &stepStream{loop: l, step: s, tail: child.Tail{Limit: outputEnd}}
}

func (s *stepStream) emit(kind journal.EventKind, tool, what string) int {
	return s.loop.emit(journal.Event{Kind: kind, Step: s.step.Kind, Round: s.step.Round, Tool: tool, Text: what})
}

// recordActivity turns one thing that an agent did into an event.
func (s *stepStream) recordActivity(a agent.Activity) {
	switch {
	case a.Kind == agent.Printed:
		s.print(strings.TrimSuffix(a.Text, "\n") + "\n")
	case a.Kind == agent.Said:
		s.emitAction(journal.Said, "", text.Clip(a.Text, maxMessage))
	case a.Kind == agent.Called:
		s.emitAction(journal.Called, a.Tool, s.subject(a.Subject))
	case a.Outcome == agent.Failed:
		s.emitAction(journal.CallFailed, a.Tool, masked(a.Text))
	case a.Outcome == agent.Refused || a.Outcome == agent.Blocked:
		s.refusals.add(a.Tool+" "+s.subject(a.Subject), a.Text, a.Outcome == agent.Blocked)
		s.emitAction(journal.CallRefused, a.Tool, masked(a.Text))
	}
}

// subject prepares a call's command or path for the stream: paths start at the workspace's root, and secrets are
// masked.
func (s *stepStream) subject(raw string) string {
	return masked(strings.ReplaceAll(raw, s.loop.run.Root+string(filepath.Separator), ""))
}

// masked hides the secrets in a text and shortens it. The last cut comes after the masking, because a secret that is
// cut in two may no longer be recognised.
func masked(raw string) string {
	return text.Clip(redact.Secrets(text.Clip(raw, 4*maxSubject)), maxSubject)
}

// emitAction emits a call or a message, unless the step has used up actionsRoom and the last was under a second ago.
func (s *stepStream) emitAction(kind journal.EventKind, tool, what string) {
	if s.actionBytes > actionsRoom && time.Since(s.lastAction) < time.Second {
		s.skipped++
		return
	}
	s.actionBytes += s.emit(kind, text.Clip(tool, 100), what)
	s.lastAction = time.Now()
}

// Write takes a command's output. It holds back a character that is split between two writes, since JSON would replace
// each half.
func (s *stepStream) Write(p []byte) (int, error) {
	data := append(s.partial, p...)
	whole := len(data)
	for i := max(0, len(data)-utf8.UTFMax); i < len(data); i++ {
		if !utf8.FullRune(data[i:]) {
			whole = min(whole, i)
		}
	}
	s.print(string(data[:whole]))
	s.partial = slices.Clone(data[whole:])
	return len(p), nil
}

// print emits a command's output until outputRoom is used up. After that, it keeps only the end, for close to emit.
func (s *stepStream) print(output string) {
	output = text.WithoutColours(output)
	if s.outputBytes >= outputRoom {
		_, _ = io.WriteString(&s.tail, output) // a Tail takes anything
	} else if output != "" {
		s.outputBytes += s.emit(journal.Printed, "", output)
	}
}

// close emits the end of the output, and says how much was left out.
func (s *stepStream) close() {
	rest := s.tail.String() + string(s.partial)
	if dropped := s.tail.Dropped(); dropped > 0 {
		rest = fmt.Sprintf("\n[%d bytes are left out]\n%s", dropped, rest)
	}
	if s.skipped > 0 {
		rest += fmt.Sprintf("\n[%d calls and messages are left out]\n", s.skipped)
	}
	if rest != "" {
		s.emit(journal.Printed, "", rest)
	}
}
