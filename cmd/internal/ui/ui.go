// Package ui is how both commands speak to a person. Results go to stdout;
// errors and progress go to stderr; text from agents is escaped first.
package ui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"

	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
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

// Error ends a command with an exit code. It keeps what is wrong apart from the hint, which says what to try.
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

// Usage returns an error in what the user typed or configured, which exits 2.
func Usage(err error, hint string) error { return &Error{ExitUsage, err, hint} }

// Failed returns an error in carrying out a valid request, which exits 1.
func Failed(err error, hint string) error { return &Error{ExitFailed, err, hint} }

// Exit ends the command with code and no further words.
func Exit(code int) error {
	if code == 0 {
		return nil
	}
	return &Error{Code: code}
}

// Report prints err and its hint on stderr, and returns the exit code. A hint from a lower package outranks the
// command's own, since it is closer to the cause.
func Report(program string, err error) int {
	if err == nil {
		return 0
	}
	known := &Error{Code: ExitFailed, Err: err}
	// An error that names no exit code keeps the default above.
	errors.As(err, &known)
	if known.Err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", program, text.Escape(err.Error()))
	}
	if fix := cmp.Or(hint.Of(err), known.Hint); fix != "" {
		fmt.Fprintf(os.Stderr, "  fix: %s\n", text.Escape(fix))
	}
	return known.Code
}

// Warn says on stderr what the user should know, though the command goes on.
func Warn(program, line string) { fmt.Fprintln(os.Stderr, program+": "+text.Line(line)) }

// JSON prints value on stdout as one line.
func JSON[T any](value T) error { return text.WriteJSON(os.Stdout, value) }

// Config loads the settings for the workspace at root, and reports their problems on stderr.
func Config(program, root string) config.Config {
	c, problems := config.Load(root, host.IsAgent)
	for _, problem := range problems {
		Warn(program, problem.String())
	}
	return c
}
