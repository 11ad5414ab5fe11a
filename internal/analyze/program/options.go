package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
)

type option struct {
	name, value string
	off         bool
}

// Given is the options of one command, in order.
type Given []option

// Options reads the options before a builtin's operands. Those listed in values take one.
func Options(args []string, values string) (Given, []string) {
	var c cmd
	c.reparse(args, &row{stop: true, values: values})
	return c.Given, c.operands
}

// Value is the last value of the listed options, or "".
func (g Given) Value(names string) string { return list.Last(g.all(names)) }

// reparse reads arguments afresh, for a program whose row cannot describe them.
func (c *cmd) reparse(args []string, syntax *row) {
	c.args, c.row = args, syntax
	c.Given, c.operands = nil, nil
	c.parse()
}

// parse splits the arguments into options and operands, as getopt would.
func (c *cmd) parse() {
	verbs := len(strings.Fields(c.row.verbs))
	for rest := c.args; len(rest) > 0; {
		arg := rest[0]
		switch {
		case arg == "--":
			c.dashes = len(rest)
			c.operands = append(c.operands, rest[1:]...)
			return
		case len(arg) > 1 && arg[0] == '-':
			rest = c.parseOption(arg, rest[1:])
		case c.row.stop && len(c.operands) >= verbs:
			c.operands = append(c.operands, rest...)
			return
		default:
			c.operands = append(c.operands, arg)
			rest = rest[1:]
		}
	}
}

// parseOption reads one argument that starts with a dash, and returns the arguments that it has not used.
func (c *cmd) parseOption(arg string, rest []string) []string {
	name, value, attached := strings.Cut(arg, "=")
	if arg[1] == '-' || c.row.oneDash || len(name) > 2 && c.row.mentions(name) {
		if !attached && c.row.takesValue(name) && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		off := !c.row.takesValue(name) && list.Has("false none", value)
		c.Given = append(c.Given, option{name, value, off})
		return rest
	}
	const longestCluster = 32
	for i := 1; i < min(len(arg), longestCluster); i++ {
		name, value := "-"+arg[i:i+1], arg[i+1:]
		needs := c.row.takesValue(name)
		if !needs && !list.Has(c.row.values, name+"?") {
			c.Given = append(c.Given, option{name: name})
			continue
		}
		if needs && value == "" && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		c.Given = append(c.Given, option{name: name, value: value})
		break
	}
	return rest
}

func (r *row) takesValue(name string) bool {
	return list.Has(r.values, name) || list.Has(r.dir, name) || list.Has(r.out, name)
}

func (r *row) mentions(name string) bool {
	return r.takesValue(name) || list.Has(r.when, name) || list.Has(r.unless, name)
}

// Has reports whether any of the listed options is given, and not switched off as in --dry-run=none.
func (g Given) Has(names string) bool {
	return slices.ContainsFunc(g, func(o option) bool { return list.Has(names, o.name) && !o.off })
}

// all lists the values of the listed options.
func (g Given) all(names string) []string {
	var values []string
	for _, o := range g {
		if list.Has(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// afterDashes lists the operands that follow "--".
func (c *cmd) afterDashes() []string { return c.args[len(c.args)-max(0, c.dashes-1):] }

// orHere is the items, or the working folder when there are none.
func orHere(items []string) []string {
	if len(items) == 0 {
		return []string{"."}
	}
	return items
}

// anyOf reports whether any of the items is one of the words.
func anyOf(words string, items []string) bool { return len(list.Until(items, words)) < len(items) }
