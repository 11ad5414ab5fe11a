package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
)

// option is one option of a command line. Its name keeps its dashes, and a cluster such as -rf gives an option for
// each letter.
type option struct {
	name, value string
	off         bool // it is switched off, as in --dry-run=false
}

// OptionList holds the options of one command, in order. Its methods take several names with spaces between them,
// so that one call covers an option's short and long spellings.
type OptionList []option

// Options splits a builtin's arguments into the leading options and the operands. The options listed in values take
// a value.
func Options(args []string, values string) (OptionList, []string) {
	var c cmd
	c.reparse(args, &row{stop: true, values: values})
	return c.OptionList, c.operands
}

// Value returns the value of the last of the listed options, or "" if none is given.
func (g OptionList) Value(names string) string { return list.Last(g.All(names)) }

// reparse parses args by the given syntax, in place of the command's own arguments. It serves programs whose
// arguments need some work before a row can describe them.
func (c *cmd) reparse(args []string, syntax *row) {
	c.args, c.row = args, syntax
	c.OptionList, c.operands = nil, nil
	c.parse()
}

// parse splits the arguments into options and operands, as getopt would.
func (c *cmd) parse() {
	verbs := len(strings.Fields(c.row.verbs))
	for rest := c.args; len(rest) > 0; {
		arg := rest[0]
		switch {
		case arg == "--":
			c.fromDashes = len(rest)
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
	name = spelledOut(c.name, name)
	isLong := arg[1] == '-' || c.row.oneDash || len(name) > 2 && c.row.mentions(name)
	if isLong {
		if !attached && c.row.takesValue(name) && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		off := !c.row.takesValue(name) && list.Has("false none", value)
		c.OptionList = append(c.OptionList, option{name, value, off})
		return rest
	}
	// The argument is a cluster of letters. The first letter that takes a value takes the rest of the cluster.
	const longestCluster = 32
	for i := 1; i < min(len(arg), longestCluster); i++ {
		name, value := "-"+arg[i:i+1], arg[i+1:]
		needs := c.row.takesValue(name)
		if !needs && !list.Has(c.row.values, name+"?") {
			c.OptionList = append(c.OptionList, option{name: name})
			continue
		}
		if needs && value == "" && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		c.OptionList = append(c.OptionList, option{name: name, value: value})
		break
	}
	return rest
}

func (r *row) takesValue(name string) bool {
	return list.Has(r.values, name) || list.Has(r.dir, name) || list.Has(r.out, name)
}

// mentions reports whether any field of the row names the option.
func (r *row) mentions(name string) bool {
	return r.takesValue(name) || list.Has(r.when, name) || list.Has(r.unless, name)
}

// Has reports whether any of the listed options is given, and not switched off as in --dry-run=none.
func (g OptionList) Has(names string) bool {
	return slices.ContainsFunc(g, func(o option) bool { return list.Has(names, o.name) && !o.off })
}

// All returns the values of the listed options, in order.
func (g OptionList) All(names string) []string {
	var values []string
	for _, o := range g {
		if list.Has(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// afterDashes lists the operands that follow "--".
func (c *cmd) afterDashes() []string { return c.args[len(c.args)-max(0, c.fromDashes-1):] }

// orDot returns the items, or "." if there are none.
func orDot(items []string) []string {
	if len(items) == 0 {
		return []string{"."}
	}
	return items
}

// isOption reports whether an argument starts with a dash.
func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

func isOperand(arg string) bool { return !isOption(arg) }

// isClusterOf reports whether arg is a dash followed only by some of the letters, as -ne is for "neE".
func isClusterOf(letters, arg string) bool {
	return len(arg) > 1 && isOption(arg) && strings.Trim(arg[1:], letters) == ""
}

// anyOf reports whether any of the items is one of the words.
func anyOf(words string, items []string) bool { return len(list.Until(items, words)) < len(items) }
