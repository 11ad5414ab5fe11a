// Package powershell walks PowerShell text without running it, as package shell does for POSIX text, and hands each
// command to package program. A value is a list of texts that may be partly call.Unknown; an object is the text that
// stands for it, such as a file's path. What is not understood has no effects.
package powershell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

const (
	maxWord = 64 << 10
	unknown = call.Unknown
)

// walker is the state of one PowerShell.
type walker struct {
	program.Process
	vars   map[string][]string // by their names in lower case
	funcs  map[string]*node
	args   []program.Argument // what the running script or function was given
	pushed []string
	jump   string // the return, exit or the like that skips what follows
}

// Script follows text in a new PowerShell. If it is a file's, args are that file's path and its arguments.
func Script(p program.Process, text string, args []string, stdin string) (program.Result, error) {
	w := walker{Process: p, vars: map[string][]string{"input": list.Lines(stdin)}, funcs: map[string]*node{}}
	if len(args) > 0 {
		w.vars["psscriptroot"] = []string{path.Dir(args[0])}
	}
	for _, arg := range list.From(args, 1) {
		if name, isNamed := strings.CutPrefix(arg, "-"); isNamed {
			w.args = append(w.args, program.Argument{Name: name})
		} else {
			w.args = append(w.args, program.Argument{Values: []string{arg}})
		}
	}
	values, err := w.interpret(text)
	return program.Result{Out: w.lines(values)}, err
}

func (w *walker) interpret(text string) ([]string, error) {
	if !w.Spend(16 * len(text)) {
		return something(), nil
	}
	statements, err := parse(text)
	if err != nil {
		return something(), err
	}
	return w.statements(statements), nil
}

// something is a value of which nothing is known.
func something() []string { return []string{unknown} }

// lines is a value as it goes down a pipeline.
func (w *walker) lines(values []string) string {
	var out strings.Builder
	for _, value := range values {
		w.Join(&out, value+"\n")
	}
	return out.String()
}

// statements follows them in order, one level down, and returns what they put out.
func (w *walker) statements(nodes []*node) (out []string) {
	defer w.Leave()
	if !w.Enter() {
		return something()
	}
	for _, n := range nodes {
		if w.jump == "" {
			out = append(out, w.value(n)...)
		}
	}
	return out
}

// apart follows code that has a scope of its own. A variable that it changes is unknown afterwards, since it may
// be the outer one.
func (w *walker) apart(follow func() []string) []string {
	if !w.Spend(64 * len(w.vars)) {
		return something()
	}
	outer, args := w.vars, w.args
	w.vars = maps.Clone(outer)
	out := follow()
	for name, values := range w.vars {
		if name != "_" && !slices.Equal(values, outer[name]) {
			outer[name] = something()
		}
	}
	w.vars, w.args = outer, args
	if w.jump != "exit" {
		w.jump = ""
	}
	return out
}

// perhaps follows code that may not run.
func (w *walker) perhaps(follow func() []string) []string {
	dir, shell := w.Dir, w.Shell
	out := w.apart(follow)
	w.jump, w.Shell = "", shell
	if w.Dir != dir {
		w.Dir, w.pushed = unknown, nil
	}
	if len(out) == 0 {
		return nil
	}
	return something()
}

// forEach follows a body once for each item.
func (w *walker) forEach(name string, items []string, body *node) (out []string) {
	for _, item := range items[:min(len(items), program.MaxRounds)] {
		out = append(out, w.apart(func() []string {
			w.vars[name] = []string{item}
			return w.statements(body.parts)
		})...)
	}
	return out
}

func (w *walker) clause(n *node) []string {
	if list.Has(jumps, n.text) {
		out := w.statements(n.parts)
		w.jump = n.text
		return out
	}
	if len(n.parts) == 0 || list.Has("class enum", n.text) {
		return nil
	}
	first, heading, body := n.parts[0], n.parts[:len(n.parts)-1], n.parts[len(n.parts)-1]
	switch {
	case n.text == "function" || n.text == "filter":
		w.funcs[variableName(first.text)] = n
		return nil
	case n.text == "param":
		w.bind(first.parts)
		return nil
	case n.text == "foreach" && first.kind == assignment:
		return w.forEach(variableName(first.parts[0].text), w.value(first.parts[1]), body)
	case list.Has("try finally "+blockNames, n.text):
		return w.statements(body.parts)
	}
	return w.perhaps(func() []string {
		if condition := w.statements(heading); n.text != "switch" && slices.Equal(condition, truth(false)) {
			return nil
		}
		if n.text != "switch" {
			return w.statements(body.parts)
		}
		w.vars["_"] = something()
		return w.blocks(body.parts)
	})
}

// blocks follows each block among the nodes as one that may run.
func (w *walker) blocks(nodes []*node) (out []string) {
	for _, n := range nodes {
		if n.kind == block {
			out = append(out, w.perhaps(func() []string { return w.statements(n.parts) })...)
		}
	}
	return out
}

// bind gives the parameters of a script or a function their values.
func (w *walker) bind(declared []*node) {
	var positional, switches []string
	for _, n := range declared {
		value := something()
		if n.kind == assignment {
			n, value = n.parts[0], w.value(n.parts[1])
		}
		name := variableName(uncast(n).text)
		switch {
		case uncast(n).kind != variable:
			continue
		case n.kind == unary && n.text == "switch":
			switches, value = append(switches, name), truth(false)
		default:
			positional = append(positional, name)
		}
		w.vars[name] = value
	}
	given, understood := w.Parameters(w.args, strings.Join(positional, " "), strings.Join(switches, " "))
	for _, name := range slices.Concat(positional, switches) {
		if !understood || !w.Spend(len(w.args)) {
			w.vars[name] = something()
		} else if given.Has(name) {
			w.vars[name] = given.All(name)
		}
	}
}

func uncast(n *node) *node {
	for n.kind == unary {
		n = n.parts[0]
	}
	return n
}
