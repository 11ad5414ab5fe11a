package powershell

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
)

func truth(is bool) []string {
	if is {
		return []string{program.True}
	}
	return []string{program.False}
}

// value follows a statement or an expression.
func (w *walker) value(n *node) []string {
	if !w.Spend(len(n.text)) {
		return something()
	}
	values := w.evaluate(n)
	if !w.Spend(16 * len(values)) {
		return something()
	}
	return values
}

func (w *walker) evaluate(n *node) []string {
	switch n.kind {
	case literal, block:
		return []string{n.text}
	case typeName:
		return []string{"[" + n.text + "]"}
	case variable:
		return w.variable(n.text)
	case expandable:
		return []string{w.joined(n.parts)}
	case array, group:
		return w.statements(n.parts)
	case member:
		return w.member(n)
	case unary:
		return w.unary(n)
	case operation:
		return w.operation(n.parts)
	case assignment:
		w.assign(n.parts[0], n.text, w.value(n.parts[1]))
		return nil
	case clause:
		return w.clause(n)
	case chain:
		return w.chain(n.parts)
	case pipeline:
		return list.Lines(w.pipeline(n.parts))
	case command, redirected:
		return list.Lines(w.pipeline([]*node{n}))
	}
	w.statements(n.parts)
	return something()
}

// text is a value as one string.
func (w *walker) text(n *node) string { return w.together(w.value(n)) }

func (w *walker) together(values []string) string {
	var text strings.Builder
	for i, value := range values {
		if i > 0 {
			w.Join(&text, " ")
		}
		w.Join(&text, value)
	}
	return text.String()
}

// joined is the pieces of a string. One that its variables make too long is unknown.
func (w *walker) joined(pieces []*node) string {
	var text strings.Builder
	grown := 0
	for _, piece := range pieces {
		more := w.text(piece)
		if piece.kind != literal {
			grown += len(more)
		}
		w.Join(&text, more)
	}
	if grown > maxWord {
		return unknown
	}
	return text.String()
}

func variableName(name string) string {
	name = strings.ToLower(name)
	if scope, rest, _ := strings.Cut(name, ":"); list.Has("global script local private using", scope) && rest != "" {
		return rest
	}
	if name == "psitem" {
		return "_"
	}
	return name
}

// variable is unknown where the text does not set it: an earlier call may have.
func (w *walker) variable(typed string) []string {
	name := variableName(typed)
	if values, ok := w.vars[name]; ok && name != "null" {
		return values
	}
	switch name {
	case "null":
		return nil
	case "true", "false":
		return truth(name == "true")
	case "pwd":
		return []string{w.Dir}
	case "pid":
		return []string{program.ShellPID}
	case "home":
		return []string{w.WindowsVariable("HOME")}
	}
	if strings.HasPrefix(name, "env:") {
		return []string{w.WindowsVariable(typed[len("env:"):])}
	}
	return something()
}

func (w *walker) assign(target *node, operator string, values []string) {
	target = uncast(target)
	if target.kind == array {
		for _, one := range target.parts {
			w.assign(one, "=", something())
		}
	}
	if target.kind != variable {
		w.statements(target.parts)
		return
	}
	if operator != "=" {
		values = something()
	}
	name := variableName(target.text)
	w.vars[name] = values
	if strings.HasPrefix(name, "env:") {
		w.Shell = w.Shell.With(target.text[len("env:"):], w.together(values))
	}
}

func (w *walker) unary(n *node) []string {
	values := w.value(n.parts[0])
	isTruth := slices.Equal(values, truth(true)) || slices.Equal(values, truth(false))
	switch {
	case n.text == "++" || n.text == "--":
		w.assign(n.parts[0], n.text, nil)
		return nil
	case n.text == "void":
		return nil
	case list.Has("! -not", n.text) && isTruth:
		return truth(values[0] == program.False)
	case list.Has(", string int array", n.text):
		return values
	}
	return something()
}

// operation follows only the joining of strings.
func (w *walker) operation(parts []*node) []string {
	sum := w.value(parts[0])
	for i := 1; i < len(parts); i += 2 {
		right := w.value(parts[i+1])
		// What starts as @( ) is an array, to which + adds an item.
		joins := parts[i].text == "+" && len(sum) == 1 && len(right) == 1 && parts[0].text != "@("
		if !joins || program.IsNumber(sum[0]) || len(sum[0]) > maxWord || !w.Spend(len(sum[0])+len(right[0])) {
			sum = something()
			continue
		}
		sum = []string{sum[0] + right[0]}
	}
	return sum
}

// member follows a property or a method, of a type or of each object.
func (w *walker) member(n *node) (out []string) {
	objects := w.value(n.parts[0])
	if len(n.parts) == 2 && n.parts[1].kind == block && n.text == "foreach" {
		return w.forEach("_", objects, n.parts[1])
	}
	var args []string
	for _, arg := range n.parts[1:] {
		args = append(args, cmp.Or(w.text(arg), unknown))
	}
	for _, object := range objects[:min(len(objects), program.MaxRounds)] {
		out = append(out, w.Member(object, n.text, args))
	}
	return out
}
