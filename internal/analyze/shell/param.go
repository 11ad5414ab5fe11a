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

// variable returns a variable's values, and whether it is seen to be set. One
// that neither the text nor our environment sets may still be set in the agent's shell.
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

// text is a plain variable's value.
func (sc *scope) text(name string) string {
	values, _ := sc.variable(name)
	return strings.Join(values, " ")
}

func (sc *scope) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl {
		return []string{unknown}
	}
	values, set := sc.variable(p.Param.Value)
	values = element(values, p)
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
		return sc.each(values, func(value string) string { return replace(value, old, with, p.Repl.All) })
	}
	return sc.operate(p, values, set)
}

// element applies a subscript, if there is one.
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

func (sc *scope) operate(p *syntax.ParamExp, values []string, set bool) []string {
	op := p.Exp.Op.String()
	text := strings.Join(values, "")
	missing := !set || op[0] == ':' && text == ""
	op = strings.TrimPrefix(op, ":")
	switch {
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
		return []string{unknown} // the shell stops here, so the command never sees an empty value
	case list.Has("- = ?", op):
		return values
	case list.Has("% %% # ##", op):
		pattern := sc.pattern(p.Exp.Word)
		return sc.each(values, func(value string) string { return sc.trim(value, pattern, op) })
	}
	return []string{unknown}
}

func (sc *scope) each(values []string, change func(string) string) []string {
	changed := make([]string, len(values))
	for i, value := range values {
		changed[i] = change(value)
		if !sc.Spend(len(changed[i])) {
			return []string{unknown}
		}
	}
	return changed
}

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

// trim is ${value%pattern} and its three siblings.
func (sc *scope) trim(value, pattern, op string) string {
	const longest, hole = 1 << 10, "\x01"
	if len(value)+len(pattern) > longest || !call.Known(pattern) {
		return unknown
	}
	// What is known of the value is still worth having, so its unknown parts count as one odd character each.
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
		if match == maybe || match == succeeds && strings.Contains(cut, hole) && !strings.Contains(rest, hole) {
			return unknown
		}
		if match == succeeds {
			return strings.ReplaceAll(rest, hole, unknown)
		}
	}
	return strings.ReplaceAll(value, hole, unknown)
}
