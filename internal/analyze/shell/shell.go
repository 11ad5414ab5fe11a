// Package shell walks POSIX shell text as a shell would, without running it, and
// with values that may be partly call.Unknown. It hands each command to package program.
package shell

import (
	"strings"

	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

const (
	// maxWord bounds the bytes that one word may expand to. A longer word becomes unknown.
	maxWord     = 64 << 10
	unknown     = call.Unknown
	unknownLine = program.UnknownLine
	fails       = program.Fails
	maybe       = program.Maybe
	succeeds    = program.Succeeds
)

type (
	result = program.Result
	status = program.Status
)

// New returns a shell in which nothing has been set.
func New() program.Shell { return &scope{} }

// subshell returns a child scope that runs as the process p.
func (sc *scope) subshell(p program.Process) *scope {
	child := sc.child()
	child.Process = p
	child.Shell = child
	return child
}

// Variable implements program.Shell. The elements of an array are joined with spaces.
func (sc *scope) Variable(p program.Process, name string) (string, bool) {
	values, set := sc.subshell(p).variable(name)
	return strings.Join(values, " "), set
}

// With implements program.Shell.
func (sc *scope) With(name, value string) program.Shell {
	child := sc.child()
	child.set(name, value)
	return child
}

// Command implements program.Shell.
func (sc *scope) Command(p program.Process, argv []string, stdin string) result {
	return sc.subshell(p).exec(argv, stdin)
}

// Script implements program.Shell.
func (sc *scope) Script(p program.Process, text string, args []string, stdin string) (result, error) {
	child := sc.subshell(p)
	child.args = args
	r, err := child.interpret(text, stdin)
	// No command started this shell, so it is the agent's own, and its last folder may carry over to the next call.
	if p.By == nil {
		p.Effects.EndDir = child.Dir
	}
	return r, err
}

// interpret parses text and follows it in this shell. After a syntax error it still follows what bash would have
// run.
func (sc *scope) interpret(text, stdin string) (result, error) {
	stmts, err := sc.parse(text)
	r := sc.statements(stmts, stdin)
	if err != nil {
		return program.UnknownResult(), err
	}
	return r, nil
}
