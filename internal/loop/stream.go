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

// emit adds an event to the stream and shows it. It returns the room that it took.
func (l *loop) emit(e journal.Event) int {
	e.Time = time.Now()
	size, _ := l.run.Append(e) // the record, not the stream, is what a run depends on
	l.Watcher.Saw(e)
	return size
}

func (l *loop) notice(what string) { l.emit(journal.Event{Kind: journal.Notice, Text: what}) }

// stepStream turns what one step's process does into events.
type stepStream struct {
	loop *loop
	step journal.Step

	output, actions int // the room taken
	lastAction      time.Time
	skipped         int
	end             child.Tail
	partial         []byte // the start of a character whose end has not come

	refusals refusals
}

func (l *loop) newStream(s journal.Step) *stepStream {
	return &stepStream{loop: l, step: s, end: child.Tail{Limit: outputEnd}}
}

func (s *stepStream) emit(kind journal.EventKind, tool, what string) int {
	return s.loop.emit(journal.Event{Kind: kind, Step: s.step.Kind, Round: s.step.Round, Tool: tool, Text: what})
}

// hear takes what an agent does.
func (s *stepStream) hear(a agent.Activity) {
	switch {
	case a.Kind == agent.Printed:
		s.print(strings.TrimSuffix(a.Text, "\n") + "\n")
	case a.Kind == agent.Said:
		s.act(journal.Said, "", text.Clip(a.Text, maxMessage))
	case a.Kind == agent.Called:
		s.act(journal.Called, a.Tool, s.subject(a.Subject))
	case a.Outcome == agent.Failed:
		s.act(journal.CallFailed, a.Tool, masked(a.Text))
	case a.Outcome == agent.Refused || a.Outcome == agent.Blocked:
		s.refusals.add(a.Tool+" "+s.subject(a.Subject), a.Outcome == agent.Blocked)
		s.act(journal.CallRefused, a.Tool, masked(a.Text))
	}
}

// subject names the workspace's files from its root.
func (s *stepStream) subject(raw string) string {
	return masked(strings.ReplaceAll(raw, s.loop.run.Root+string(filepath.Separator), ""))
}

func masked(raw string) string {
	return text.Clip(redact.Secrets(text.Clip(raw, 4*maxSubject)), maxSubject)
}

func (s *stepStream) act(kind journal.EventKind, tool, what string) {
	if s.actions > actionsRoom && time.Since(s.lastAction) < time.Second {
		s.skipped++
		return
	}
	s.actions += s.emit(kind, text.Clip(tool, 100), what)
	s.lastAction = time.Now()
}

// Write takes a command's output.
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

func (s *stepStream) print(output string) {
	if s.output >= outputRoom {
		_, _ = io.WriteString(&s.end, output) // a Tail takes anything
	} else if output != "" {
		s.output += s.emit(journal.Printed, "", output)
	}
}

func (s *stepStream) close() {
	rest := s.end.String() + string(s.partial)
	if dropped := s.end.Dropped(); dropped > 0 {
		rest = fmt.Sprintf("\n[%d bytes are left out]\n%s", dropped, rest)
	}
	if s.skipped > 0 {
		rest += fmt.Sprintf("\n[%d calls and messages are left out]\n", s.skipped)
	}
	if rest != "" {
		s.emit(journal.Printed, "", rest)
	}
}
