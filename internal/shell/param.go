package shell

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
)

// variable returns a variable's values, and whether it is seen to be set. One
// that neither the text nor our environment sets may still be set in the agent's shell.
func (a *Analyser) variable(sc *scope, name string) (values []string, set bool) {
	if values, ok := sc.get(name); ok {
		return values, values != nil
	}
	if name == "BASH_SOURCE" {
		name = "0"
	}
	switch {
	case isNumber(name) || inList("@ * #", name):
		return sc.positional(name)
	case name == "PWD":
		return []string{sc.dir}, true
	case name == "OLDPWD":
		return []string{cmp.Or(sc.oldDir, unknown)}, true
	case name == "PPID" && !sc.later:
		return []string{a.tag(origin{processes: &call.Processes{Host: true}})}, true
	case name == "UID" || name == "EUID":
		return []string{strconv.Itoa(os.Getuid())}, true
	case name == "$":
		return []string{shellPID}, true
	case name == "RANDOM":
		return []string{someNumber}, true
	}
	if value, ok := a.env.Lookup(name); ok && name != "_" && !sc.remote {
		return []string{value}, true
	}
	return []string{unknown}, false
}

// shellPID is the value of $$: some number, spelt so that ps can recognise it.
const shellPID = "00" + unknown

func (sc *scope) positional(name string) (values []string, set bool) {
	n, _ := strconv.Atoi(name)
	switch {
	case len(sc.args) == 0:
		return []string{unknown}, true
	case name == "#" && known(strings.Join(sc.args, "")):
		return []string{strconv.Itoa(len(sc.args) - 1)}, true
	case name == "#":
		return []string{someNumber}, true
	case !isNumber(name):
		return sc.args[1:], len(sc.args) > 1
	case n < len(sc.args):
		return sc.args[n : n+1], true
	}
	return nil, false
}

// text is a plain variable's value.
func (a *Analyser) text(sc *scope, name string) string {
	values, _ := a.variable(sc, name)
	return strings.Join(values, " ")
}

// setting is a variable's value, or fallback where it is not seen to be set.
func (a *Analyser) setting(sc *scope, name, fallback string) string {
	if values, set := a.variable(sc, name); set {
		return cmp.Or(strings.Join(values, " "), fallback)
	}
	return fallback
}

func (a *Analyser) parameter(sc *scope, p *syntax.ParamExp) []string {
	if p.Param == nil || p.Excl {
		return []string{unknown}
	}
	values, set := a.variable(sc, p.Param.Value)
	values = element(values, p)
	if p.Exp == nil && p.Repl == nil && p.Slice == nil && !p.Length {
		return values
	}
	defer a.leave()
	switch {
	case !a.enter() || p.Slice != nil:
		return []string{unknown}
	case p.Length:
		return []string{someNumber}
	case p.Repl != nil:
		old, with := a.pattern(sc, p.Repl.Orig), a.word(sc, p.Repl.With)
		return a.each(values, func(value string) string { return replace(value, old, with, p.Repl.All) })
	}
	return a.operate(sc, p, values, set)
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

func (a *Analyser) operate(sc *scope, p *syntax.ParamExp, values []string, set bool) []string {
	op := p.Exp.Op.String()
	text := strings.Join(values, "")
	missing := !set || op[0] == ':' && text == ""
	switch op = strings.TrimPrefix(op, ":"); {
	case op == "+" && !known(text) && !set:
		return []string{unknown}
	case (op == "-" || op == "=") && missing, op == "+" && !missing:
		value := a.word(sc, p.Exp.Word)
		if op == "=" {
			sc.set(p.Param.Value, value)
		}
		return []string{value}
	case op == "+":
		return []string{""}
	case op == "?" && missing && text == "":
		return []string{unknown} // the shell stops here, so the command never sees an empty value
	case inList("- = ?", op):
		return values
	case inList("% %% # ##", op):
		pattern := a.pattern(sc, p.Exp.Word)
		return a.each(values, func(value string) string { return a.trim(value, pattern, op) })
	}
	return []string{unknown}
}

func (a *Analyser) each(values []string, change func(string) string) []string {
	changed := make([]string, len(values))
	for i, value := range values {
		if changed[i] = change(value); !a.spend(len(changed[i])) {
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
	if old == "" || !known(old) || strings.ContainsAny(old, "*?[#%") || n*len(with) > maxWord {
		return unknown
	}
	return strings.Replace(value, strings.ReplaceAll(old, `\`, ""), with, n)
}

// trim is ${value%pattern} and its three siblings.
func (a *Analyser) trim(value, pattern, op string) string {
	const longest, hole = 1 << 10, "\x01"
	if len(value)+len(pattern) > longest || !known(pattern) {
		return unknown
	}
	// What is known of the value is still worth having, so its unknown parts count as one odd character each.
	value = strings.ReplaceAll(value, unknown, hole)
	kept := value
	for i := 0; i <= len(value) && a.spend(len(value)); i++ {
		n := i
		if len(op) == 2 {
			n = len(value) - i
		}
		cut, rest := value[:n], value[n:]
		if op[0] == '%' {
			cut, rest = value[len(value)-n:], value[:len(value)-n]
		}
		if match := matches(pattern, cut); match == maybe || match == succeeds && strings.Contains(cut, hole) && !strings.Contains(rest, hole) {
			return unknown
		} else if match == succeeds {
			kept = rest
			break
		}
	}
	return strings.ReplaceAll(kept, hole, unknown)
}
