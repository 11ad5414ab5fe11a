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

// display shows a run as it goes: a line for each call and each finished step and, on a terminal,
// one live line below them.
type display struct {
	out  *os.File
	live bool

	events chan journal.Event
	ended  sync.WaitGroup

	step    journal.Event // the start of the step that is running
	named   bool          // its name has been printed
	lastSay string
	// tasks is set for a backlog, which has a board in place of the live line.
	tasks atomic.Pointer[func() []journal.Task]
}

// newDisplay leaves stdout to the JSON, if there is to be any.
func newDisplay(asJSON bool) *display {
	const backlog = 4096
	d := &display{out: os.Stdout, events: make(chan journal.Event, backlog)}
	if asJSON {
		d.out = os.Stderr
	}
	d.live = ui.IsTerminal(d.out) && os.Getenv("TERM") != "dumb"
	d.ended.Go(d.show)
	return d
}

func (d *display) Began(r *journal.Run) {
	fmt.Fprint(d.out, heading(r))
	d.follow(r)
}

// follow gives a backlog its board, which is drawn from the record, as wait in another process draws it.
func (d *display) follow(r *journal.Run) {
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

// tag names the task that an event of a backlog is about.
func tag(e journal.Event) string {
	if e.Item == 0 {
		return ""
	}
	return fmt.Sprintf("[task %d] ", e.Item)
}

// takeTasks is take for an event of a backlog. With a board, only what the board will not go on showing stays.
func (d *display) takeTasks(e journal.Event) string {
	switch isCall := e.Kind == journal.Called || e.Kind == journal.CallFailed || e.Kind == journal.CallRefused; {
	case e.Kind == journal.StepStarted || d.live && e.Kind != journal.Notice:
		return ""
	case isCall:
		return d.fit(tag(e)+callLine(e)) + "\n"
	}
	return tag(e) + text.Line(e.Text) + "\n"
}

// Saw never waits: a reader that has stalled must not stall the worker. What is dropped here is still in the log.
func (d *display) Saw(e journal.Event) {
	if e.Kind == journal.Printed && (!d.live || len(d.events) > cap(d.events)/2) {
		return
	}
	select {
	case d.events <- e:
	default:
	}
}

func (d *display) close() {
	close(d.events)
	d.ended.Wait()
}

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
			if lines := d.take(e); lines != "" || e.Kind == journal.StepStarted && e.Item == 0 {
				d.print(lines)
			}
		}
	}
}

// take notes an event, and returns the lines that stay on the screen for it.
func (d *display) take(e journal.Event) string {
	if e.Item != 0 {
		return d.takeTasks(e)
	}
	switch e.Kind {
	case journal.StepStarted:
		d.step, d.named, d.lastSay = e, false, ""
	case journal.Said, journal.Printed:
		d.lastSay = cmp.Or(text.LastLine(e.Text), d.lastSay)
	case journal.StepFinished:
		d.step = journal.Event{}
		return text.Line(e.Text) + "\n"
	case journal.Notice:
		d.lastSay = e.Text
		return text.Line(e.Text) + "\n"
	case journal.Called:
		d.lastSay = ""
		return d.nameOnce() + d.fit(callLine(e)) + "\n"
	case journal.CallFailed, journal.CallRefused:
		return d.nameOnce() + ui.Red.On(d.out, d.fit(callLine(e))) + "\n"
	}
	return ""
}

// nameOnce heads a step's calls. A step with none needs only its outcome.
func (d *display) nameOnce() string {
	if d.named || d.step.Text == "" {
		return ""
	}
	d.named = true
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
		lines = "\r\x1b[J" + lines + d.liveLine()
	}
	if lines != "" {
		fmt.Fprint(d.out, lines)
	}
}

func (d *display) liveLine() string {
	if tasks := d.tasks.Load(); tasks != nil {
		return board(d.out, (*tasks)())
	}
	if d.step.Text == "" {
		return ""
	}
	line := d.step.Text + ", " + text.Length(time.Since(d.step.Time).Truncate(time.Second)) + " so far"
	if d.lastSay != "" {
		line += ": " + strings.Join(strings.Fields(d.lastSay), " ")
	}
	// A line that wraps cannot be erased, and terminals disagree on some widths. So wrapping is switched off.
	return "\x1b[?7l" + ui.Yellow.On(d.out, d.fit(text.Line(line))) + "\x1b[?7h"
}

// fit cuts a line to the terminal's width.
func (d *display) fit(line string) string {
	const piped = 200
	if width, _, err := term.GetSize(int(d.out.Fd())); err == nil && width > 1 {
		return runewidth.Truncate(line, width-1, "…")
	}
	return text.Clip(line, piped)
}
