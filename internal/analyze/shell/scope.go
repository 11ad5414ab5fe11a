package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/program"
)

// halt says how far a break, return or exit skips ahead.
type halt int8

const (
	running halt = iota
	haltRound
	haltLoop
	haltFunction
	haltShell
)

// scope is the state of one shell. A subshell or a branch gets a child, which
// holds only what it changes.
type scope struct {
	program.Process
	parent *scope
	vars   map[string][]string // a plain value is a list of one; nil is unset
	funcs  map[string]function
	oldDir string
	pushed []string
	args   []string // $0, $1 and so on; nil when they are unknown
	halt   halt

	stopsOnError bool // set -e
}

type function struct {
	body      *syntax.Stmt
	inProject bool
}

func (sc *scope) child() *scope {
	c := *sc
	c.Shell = &c
	c.parent, c.vars, c.funcs = sc, nil, nil
	return &c
}

func (sc *scope) set(name string, values ...string) {
	if sc.vars == nil {
		sc.vars = map[string][]string{}
	}
	sc.vars[name] = values
}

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

func (sc *scope) function(name string) (function, bool) {
	for ; sc != nil; sc = sc.parent {
		if f, ok := sc.funcs[name]; ok {
			return f, true
		}
	}
	return function{}, false
}

// merge takes over the state after one of several children has run. What they disagree on becomes unknown.
func (sc *scope) merge(ways ...*scope) {
	least := slices.MinFunc(ways, func(a, b *scope) int { return int(a.halt - b.halt) }).halt
	ways = slices.DeleteFunc(ways, func(way *scope) bool { return way.halt > max(least, haltLoop) })
	first := ways[0]
	sc.halt = least
	sc.args = first.args
	sc.Dir, sc.oldDir, sc.pushed = first.Dir, first.oldDir, first.pushed
	sc.Stranded, sc.stopsOnError = first.Stranded, first.stopsOnError
	agreed := map[string][]string{}
	for _, way := range ways {
		if way.Dir != first.Dir {
			sc.Dir, sc.oldDir, sc.pushed = unknown, unknown, nil
		}
		if !slices.Equal(way.args, first.args) {
			sc.args = nil
		}
		for name, f := range way.funcs {
			sc.define(name, f)
		}
		for name := range way.vars {
			if _, done := agreed[name]; !done {
				agreed[name] = agreedValue(name, ways)
			}
		}
	}
	for name, values := range agreed {
		sc.set(name, values...)
	}
}

func agreedValue(name string, ways []*scope) []string {
	values, _ := ways[0].get(name)
	for _, way := range ways[1:] {
		if other, _ := way.get(name); !slices.Equal(values, other) {
			return []string{unknown}
		}
	}
	return values
}
