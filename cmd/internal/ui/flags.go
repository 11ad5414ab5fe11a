package ui

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"time"
)

// Flags is a flag set that never prints or exits by itself, and that takes
// flags after operands as well as before them.
type Flags struct {
	*flag.FlagSet
	usage string
}

// NewFlags makes a flag set. Its usage text is the answer to --help; the first
// paragraph of it is the hint for a mistake.
func NewFlags(usage string) Flags {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	return Flags{set, usage}
}

// List defines a flag that may be repeated.
func (f Flags) List(name string) *[]string {
	var values []string
	f.Func(name, "", func(value string) error { values = append(values, value); return nil })
	return &values
}

// Length defines a flag that takes a duration above zero.
func (f Flags) Length(d *time.Duration, name string) {
	f.Func(name, "", func(text string) (err error) {
		if *d, err = time.ParseDuration(text); err != nil || *d <= 0 {
			return errors.New("it needs a duration such as 90s, 15m or 2h")
		}
		return nil
	})
}

// Operands parses args and returns those that are not flags: at most limit, unless limit is negative.
func (f Flags) Operands(args []string, limit int) ([]string, error) {
	var operands []string
	for len(args) > 0 {
		if err := f.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Println(f.usage)
			return nil, &Error{}
		} else if err != nil {
			return nil, f.Mistake(twoDashes(err.Error()))
		}
		rest := f.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			operands = append(operands, rest...)
			break
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	if limit >= 0 && len(operands) > limit {
		return nil, f.Mistake(fmt.Sprintf("unexpected argument %q", operands[limit]))
	}
	return operands, nil
}

// Mistake is a usage error that shows how the command is called.
func (f Flags) Mistake(what string) error {
	synopsis, _, _ := strings.Cut(f.usage, "\n\n")
	return Usage(errors.New(what), synopsis)
}

// twoDashes rewrites the flag package's messages to name flags as the manual does.
func twoDashes(message string) string {
	return strings.NewReplacer(
		"flag provided but not defined: -", "unknown flag --",
		"argument: -", "argument: --",
		"parse error", "it needs a number",
		"for flag -", "for flag --",
	).Replace(message)
}
