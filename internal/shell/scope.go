package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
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
	parent *scope
	vars   map[string][]string // a plain value is a list of one; nil is unset
	funcs  map[string]function
	dir    string
	oldDir string
	pushed []string
	args   []string // $0, $1 and so on; nil when they are unknown
	halt   halt

	inProject bool          // this is one of the project's own scripts
	later     bool          // this is a scheduled job
	remote    bool          // this is another machine, or a container
	command   *call.Command // the one being followed
}

type function struct {
	body      *syntax.Stmt
	inProject bool
}

func (sc *scope) child() *scope {
	c := *sc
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
	sc.halt, sc.dir, sc.oldDir, sc.pushed, sc.args = least, first.dir, first.oldDir, first.pushed, first.args
	agreed := map[string][]string{}
	for _, way := range ways {
		if way.dir != first.dir {
			sc.dir, sc.oldDir, sc.pushed = unknown, unknown, nil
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

// locate makes name absolute. The result starts with unknown when not even its start is known.
func locate(dir, name string) string {
	switch {
	case name == "" || strings.HasPrefix(name, unknown):
		return unknown
	case name == "~": // the shell has expanded the ones that mean home
		name = "./~"
	}
	return workspace.Join(dir, name)
}

// chdir is where cd goes: it takes ".." by the name, not by the symlinks.
func chdir(dir, to string) string {
	// Only what was typed can be a glob, and not even that if a folder has that very name.
	if some := someMatch(to); some != to && !workspace.IsDir(locate(dir, to)) {
		to = some
	}
	if to = locate(dir, to); !filepath.IsAbs(to) || !known(to) && strings.Contains(to, "..") {
		return unknown
	}
	return filepath.Clean(to)
}
