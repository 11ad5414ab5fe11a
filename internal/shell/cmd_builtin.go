package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// builtins change the shell's own state.
var builtins = []row{
	{name: "cd", do: cd},
	{name: "pushd", do: pushd},
	{name: "popd", do: popd},
	{name: "true :", raw: true, do: func(c *cmd) { c.print() }},
	{name: "false", raw: true, do: func(c *cmd) { c.result = result{status: fails} }},
	{name: "test", raw: true, do: func(c *cmd) { c.result = result{status: test(c.args)} }},
	{name: "[", raw: true, do: func(c *cmd) { c.result = result{status: test(c.args[:max(0, len(c.args)-1)])} }},
	{name: "continue", raw: true, do: func(c *cmd) { c.halt(haltRound) }},
	{name: "break", raw: true, do: func(c *cmd) { c.halt(haltLoop) }},
	{name: "return", raw: true, do: func(c *cmd) { c.halt(haltFunction) }},
	{name: "exit", raw: true, do: func(c *cmd) { c.halt(haltShell) }},
	{name: "unset", unless: "-f", do: unset},
	{name: "read", values: "-a -d -i -n -N -p -t -u", do: read},
	{name: "mapfile readarray", values: "-d -n -O -s -u -C -c", do: mapfile},
	{name: "getopts", raw: true, do: func(c *cmd) { c.sc.set(first(from(c.args, 1)), unknown) }},
	{name: "set", raw: true, do: setArguments},
	{name: "shift", raw: true, do: shift},
	{name: "eval", raw: true, do: eval},
	{name: "source .", raw: true, do: source},
	{name: "trap", stop: true, unless: "-l -p", do: func(c *cmd) { c.shell(first(c.operands)) }},
	{name: "command builtin", stop: true, unless: "-v -V", do: func(c *cmd) { c.runIn(c.sc, c.operands) }},
	{name: "sleep wait umask shopt", raw: true, do: printsNothing},
}

func (c *cmd) halt(how halt) { c.sc.halt, c.out = how, "" }

func cd(c *cmd) {
	to := c.a.text(c.sc, "HOME")
	if len(c.operands) > 0 {
		to = cmp.Or(c.operands[0], ".")
	}
	if to == "-" {
		to = c.sc.oldDir
	}
	c.sc.dir, c.sc.oldDir = chdir(c.dir, to), c.dir
	c.out = ""
}

func pushd(c *cmd) {
	c.sc.pushed = append(slices.Clip(c.sc.pushed), c.dir)
	c.a.spend(16 * len(c.sc.pushed))
	c.sc.dir, c.sc.oldDir = chdir(c.dir, first(c.operands)), c.dir
}

func popd(c *cmd) {
	c.sc.dir, c.sc.oldDir = cmp.Or(last(c.sc.pushed), unknown), c.dir
	c.sc.pushed = c.sc.pushed[:max(0, len(c.sc.pushed)-1)]
}

func unset(c *cmd) {
	for _, name := range c.operands {
		c.sc.set(name)
	}
	c.print()
}

func read(c *cmd) {
	line, _, _ := strings.Cut(c.stdin, "\n")
	names := c.operands
	if len(names) == 0 {
		names = []string{cmp.Or(c.value("-a"), "REPLY")}
	}
	_, ownGaps := c.sc.get("IFS")
	words := strings.Fields(line)
	for i, name := range names {
		switch {
		case c.has("-a -u -n -N"), len(names) > 1 && (ownGaps || !known(line)):
			c.sc.set(name, unknown)
		case i == len(names)-1:
			c.sc.set(name, strings.Join(from(words, i), " "))
		default:
			c.sc.set(name, first(from(words, i)))
		}
	}
	c.out = ""
}

func mapfile(c *cmd) {
	c.sc.set(cmp.Or(first(c.operands), "MAPFILE"), lines(c.stdin)...)
	c.out = ""
}

func setArguments(c *cmd) {
	if i := slices.Index(c.args, "--"); i >= 0 {
		c.sc.args = append([]string{cmp.Or(first(c.sc.args), unknown)}, c.args[i+1:]...)
	} else if len(c.args) > 0 && strings.IndexAny(c.args[0], "-+") != 0 {
		c.sc.args = nil
	}
	c.print()
}

func shift(c *cmd) {
	n, err := strconv.Atoi(cmp.Or(first(c.args), "1"))
	if err != nil || n < 0 || n >= len(c.sc.args) || !c.a.spend(16*len(c.sc.args)) {
		c.sc.args = nil
	} else {
		c.sc.args = slices.Concat(c.sc.args[:1], c.sc.args[1+n:])
	}
	c.out = ""
}

func eval(c *cmd) { c.here(strings.Join(c.args, " ")) }

func source(c *cmd) {
	if len(c.args) == 0 {
		return
	}
	args := c.sc.args
	if len(c.args) > 1 {
		c.sc.args = c.args
	}
	c.here(c.input(c.args[:1]))
	if c.sc.args = args; c.sc.halt == haltFunction {
		c.sc.halt = running
	}
}

// here follows text in the current shell.
func (c *cmd) here(text string) {
	defer c.a.leave()
	if c.a.enter() {
		c.result = c.a.program(c.sc, text, func(text string) result { return c.a.source(c.sc, text, c.stdin) })
	}
}
