// Package hint lets an error say what to try, apart from what is wrong. How either is shown is up to the command.
package hint

import "errors"

// Error is an error with a way forward.
type Error struct {
	Err  error
	Hint string
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Add gives err a hint.
func Add(err error, hint string) error { return &Error{Err: err, Hint: hint} }

// Of is the outermost hint in err, or "".
func Of(err error) string {
	if hinted, ok := errors.AsType[*Error](err); ok {
		return hinted.Hint
	}
	return ""
}
