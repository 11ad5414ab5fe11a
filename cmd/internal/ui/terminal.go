package ui

import (
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether a person is likely to be at the other end of f.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Colour is an ANSI colour.
type Colour string

// The colours in use.
const (
	Bold   Colour = "1"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// On colours text for f, if f is a terminal and NO_COLOR is not set.
func (c Colour) On(f *os.File, text string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !IsTerminal(f) {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
