package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// EventKind is what an Event tells of.
type EventKind string

// The kinds, each with what its Text holds.
const (
	StepStarted  EventKind = "step_started"  // the step's name
	Called       EventKind = "call"          // its command or path
	CallFailed   EventKind = "call_failed"   // why
	CallRefused  EventKind = "call_refused"  // why
	Said         EventKind = "said"          // a message of the agent's
	Printed      EventKind = "printed"       // output as it came, and whatever was not understood
	StepFinished EventKind = "step_finished" // the step's name, and how it went
	Notice       EventKind = "notice"        // a wait or a warning
	TaskStarted  EventKind = "task_started"  // its title
	TaskEnded    EventKind = "task_ended"    // how
	RunEnded     EventKind = "run_ended"     // the status and the reason
)

// Event is one thing that happened in a run. The display, the log and status read events, but no decision does.
type Event struct {
	V     store.Version `json:"v"`
	Time  time.Time     `json:"time"`
	Kind  EventKind     `json:"kind"`
	Item  int           `json:"item,omitempty"` // in a backlog's stream, the task that the event is about
	Step  Kind          `json:"step,omitempty"`
	Round int           `json:"round,omitempty"`
	Tool  string        `json:"tool,omitempty"`
	Text  string        `json:"text"`
}

// maxEventLine is far above what Append is given, even with every byte escaped.
const maxEventLine = 1 << 20

// Append adds an event to the run's stream, and returns how many bytes it added.
func (r *Run) Append(e Event) (size int, err error) {
	var line bytes.Buffer
	if err := text.WriteJSON(&line, e); err != nil {
		return 0, err
	}
	return line.Len(), store.Append(r.File(eventsFile), line.Bytes())
}

// Cursor is a place in a run's stream.
type Cursor struct {
	file   string
	offset int64
}

// Events is a cursor at the start of the stream.
func (r *Run) Events() *Cursor { return &Cursor{file: r.File(eventsFile)} }

// Recent returns the latest events, and a cursor after them.
func (r *Run) Recent() (events []Event, after *Cursor) {
	after = r.Events()
	if info, err := os.Stat(after.file); err == nil {
		after.offset = max(0, info.Size()-maxEventLine)
	}
	startsInALine := after.offset > 0
	_ = after.Read(func(e Event) { events = append(events, e) }) // a stream that cannot be read shows nothing
	// The cursor started in the middle of a line, so the first event is only a fragment.
	if startsInALine && len(events) > 0 {
		events = events[1:]
	}
	return events, after
}

// Read hands over each event that has come since the last Read. A line that is no event is handed over as Printed.
func (c *Cursor) Read(use func(Event)) error {
	f, info, err := store.Open(c.file)
	if store.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()
	if info.Size() < c.offset { // a worker has deleted the stream, and it has begun again
		c.offset = 0
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(f, c.offset, info.Size()-c.offset), maxEventLine)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) { // what is left is still being written
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		c.offset += int64(len(line))
		var e Event
		if json.Unmarshal(line, &e) != nil || e.Kind == "" {
			e = Event{Kind: Printed, Text: string(line)}
		}
		use(e)
	}
}

// Action is the last thing that a run was seen to do.
type Action struct {
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

// lastAction returns the latest event that shows what the run is doing, or nil.
func (r *Run) lastAction() *Action {
	// What a built-in agent prints beside its calls is warnings, which would read as the state of the run.
	name, _ := config.AgentName(r.Steps[len(r.Steps)-1].Agent)
	reportsItsCalls := host.IsAgent(name)
	events, _ := r.Recent()
	for _, e := range slices.Backward(events) {
		what := strings.TrimSpace(e.Tool + " " + e.Text)
		if e.Kind == Printed || e.Kind == Said {
			what = text.LastLine(what)
		}
		isNoise := e.Kind == Printed && reportsItsCalls
		if e.Kind != CallFailed && e.Kind != CallRefused && !isNoise && what != "" && !e.Time.IsZero() {
			return &Action{text.Clip(what, 200), e.Time}
		}
	}
	return nil
}
