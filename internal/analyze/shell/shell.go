// Package shell walks POSIX shell text as a shell would, without running it, and
// with values that may be partly call.Unknown. It hands each command to package program.
package shell

import (
	"strings"

	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

const (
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

// New is a shell in which nothing has been set.
func New() program.Shell { return &scope{} }

// subshell is a child of sc that runs as p.
func (sc *scope) subshell(p program.Process) *scope {
	child := sc.child()
	child.Process = p
	child.Shell = child
	return child
}

func (sc *scope) Variable(p program.Process, name string) (string, bool) {
	values, set := sc.subshell(p).variable(name)
	return strings.Join(values, " "), set
}

func (sc *scope) With(name, value string) program.Shell {
	child := sc.child()
	child.set(name, value)
	return child
}

func (sc *scope) Command(p program.Process, argv []string, stdin string) result {
	return sc.subshell(p).exec(argv, stdin)
}

func (sc *scope) Script(p program.Process, text string, args []string, stdin string) (result, error) {
	child := sc.subshell(p)
	child.args = args
	r, err := child.interpret(text, stdin)
	if p.By == nil { // it is the agent's own shell, not one that a command starts
		p.Effects.EndDir = child.Dir
	}
	return r, err
}

// interpret parses text and follows it in this shell.
func (sc *scope) interpret(text, stdin string) (result, error) {
	stmts, err := sc.parse(text)
	r := sc.list(stmts, stdin)
	if err != nil {
		return program.UnknownResult(), err
	}
	return r, nil
}
