// Package ui is how both commands speak to a person. Results go to stdout;
// errors and progress go to stderr; text from agents is escaped first.
package ui

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// The exit codes that the commands share.
const (
	ExitFailed  = 1
	ExitUsage   = 2
	ExitBusy    = 3
	ExitBreaker = 4
	ExitTimeout = 124
	ExitSignal  = 128 // plus the signal's number
)

// Error says what is wrong and, apart from that, what to try.
type Error struct {
	Code int
	Err  error // nil when the command has already said all there is to say
	Hint string
}

func (e *Error) Error() string {
	if e.Err == nil {
		return "exit status " + strconv.Itoa(e.Code)
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Usage is an error in what the user typed or configured.
func Usage(err error, hint string) error { return &Error{ExitUsage, err, hint} }

// Failed is an error in carrying out a valid request.
func Failed(err error, hint string) error { return &Error{ExitFailed, err, hint} }

// Exit ends the command with code and no further words.
func Exit(code int) error {
	if code == 0 {
		return nil
	}
	return &Error{Code: code}
}

// Report prints err for the user and returns the exit code.
func Report(program string, err error) int {
	if err == nil {
		return 0
	}
	known := &Error{Code: ExitFailed, Err: err}
	errors.As(err, &known)
	if known.Err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, Escape(err.Error()))
	}
	if known.Hint != "" {
		fmt.Fprintf(os.Stderr, "  fix: %s\n", Escape(known.Hint))
	}
	return known.Code
}

// JSON prints value on stdout as one line.
func JSON[T any](value T) error { return WriteJSON(os.Stdout, value) }

// WriteJSON writes value to w as one line, leaving <, > and & readable.
func WriteJSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

// Escape spells out the characters that could drive a terminal or reorder what
// it shows. Newlines and tabs stay.
func Escape(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case r != '\n' && r != '\t' && (unicode.IsControl(r) || reorders(r)):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}

func reorders(r rune) bool { return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 }

// Line escapes text and puts it on one line.
func Line(text string) string { return strings.ReplaceAll(Escape(text), "\n", `\n`) }

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		if count++; count == limit {
			cut = i
		} else if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// Count is "1 round" or "2 rounds".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Length is a duration as a person would write it: 0.4s, 12s, 3m5s, 8h.
func Length(d time.Duration) string {
	if d < 10*time.Second {
		return strconv.FormatFloat(d.Round(100*time.Millisecond).Seconds(), 'f', -1, 64) + "s"
	}
	text := strings.Replace(d.Round(time.Second).String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}

// IsTerminal reports whether a person is likely to be at the other end of f.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Colour is an ANSI colour.
type Colour string

// The colours in use.
const (
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// On colours text for f, if f is a terminal and NO_COLOR is not set.
func (c Colour) On(f *os.File, text string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !IsTerminal(f) {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
