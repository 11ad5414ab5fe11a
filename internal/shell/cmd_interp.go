package shell

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/inline"
)

// interpreters run code from an argument, a file or stdin.
var interpreters = []row{
	{name: "sh bash zsh dash ksh ash", stop: true, values: "-o -O --rcfile --init-file", unless: "-n", do: runShell},
	{name: "python pypy", raw: true, do: python},
	{name: "node nodejs tsx ts-node bun", stop: true, values: "-e -r --eval --require --import --loader --input-type", unless: "-c --check --test -v", do: node},
	{name: "deno", verbs: "eval", stop: true, do: func(c *cmd) { c.interpret(inline.Node, c.operands[:min(1, len(c.operands))], nil) }},
	{name: "perl", stop: true, values: "-e -E -I -i? -M? -m? -F? -C? -x? -d? -V?", unless: "-c -v", do: func(c *cmd) { c.oneLiner(inline.Perl, "-e -E") }},
	{name: "ruby", stop: true, values: "-e -I -r -i? -F? -W? -E", dir: "-C", unless: "-c -v", do: func(c *cmd) { c.oneLiner(inline.Ruby, "-e") }},
	{name: "php fish pwsh lua", stop: true, values: "-d -r -c -e -R -B -E", unless: "-l -n", do: otherInterpreter},
	{name: "php", stop: true, values: "-d -r", when: "-r", do: phpWrites},
	{name: "fish", stop: true, values: "-c", when: "-c", unless: "-n", do: func(c *cmd) { c.shell(c.value("-c")) }},
	{name: "awk gawk mawk nawk", stop: true, values: "-F -v -f -i --include", do: awk},
}

func runShell(c *cmd) {
	args := c.operands
	if first(args) == "-" {
		args = nil
	}
	switch {
	case c.has("-c"):
		c.result = c.a.newShell(c.process(), first(args), positionals(from(args, 1)), c.stdin)
	case c.has("-s") || len(args) == 0:
		c.result = c.a.newShell(c.process(), c.stdin, append([]string{c.name}, args...), unknownLine)
	case path.Base(args[0]) == shim:
		c.run(args...)
	default:
		c.result = c.a.newShell(c.process(), c.input(args[:1]), args, c.stdin)
	}
}

// otherInterpreter is for a language that is not read. It still matters where the code comes from.
func otherInterpreter(c *cmd) {
	code := c.value("-r -c -e -R -B -E")
	if script := first(c.operands); inList("artisan console", path.Base(script)) {
		runsOperands(c)
	} else if code == "" && (script == "" || c.dashes > len(c.operands)) {
		code = c.stdin
	} else if code == "" {
		code = c.input(c.operands[:1])
	}
	if c.a.originOf(code).download {
		c.destroy(call.DownloadRun, "")
	}
}

// phpWrites finds the statements of a one-liner that start by writing to a file named in full.
func phpWrites(c *cmd) {
	for statement := range strings.SplitSeq(c.value("-r"), ";") {
		function, rest, _ := strings.Cut(strings.TrimSpace(statement), "(")
		if !inList("file_put_contents unlink touch", function) || strings.IndexAny(rest, `'"`) != 0 {
			continue
		}
		if file, after, _ := strings.Cut(rest[1:], rest[:1]); strings.IndexAny(after, ",)") == 0 && !strings.ContainsAny(file, "$:") {
			c.write(call.Write{Path: file})
		}
	}
}

func positionals(args []string) []string {
	if len(args) == 0 {
		return []string{"sh"}
	}
	return args
}

// interpret follows the code given in options or, without any, the script or stdin that args starts with.
func (c *cmd) interpret(lang inline.Language, code, args []string) {
	text, script := strings.Join(code, "\n"), ""
	if len(code) == 0 {
		text = c.input(args[:min(1, len(args))])
		if name := first(args); name != "" && name != "-" {
			script = c.path(name)
		}
		args = from(args, 1)
	}
	c.a.inline(c.process(), lang, text, script, args)
}

var pythonOptions = row{stop: true, values: "-c -m -W -X"}

func python(c *cmd) {
	// What follows the code or the module is theirs, options included.
	end := slices.IndexFunc(c.args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && inList("c m", strings.TrimLeft(arg, "-uBEIsSqO"))
	})
	all := c.args
	if end >= 0 {
		c.args = all[:min(len(all), end+2)]
	}
	c.operands, c.row = nil, &pythonOptions
	c.parse()
	args := slices.Concat(c.operands, all[len(c.args):])
	switch module := c.value("-m"); {
	case c.has("-V --version -h --help"):
	case module != "":
		c.run(append([]string{module}, args...)...)
	case path.Base(first(args)) == "manage.py" && !c.has("-c"):
		c.run(args...)
	default:
		c.interpret(inline.Python, c.all("-c"), args)
	}
}

func node(c *cmd) {
	code, args := c.all("-e --eval"), c.operands
	if len(code) == 0 && c.has("-p --print") && len(args) > 0 {
		code, args = args[:1], args[1:]
	}
	c.interpret(inline.Node, code, args)
}

// oneLiner is Perl or Ruby, whose -i rewrites the files that follow the code.
func (c *cmd) oneLiner(lang inline.Language, codeOptions string) {
	code := c.all(codeOptions)
	c.interpret(lang, code, c.operands)
	if c.has("-i") && len(code) > 0 {
		writesOperands(c)
	} else if c.has("-i") {
		writesAfterFirst(c)
	}
}

func awk(c *cmd) {
	program, files := first(c.operands), from(c.operands, 1)
	if c.has("-f") {
		program, files = c.input(c.all("-f")), c.operands
	}
	if c.value("-i --include") == "inplace" {
		c.writeAll(slices.DeleteFunc(slices.Clone(files), func(file string) bool { return strings.Contains(file, "=") }), call.Write{})
	}
	if !known(program) || strings.ContainsAny(program, ">|") || strings.Contains(program, "system") {
		c.a.inline(c.process(), inline.Awk, program, "", files)
	}
	if len(files) == 0 {
		c.awkColumn(program)
		c.awkKills(program)
	}
}
