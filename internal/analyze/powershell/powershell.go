// Package powershell walks PowerShell text without running it, as package shell does for POSIX text, and hands each
// command to package program. A value is a list of texts that may be partly call.Unknown; an object is the text that
// stands for it, such as a file's path. What is not understood has no effects.
//
// The parser (scan.go, statement.go, expression.go and word.go) turns the whole text into a tree of nodes first.
// The walker (this file, command.go and value.go) then follows that tree in the order in which it would run.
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
	maxWord = 64 << 10 // the most bytes that variables may add to one string before it becomes unknown
	unknown = call.Unknown
)

// A walker holds the state of one PowerShell process while its statements are followed.
type walker struct {
	program.Process
	vars        map[string][]string // the variables, by their names in lower case
	funcs       map[string]*node    // the clauses that define functions, by their names in lower case
	args        []program.Argument  // what the running script or function was given
	pushedDirs  []string            // the folders that Push-Location has left, newest last
	pendingJump string              // the keyword, such as return or exit, that is skipping statements, if any
}

// Script follows text in a new PowerShell. If the text comes from a file, args are the file's path and its arguments.
func Script(p program.Process, text string, args []string, stdin string) (program.Result, error) {
	w := walker{Process: p, vars: map[string][]string{"input": list.Lines(stdin)}, funcs: map[string]*node{}}
	if len(args) > 0 {
		w.vars["psscriptroot"] = []string{path.Dir(args[0])}
	}
	// A file's arguments arrive as plain words, in which a leading dash marks the name of a parameter.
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

// interpret parses text, follows its statements, and returns what they put out.
func (w *walker) interpret(text string) ([]string, error) {
	if !w.Spend(16 * len(text)) {
		return unknownValue(), nil
	}
	statements, err := parse(text)
	if err != nil {
		return unknownValue(), err
	}
	return w.statements(statements), nil
}

// unknownValue returns a value of which nothing is known.
func unknownValue() []string { return []string{unknown} }

// lines turns a value into the text that goes down a pipeline, with one line for each item.
func (w *walker) lines(values []string) string {
	var out strings.Builder
	for _, value := range values {
		w.Join(&out, value+"\n")
	}
	return out.String()
}

// statements follows nodes in order, and returns what they put out. It skips the nodes after a return or an exit.
func (w *walker) statements(nodes []*node) (out []string) {
	defer w.Leave()
	if !w.Enter() {
		return unknownValue()
	}
	for _, n := range nodes {
		if w.pendingJump == "" {
			out = append(out, w.value(n)...)
		}
	}
	return out
}

// inOwnScope follows code that has a scope of its own. A variable that the code changes is unknown afterwards, because
// the walker cannot tell whether the code changed its own copy or the outer variable. Only exit jumps out of the scope.
func (w *walker) inOwnScope(follow func() []string) []string {
	if !w.Spend(64 * len(w.vars)) { // This pays for the copy of the variables.
		return unknownValue()
	}
	outer, args := w.vars, w.args
	w.vars = maps.Clone(outer)
	out := follow()
	for name, values := range w.vars {
		// $_ belongs to the inner block alone, so the outer $_ keeps its value.
		if name != "_" && !slices.Equal(values, outer[name]) {
			outer[name] = unknownValue()
		}
	}
	w.vars, w.args = outer, args
	if w.pendingJump != "exit" {
		w.pendingJump = ""
	}
	return out
}

// inBranch follows code that may not run. The code's effects count, but its output is unknown, and so is the working
// folder if the code moved.
func (w *walker) inBranch(follow func() []string) []string {
	dir, shell := w.Dir, w.Shell
	out := w.inOwnScope(follow)
	w.pendingJump, w.Shell = "", shell
	if w.Dir != dir {
		w.Dir, w.pushedDirs = unknown, nil
	}
	if len(out) == 0 {
		return nil
	}
	return unknownValue()
}

// forEach follows a body once for each item, with the item in the named variable. It stops at program.MaxRounds.
func (w *walker) forEach(name string, items []string, body *node) (out []string) {
	for _, item := range items[:min(len(items), program.MaxRounds)] {
		out = append(out, w.inOwnScope(func() []string {
			w.vars[name] = []string{item}
			return w.statements(body.parts)
		})...)
	}
	return out
}

// clause follows a statement that starts with a keyword, and returns what it puts out.
func (w *walker) clause(n *node) []string {
	if list.Has(jumps, n.text) {
		out := w.statements(n.parts)
		w.pendingJump = n.text
		return out
	}
	if len(n.parts) == 0 || list.Has("class enum", n.text) {
		return nil
	}
	first, heading, body := n.parts[0], n.parts[:len(n.parts)-1], n.parts[len(n.parts)-1]
	switch {
	case n.text == "function" || n.text == "filter": // The body is followed only where the function is called.
		w.funcs[variableName(first.text)] = n
		return nil
	case n.text == "param":
		w.bindParameters(first.parts)
		return nil
	case n.text == "foreach" && first.kind == assignment:
		return w.forEach(variableName(first.parts[0].text), w.value(first.parts[1]), body)
	case list.Has("try finally "+blockNames, n.text): // These bodies always run.
		return w.statements(body.parts)
	}
	return w.inBranch(func() []string { return w.conditional(n.text, heading, body) })
}

// conditional follows the heading and the body of an if, a loop, a catch or a switch.
// It skips the body only when the condition is plainly false.
func (w *walker) conditional(keyword string, heading []*node, body *node) []string {
	condition := w.statements(heading)
	if keyword == "switch" {
		w.vars["_"] = unknownValue()
		return w.optionalBlocks(body.parts)
	}
	if isFalse(condition) {
		return nil
	}
	return w.statements(body.parts)
}

// optionalBlocks follows each block among the nodes as one that may run.
func (w *walker) optionalBlocks(nodes []*node) (out []string) {
	for _, n := range nodes {
		if n.kind == block {
			out = append(out, w.inBranch(func() []string { return w.statements(n.parts) })...)
		}
	}
	return out
}

// bindParameters gives the declared parameters of a script or a function their defaults, and then the values in w.args.
// If the arguments are not understood, every parameter is unknown, because its default may not apply.
func (w *walker) bindParameters(declared []*node) {
	var positional, switches []string
	for _, n := range declared {
		value := unknownValue()
		if n.kind == assignment {
			n, value = n.parts[0], w.value(n.parts[1])
		}
		name := variableName(withoutCasts(n).text)
		switch {
		case withoutCasts(n).kind != variable:
			continue
		case n.kind == unary && n.text == "switch": // A [switch] takes no value, and is false unless it is given.
			switches, value = append(switches, name), boolValue(false)
		default:
			positional = append(positional, name)
		}
		w.vars[name] = value
	}
	given, understood := w.Parameters(w.args, strings.Join(positional, " "), strings.Join(switches, " "))
	for _, name := range slices.Concat(positional, switches) {
		if !understood || !w.Spend(len(w.args)) {
			w.vars[name] = unknownValue()
		} else if given.Has(name) {
			w.vars[name] = given.All(name)
		}
	}
}

// withoutCasts returns the operand inside any casts and other prefixes, such as the $a of [string]$a.
func withoutCasts(n *node) *node {
	for n.kind == unary {
		n = n.parts[0]
	}
	return n
}
