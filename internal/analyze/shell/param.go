package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// variable returns a variable's values, and whether it is known to be set. A variable that neither the text nor the
// hook's environment sets may still be set in the agent's shell, so its value is unknown and not empty.
func (sc *scope) variable(name string) (values []string, set bool) {
	if values, ok := sc.get(name); ok {
		return values, values != nil
	}
	if name == "BASH_SOURCE" {
		name = "0"
	}
	switch {
	case program.IsNumber(name) || list.Has("@ * #", name):
		return sc.positional(name)
	case name == "PWD":
		return []string{sc.Dir}, true
	case name == "OLDPWD":
		return []string{cmp.Or(sc.oldDir, unknown)}, true
	case name == "PPID" && !sc.Later:
		return []string{sc.HostPID()}, true
	case name == "UID" || name == "EUID":
		return []string{strconv.Itoa(sc.UID)}, true
	case name == "$":
		return []string{program.ShellPID}, true
	case name == "RANDOM":
		return []string{program.SomeNumber}, true
	}
	if value, ok := sc.Getenv(name); ok && name != "_" && !sc.Remote {
		return []string{value}, true
	}
	return []string{sc.Unset(name)}, false
}

// positional returns the values of $0, $1 and so on, or of $@, $* or $#.
func (sc *scope) positional(name string) (values []string, set bool) {
	n, _ := strconv.Atoi(name)
	switch {
	case len(sc.args) == 0:
		return []string{unknown}, true
	case name == "#" && call.Known(strings.Join(sc.args, "")):
		return []string{strconv.Itoa(len(sc.args) - 1)}, true
	case name == "#":
		return []string{program.SomeNumber}, true
	case !program.IsNumber(name):
		return sc.args[1:], len(sc.args) > 1
	case n < len(sc.args):
		return sc.args[n : n+1], true
	}
	return nil, false
}

// valueOf returns the value of a variable as one string.
func (sc *scope) valueOf(name string) string {
	values, _ := sc.variable(name)
	return strings.Join(values, " ")
}

// parameter expands $name or ${...}. Indirection and slices give an unknown value.
func (sc *scope) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl {
		return []string{unknown}
	}
	values, set := sc.variable(p.Param.Value)
	if sc.isZsh() {
		values = zshElements(values, p.Index)
	} else {
		values = element(values, p)
	}
	if p.Exp == nil && p.Repl == nil && p.Slice == nil && !p.Length {
		return values
	}
	defer sc.Leave()
	switch {
	case !sc.Enter() || p.Slice != nil:
		return []string{unknown}
	case p.Length:
		return []string{program.SomeNumber}
	case p.Repl != nil:
		old := sc.pattern(p.Repl.Orig)
		with := sc.word(p.Repl.With)
		return sc.mapValues(values, func(value string) string { return replace(value, old, with, p.Repl.All) })
	}
	return sc.applyOperator(p, values, set)
}

// element applies the subscript of ${name[i]} to an array's values. Without a subscript, an array means its first
// element.
func element(values []string, p *syntax.ParamExp) []string {
	index := "0"
	if word, ok := p.Index.(*syntax.Word); ok {
		index = word.Lit()
	} else if p.Index != nil {
		index = ""
	}
	n, err := strconv.Atoi(index)
	switch {
	case p.Param.Value == "@" || index == "@":
		return values
	case p.Param.Value == "*" || index == "*":
		return []string{strings.Join(values, " ")}
	case err == nil && n >= 0 && n < len(values):
		return values[n : n+1]
	case p.Index == nil:
		return []string{""}
	}
	return []string{unknown}
}

// applyOperator expands ${name:-word}, ${name%pattern} and the other forms that have an operator and a word.
func (sc *scope) applyOperator(p *syntax.ParamExp, values []string, set bool) []string {
	op := p.Exp.Op.String()
	text := strings.Join(values, "")
	// With a colon, as in ${name:-word}, an empty value counts as missing too.
	missing := !set || op[0] == ':' && text == ""
	op = strings.TrimPrefix(op, ":")
	switch {
	// The agent's shell may have set the variable, so either outcome is possible.
	case op == "+" && !call.Known(text) && !set:
		return []string{unknown}
	case (op == "-" || op == "=") && missing, op == "+" && !missing:
		value := sc.word(p.Exp.Word)
		if op == "=" {
			sc.set(p.Param.Value, value)
		}
		return []string{value}
	case op == "+":
		return []string{""}
	case op == "?" && missing && text == "":
		// ${name:?} stops the shell here, so the command never sees an empty value.
		return []string{unknown}
	case list.Has("- = ?", op):
		return values
	case list.Has("% %% # ##", op):
		pattern := sc.pattern(p.Exp.Word)
		return sc.mapValues(values, func(value string) string { return sc.trim(value, pattern, op) })
	}
	return []string{unknown}
}

// mapValues applies change to each value, and charges the results to the budget.
func (sc *scope) mapValues(values []string, change func(string) string) []string {
	changed := make([]string, len(values))
	for i, value := range values {
		changed[i] = change(value)
		if !sc.Spend(len(changed[i])) {
			return []string{unknown}
		}
	}
	return changed
}

// replace expands ${value/old/with}. The result is unknown unless old is plain text.
func replace(value, old, with string, all bool) string {
	n := 1
	if all {
		n = strings.Count(value, old)
	}
	if old == "" || !call.Known(old) || strings.ContainsAny(old, "*?[#%") || n*len(with) > maxWord {
		return unknown
	}
	return strings.Replace(value, strings.ReplaceAll(old, `\`, ""), with, n)
}

// trim expands ${value%pattern}, where op is one of %, %%, # and ##. It tries every length of suffix or prefix,
// shortest first for a single character and longest first for a doubled one.
func (sc *scope) trim(value, pattern, op string) string {
	const longest, hole = 1 << 10, "\x01"
	if len(value)+len(pattern) > longest || !call.Known(pattern) {
		return unknown
	}
	// The known parts of the value are still worth having, so each unknown part is matched as one placeholder byte.
	value = strings.ReplaceAll(value, unknown, hole)
	for i := 0; i <= len(value) && sc.Spend(len(value)); i++ {
		n := i
		if len(op) == 2 {
			n = len(value) - i
		}
		cut, rest := value[:n], value[n:]
		if op[0] == '%' {
			cut, rest = value[len(value)-n:], value[:len(value)-n]
		}
		match := matches(pattern, cut)
		// The real match might end inside the unknown part, so what is left must not look fully known.
		cutsAllUnknown := strings.Contains(cut, hole) && !strings.Contains(rest, hole)
		if match == maybe || match == succeeds && cutsAllUnknown {
			return unknown
		}
		if match == succeeds {
			return strings.ReplaceAll(rest, hole, unknown)
		}
	}
	return strings.ReplaceAll(value, hole, unknown)
}
