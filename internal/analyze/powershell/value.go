package powershell

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
)

// boolValue returns the value of $true or $false.
func boolValue(is bool) []string {
	if is {
		return []string{program.True}
	}
	return []string{program.False}
}

func isTrue(values []string) bool  { return slices.Equal(values, boolValue(true)) }
func isFalse(values []string) bool { return slices.Equal(values, boolValue(false)) }

// value follows a statement or an expression, and returns its value. It charges the work to the analysis's budget,
// and every value is unknown once that budget is spent.
func (w *walker) value(n *node) []string {
	if !w.Spend(len(n.text)) {
		return unknownValue()
	}
	values := w.evaluate(n)
	if !w.Spend(16 * len(values)) {
		return unknownValue()
	}
	return values
}

// evaluate does the work of value. A node whose value is not followed still has its parts followed, for their effects.
func (w *walker) evaluate(n *node) []string {
	switch n.kind {
	case literal, block: // A block's value is its source, so that `& $block` can parse and follow it later.
		return []string{n.text}
	case typeName:
		return []string{"[" + n.text + "]"}
	case variable:
		return w.variable(n.text)
	case expandable:
		return []string{w.expandString(n.parts)}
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
	return unknownValue()
}

// text follows n, and returns its value as one string.
func (w *walker) text(n *node) string { return w.joinWithSpaces(w.value(n)) }

// joinWithSpaces joins a value's items with spaces, as PowerShell does when it turns an array into a string.
func (w *walker) joinWithSpaces(values []string) string {
	var text strings.Builder
	for i, value := range values {
		if i > 0 {
			w.Join(&text, " ")
		}
		w.Join(&text, value)
	}
	return text.String()
}

// expandString returns the string that pieces make up. The string is unknown if its variables add more than
// maxWord bytes, so that a loop which doubles a string cannot fill the memory.
func (w *walker) expandString(pieces []*node) string {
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

// variableName returns the key for a variable or a function: its name in lower case, without a scope such as script:.
// $PSItem is another name for $_.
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

// variable returns the value of the variable whose name was typed. A variable that the text does not set is unknown,
// and not empty, because an earlier call in the same PowerShell may have set it.
func (w *walker) variable(typed string) []string {
	name := variableName(typed)
	// An assignment to $null is how PowerShell discards output, and leaves $null empty.
	if values, ok := w.vars[name]; ok && name != "null" {
		return values
	}
	switch name {
	case "null":
		return nil
	case "true", "false":
		return boolValue(name == "true")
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
	return unknownValue()
}

// assign follows an assignment. Only "=" to a single variable gives a known value.
// A variable in env: also reaches the programs that are started afterwards.
func (w *walker) assign(target *node, operator string, values []string) {
	target = withoutCasts(target)
	if target.kind == array {
		for _, one := range target.parts {
			w.assign(one, "=", unknownValue())
		}
	}
	if target.kind != variable { // A property or an index is not followed, but the commands inside it still run.
		w.statements(target.parts)
		return
	}
	if operator != "=" {
		values = unknownValue()
	}
	name := variableName(target.text)
	w.vars[name] = values
	if strings.HasPrefix(name, "env:") {
		w.Shell = w.Shell.With(target.text[len("env:"):], w.joinWithSpaces(values))
	}
}

// unary follows a prefix operator or a cast. Only negation, and casts that leave a text as it is, give a known value.
func (w *walker) unary(n *node) []string {
	values := w.value(n.parts[0])
	isBool := isTrue(values) || isFalse(values)
	switch {
	case n.text == "++" || n.text == "--":
		w.assign(n.parts[0], n.text, nil)
		return nil
	case n.text == "void":
		return nil
	case list.Has("! -not", n.text) && isBool:
		return boolValue(values[0] == program.False)
	case list.Has(", string int array", n.text):
		return values
	}
	return unknownValue()
}

// operation follows operands and the operators between them. Only the joining of strings with + gives a known value.
func (w *walker) operation(parts []*node) []string {
	sum := w.value(parts[0])
	for i := 1; i < len(parts); i += 2 {
		right := w.value(parts[i+1])
		startsAsArray := parts[0].text == "@(" // To an array, + adds an item.
		if parts[i].text == "+" && !startsAsArray {
			sum = w.concatenate(sum, right)
		} else {
			sum = unknownValue()
		}
	}
	return sum
}

// concatenate returns left + right if both are single strings. With a number on the left, + adds and does not join.
func (w *walker) concatenate(left, right []string) []string {
	if len(left) != 1 || len(right) != 1 || program.IsNumber(left[0]) {
		return unknownValue()
	}
	if len(left[0]) > maxWord || !w.Spend(len(left[0])+len(right[0])) {
		return unknownValue()
	}
	return []string{left[0] + right[0]}
}

// member follows a property or a method, of a type or of each object. Package program knows what the members do,
// because an object is only the text that stands for it, such as a path or a pid.
func (w *walker) member(n *node) (out []string) {
	objects := w.value(n.parts[0])
	isForEachMethod := n.text == "foreach" && len(n.parts) == 2 && n.parts[1].kind == block
	if isForEachMethod {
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
