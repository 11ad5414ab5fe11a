package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/program"
)

// halt says which of continue, break, return and exit is making the shell skip commands. The values are ordered by
// how far they skip, and the code compares them.
type halt int8

const (
	running halt = iota
	haltContinue
	haltBreak
	haltReturn
	haltExit
)

// scope is the state of one shell. A subshell or a branch gets a child scope, whose maps hold only what it changes,
// so making a child is cheap. A subshell's child is thrown away, and a branch's child is merged back.
type scope struct {
	program.Process
	parent   *scope
	vars     map[string][]string // a plain value is a list of one; nil is unset
	funcs    map[string]function
	oldDir   string   // where "cd -" goes
	dirStack []string // the folders that popd returns to
	args     []string // $0, $1 and so on; nil when they are unknown
	halt     halt

	stopsOnError bool // set -e
}

// function is a shell function that the text has defined.
type function struct {
	body      *syntax.Stmt
	inProject bool // one of the project's own scripts defined it
}

// child returns a scope that sees the state of sc, and changes it only through merge.
func (sc *scope) child() *scope {
	c := *sc
	c.Shell = &c
	c.parent, c.vars, c.funcs = sc, nil, nil
	return &c
}

// set assigns a variable in this scope. With no values it unsets the variable, and hides any value in a parent.
func (sc *scope) set(name string, values ...string) {
	if sc.vars == nil {
		sc.vars = map[string][]string{}
	}
	sc.vars[name] = values
}

// get returns a variable's values, and whether the text has assigned or unset it. Unlike variable, it does not look
// at the environment.
func (sc *scope) get(name string) ([]string, bool) {
	for ; sc != nil; sc = sc.parent {
		if values, ok := sc.vars[name]; ok {
			return values, true
		}
	}
	return nil, false
}

func (sc *scope) define(name string, f function) {
	if sc.funcs == nil {
		sc.funcs = map[string]function{}
	}
	sc.funcs[name] = f
}

func (sc *scope) findFunction(name string) (function, bool) {
	for ; sc != nil; sc = sc.parent {
		if f, ok := sc.funcs[name]; ok {
			return f, true
		}
	}
	return function{}, false
}

// merge takes over the state of the child scopes, of which exactly one has run, though it is not known which.
// Whatever the children disagree on becomes unknown.
func (sc *scope) merge(branches ...*scope) {
	least := slices.MinFunc(branches, func(a, b *scope) int { return int(a.halt - b.halt) }).halt
	// A branch that has returned or exited does not reach the next command, so its state does not count.
	branches = slices.DeleteFunc(branches, func(branch *scope) bool { return branch.halt > max(least, haltBreak) })
	first := branches[0]
	sc.halt = least
	sc.args = first.args
	sc.Dir, sc.oldDir, sc.dirStack = first.Dir, first.oldDir, first.dirStack
	sc.WrongDir, sc.stopsOnError = first.WrongDir, first.stopsOnError
	agreed := map[string][]string{}
	for _, branch := range branches {
		if branch.Dir != first.Dir {
			sc.Dir, sc.oldDir, sc.dirStack = unknown, unknown, nil
		}
		if !slices.Equal(branch.args, first.args) {
			sc.args = nil
		}
		for name, f := range branch.funcs {
			sc.define(name, f)
		}
		for name := range branch.vars {
			if _, finished := agreed[name]; !finished {
				agreed[name] = agreedValue(name, branches)
			}
		}
	}
	for name, values := range agreed {
		sc.set(name, values...)
	}
}

// agreedValue returns the values that a variable has in every branch, or an unknown value if they differ.
func agreedValue(name string, branches []*scope) []string {
	values, _ := branches[0].get(name)
	for _, branch := range branches[1:] {
		if other, _ := branch.get(name); !slices.Equal(values, other) {
			return []string{unknown}
		}
	}
	return values
}
