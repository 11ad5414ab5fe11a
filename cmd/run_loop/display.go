package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// The terminal's control sequences that the live line and the board use.
const (
	wrapOff    = "\x1b[?7l"
	wrapOn     = "\x1b[?7h"
	cursorUp   = "\x1b[A"
	eraseBelow = "\r\x1b[J" // from the start of the cursor's line
)

// display shows a run as it goes: a line for each call and each finished step and, on a terminal,
// one live line below them.
type display struct {
	out *os.File
	// live means that out is a terminal on which a line can be redrawn.
	live bool

	events chan journal.Event
	ended  sync.WaitGroup

	step        journal.Event // the start of the step that is running
	stepIsNamed bool          // the step's name has been printed above its calls
	lastSaid    string
	// tasks is set for a backlog, which has a board in place of the live line.
	tasks atomic.Pointer[func() []journal.Task]
}

// newDisplay starts a display. With asJSON it writes to stderr, and leaves stdout to the JSON. Call close to end it.
func newDisplay(asJSON bool) *display {
	const queueLength = 4096
	d := &display{out: os.Stdout, events: make(chan journal.Event, queueLength)}
	if asJSON {
		d.out = os.Stderr
	}
	d.live = ui.IsTerminal(d.out) && os.Getenv("TERM") != "dumb"
	d.ended.Go(d.show)
	return d
}

// Began prints the run's heading. With Saw, it makes the display a loop.Watcher.
func (d *display) Began(r *journal.Run) {
	fmt.Fprint(d.out, heading(r))
	d.addBoard(r)
}

// addBoard gives a backlog its board. The board is drawn from the record on disk, so that it works the same for wait,
// which runs in another process.
func (d *display) addBoard(r *journal.Run) {
	root, id := r.Root, r.ID
	if r.Backlog == nil || !d.live {
		return
	}
	d.tasks.Store(new(func() []journal.Task {
		now, err := journal.Load(root, id)
		if err != nil {
			return nil
		}
		return now.Result().Tasks
	}))
}

// taskTag returns the prefix that names the task of a backlog's event, or "".
func taskTag(e journal.Event) string {
	if e.Item == 0 {
		return ""
	}
	return fmt.Sprintf("[task %d] ", e.Item)
}

// linesForTask is linesFor for an event of a backlog's task. With a board, only notices get a line, since the board
// shows the rest.
func (d *display) linesForTask(e journal.Event) string {
	switch isCall := e.Kind == journal.Called || e.Kind == journal.CallFailed || e.Kind == journal.CallRefused; {
	case e.Kind == journal.StepStarted || d.live && e.Kind != journal.Notice:
		return ""
	case isCall:
		return d.fit(taskTag(e)+callLine(e)) + "\n"
	}
	return taskTag(e) + text.Line(e.Text) + "\n"
}

// Saw queues an event for the display. It never waits, because a reader that has stalled must not stall the worker. An
// event that is dropped here is still in the log.
func (d *display) Saw(e journal.Event) {
	// Output only feeds the live line, and a flood of it must leave room for the events that stay on the screen.
	if e.Kind == journal.Printed && (!d.live || len(d.events) > cap(d.events)/2) {
		return
	}
	select {
	case d.events <- e:
	default:
	}
}

// close shows the events that are still queued, and erases the live line.
func (d *display) close() {
	close(d.events)
	d.ended.Wait()
}

// show is the display's goroutine. It prints the queued events, and redraws the live line twice a second.
func (d *display) show() {
	tick := time.NewTicker(time.Second / 2)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			d.print("")
		case e, more := <-d.events:
			if !more {
				d.step = journal.Event{}
				d.tasks.Store(nil)
				d.print("")
				return
			}
			changesLiveLine := e.Kind == journal.StepStarted && e.Item == 0
			if lines := d.linesFor(e); lines != "" || changesLiveLine {
				d.print(lines)
			}
		}
	}
}

// linesFor updates the live line's state with an event, and returns the lines that stay on the screen for it.
func (d *display) linesFor(e journal.Event) string {
	if e.Item != 0 {
		return d.linesForTask(e)
	}
	switch e.Kind {
	case journal.StepStarted:
		d.step, d.stepIsNamed, d.lastSaid = e, false, ""
	case journal.Said, journal.Printed:
		d.lastSaid = cmp.Or(text.LastLine(e.Text), d.lastSaid)
	case journal.StepFinished:
		d.step = journal.Event{}
		return text.Line(e.Text) + "\n"
	case journal.Notice:
		d.lastSaid = e.Text
		return text.Line(e.Text) + "\n"
	case journal.Called:
		d.lastSaid = ""
		return d.stepHeading() + d.fit(callLine(e)) + "\n"
	case journal.CallFailed, journal.CallRefused:
		return d.stepHeading() + ui.Red.On(d.out, d.fit(callLine(e))) + "\n"
	}
	return ""
}

// stepHeading returns the step's name before its first call, and "" after that. A step with no calls is shown only by
// its outcome.
func (d *display) stepHeading() string {
	if d.stepIsNamed || d.step.Text == "" {
		return ""
	}
	d.stepIsNamed = true
	return text.Line(d.step.Text) + "\n"
}

// callLine is a call, or what became of it, on one line.
func callLine(e journal.Event) string {
	lead := map[journal.EventKind]string{journal.CallFailed: "  failed:", journal.CallRefused: "  refused:"}[e.Kind]
	return "  " + text.Line(cmp.Or(lead, e.Tool)) + " " + text.Line(strings.Join(strings.Fields(e.Text), " "))
}

// print puts lines above the live line.
func (d *display) print(lines string) {
	if d.live {
		lines = eraseBelow + lines + d.liveLine()
	}
	if lines != "" {
		fmt.Fprint(d.out, lines)
	}
}

// liveLine returns the board, or the line that says which step is running and for how long.
func (d *display) liveLine() string {
	if tasks := d.tasks.Load(); tasks != nil {
		return drawBoard(d.out, (*tasks)())
	}
	if d.step.Text == "" {
		return ""
	}
	line := d.step.Text + ", " + text.Length(time.Since(d.step.Time).Truncate(time.Second)) + " so far"
	if d.lastSaid != "" {
		line += ": " + strings.Join(strings.Fields(d.lastSaid), " ")
	}
	// A line that wraps cannot be erased, and terminals disagree on some widths. So wrapping is switched off.
	return wrapOff + ui.Yellow.On(d.out, d.fit(text.Line(line))) + wrapOn
}

// fit cuts a line to the terminal's width or, in a pipe, to a fixed length.
func (d *display) fit(line string) string {
	const piped = 200
	if width, _, err := term.GetSize(int(d.out.Fd())); err == nil && width > 1 {
		return runewidth.Truncate(line, width-1, "…")
	}
	return text.Clip(line, piped)
}
