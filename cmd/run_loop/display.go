package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// display shows a run as it goes: a line for each finished step and, on a
// terminal, one live line below them.
type display struct {
	out  *os.File
	live bool

	mu     sync.Mutex
	doing  string
	since  time.Time // when the run would have begun, had it never been interrupted
	closed bool
}

func newDisplay(asJSON bool) *display {
	d := &display{out: os.Stdout}
	if asJSON {
		d.out = os.Stderr
	}
	d.live = ui.IsTerminal(d.out) && os.Getenv("TERM") != "dumb"
	return d
}

func (d *display) Began(r *journal.Run) {
	d.change(func() { d.since = time.Now().Add(-r.Spent) }, heading(r))
	go func() {
		for d.live && d.change(nil, "") {
			time.Sleep(time.Second)
		}
	}()
}

func (d *display) Doing(what string) { d.change(func() { d.doing = what }, "") }

func (d *display) Line(line string) { d.change(nil, text.Line(line)+"\n") }

func (d *display) close() { d.change(func() { d.closed = true }, "") }

// change prints text above the live line, and reports whether the display is still open.
func (d *display) change(update func(), text string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return false
	}
	if update != nil {
		update()
	}
	if d.live {
		text = "\r\x1b[K" + text + d.liveLine()
	}
	if text != "" {
		fmt.Fprint(d.out, text)
	}
	return true
}

// liveLine is cut to the terminal's width, since a line that wraps cannot be erased.
func (d *display) liveLine() string {
	if d.closed || d.doing == "" {
		return ""
	}
	line := fmt.Sprintf("%s, %s so far", d.doing, text.Length(time.Since(d.since).Truncate(time.Second)))
	if width, _, err := term.GetSize(int(d.out.Fd())); err == nil && width > 1 {
		line = text.Clip(line, width-1)
	}
	return ui.Yellow.On(d.out, line)
}
