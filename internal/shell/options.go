package shell

import (
	"slices"
	"strings"
)

type option struct{ name, value string }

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
			c.operands, rest = append(c.operands, arg), rest[1:]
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
		c.options = append(c.options, option{name, value})
		return rest
	}
	const longestCluster = 32
	for i := 1; i < min(len(arg), longestCluster); i++ {
		name, value := "-"+arg[i:i+1], arg[i+1:]
		needs := c.row.takesValue(name)
		if !needs && !inList(c.row.values, name+"?") {
			c.options = append(c.options, option{name: name})
			continue
		}
		if needs && value == "" && len(rest) > 0 {
			value, rest = rest[0], rest[1:]
		}
		c.options = append(c.options, option{name, value})
		break
	}
	return rest
}

func (r *row) takesValue(name string) bool {
	return inList(r.values, name) || inList(r.dir, name) || inList(r.out, name)
}

func (r *row) mentions(name string) bool {
	return r.takesValue(name) || inList(r.when, name) || inList(r.unless, name)
}

// has reports whether any of the listed options is given, and not switched off as in --dry-run=none.
func (c *cmd) has(names string) bool {
	return slices.ContainsFunc(c.options, func(o option) bool {
		return inList(names, o.name) && (c.row.takesValue(o.name) || !inList("false none", o.value))
	})
}

// all lists the values of the listed options.
func (c *cmd) all(names string) []string {
	var values []string
	for _, o := range c.options {
		if inList(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// value is the last value of the listed options, or "".
func (c *cmd) value(names string) string { return last(c.all(names)) }

// afterDashes lists the operands that follow "--".
func (c *cmd) afterDashes() []string { return c.args[len(c.args)-max(0, c.dashes-1):] }

func first(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return items[0]
}

func last(items []string) string { return first(items[max(0, len(items)-1):]) }

// from drops the first n items.
func from(items []string, n int) []string { return items[min(n, len(items)):] }

// orHere is the items, or the working folder when there are none.
func orHere(items []string) []string {
	if len(items) == 0 {
		return []string{"."}
	}
	return items
}
