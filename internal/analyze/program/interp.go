package program

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/inline"
	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// interpreters run code from an argument, a file or stdin.
var interpreters = []row{
	{name: "sh bash zsh dash ksh ash", stop: true, values: "-o -O --rcfile --init-file", unless: "-n", do: runShell},
	{name: "python pypy", raw: true, do: python},
	{name: "node nodejs tsx ts-node bun", stop: true, values: "-e -r --eval --require --import --loader --input-type",
		unless: "-c --check --test -v", do: node},
	{name: "deno", verbs: "eval", stop: true,
		do: func(c *cmd) { c.interpret(inline.Node, c.operands[:min(1, len(c.operands))], nil) }},
	{name: "perl", stop: true, values: "-e -E -I -i? -M? -m? -F? -C? -x? -d? -V?", unless: "-c -v", op: call.Replace,
		do: func(c *cmd) { c.oneLiner(inline.Perl, "-e -E") }},
	{name: "ruby", stop: true, values: "-e -I -r -i? -F? -W? -E", dir: "-C", unless: "-c -v", op: call.Replace,
		do: func(c *cmd) { c.oneLiner(inline.Ruby, "-e") }},
	{name: "php fish lua", stop: true, values: "-d -r -c -e -R -B -E", unless: "-l -n", do: otherInterpreter},
	{name: "php", stop: true, values: "-d -r", when: "-r", do: phpWrites},
	{name: "fish", stop: true, values: "-c", when: "-c", unless: "-n", do: func(c *cmd) { c.shell(c.Value("-c")) }},
	{name: "awk gawk mawk nawk", stop: true, values: "-F -v -f -i --include", do: awk},
}

func runShell(c *cmd) {
	args := c.operands
	if list.First(args) == "-" {
		args = nil
	}
	switch {
	case c.Has("-c"):
		positionals := list.From(args, 1)
		if len(positionals) == 0 {
			positionals = []string{"sh"}
		}
		c.Result = c.newShell(list.First(args), positionals, c.stdin)
	case c.Has("-s") || len(args) == 0:
		c.Result = c.newShell(c.stdin, append([]string{c.name}, args...), UnknownLine)
	case path.Base(args[0]) == shim:
		c.run(args...)
	default:
		c.Result = c.newShell(c.input(args[0]), args, c.stdin)
	}
}

// otherInterpreter is for a language that is not read. It still matters where the code comes from.
func otherInterpreter(c *cmd) {
	code := c.Value("-r -c -e -R -B -E")
	if script := list.First(c.operands); list.Has("artisan console", path.Base(script)) {
		runsOperands(c)
	} else if code == "" && (script == "" || c.dashes > len(c.operands)) {
		code = c.stdin
	} else if code == "" {
		code = c.input(script)
	}
	if c.originOf(code).download {
		c.Destroy(call.DownloadRun)
	}
}

// phpWrites finds the statements of a one-liner that start by writing to a file named in full.
func phpWrites(c *cmd) {
	ops := map[string]call.Op{"file_put_contents": call.Replace, "unlink": call.Remove, "touch": call.Append}
	for statement := range strings.SplitSeq(c.Value("-r"), ";") {
		function, rest, _ := strings.Cut(strings.TrimSpace(statement), "(")
		op := ops[function]
		if strings.Contains(rest, "FILE_APPEND") && op == call.Replace {
			op = call.Append
		}
		if op == "" || strings.IndexAny(rest, `'"`) != 0 {
			continue
		}
		file, after, _ := strings.Cut(rest[1:], rest[:1])
		if strings.IndexAny(after, ",)") == 0 && !strings.ContainsAny(file, "$:") {
			c.write(op, file)
		}
	}
}

// interpret follows the code given in options or, without any, the script or stdin that args starts with.
func (c *cmd) interpret(lang inline.Language, code, args []string) {
	text, script := strings.Join(code, "\n"), ""
	if len(code) == 0 {
		text = c.input(args[:min(1, len(args))]...)
		if name := list.First(args); name != "" && name != "-" {
			script = c.Path(name)
		}
		args = list.From(args, 1)
	}
	c.inline(lang, text, script, args)
}

func python(c *cmd) {
	// What follows the code or the module is theirs, options included.
	end := slices.IndexFunc(c.args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && list.Has("c m", strings.TrimLeft(arg, "-uBEIsSqO"))
	})
	own := c.args
	if end >= 0 {
		own = own[:min(len(own), end+2)]
	}
	theirs := c.args[len(own):]
	c.reparse(own, &row{stop: true, values: "-c -m -W -X"})
	args := slices.Concat(c.operands, theirs)
	switch module := c.Value("-m"); {
	case c.Has("-V --version -h --help"):
	case module != "":
		c.run(append([]string{module}, args...)...)
	case path.Base(list.First(args)) == "manage.py" && !c.Has("-c"):
		c.run(args...)
	default:
		c.interpret(inline.Python, c.all("-c"), args)
	}
}

func node(c *cmd) {
	if list.First(c.operands) == "ace" { // AdonisJS's counterpart of manage.py
		runsOperands(c)
		return
	}
	code, args := c.all("-e --eval"), c.operands
	if len(code) == 0 && c.Has("-p --print") && len(args) > 0 {
		code, args = args[:1], args[1:]
	}
	c.interpret(inline.Node, code, args)
}

// oneLiner is Perl or Ruby, whose -i rewrites the files that follow the code.
func (c *cmd) oneLiner(lang inline.Language, codeOptions string) {
	code := c.all(codeOptions)
	c.interpret(lang, code, c.operands)
	if c.Has("-i") && len(code) > 0 {
		writesOperands(c)
	} else if c.Has("-i") {
		writesAfterFirst(c)
	}
}

func awk(c *cmd) {
	program, files := list.First(c.operands), list.From(c.operands, 1)
	if c.Has("-f") {
		program = c.input(c.all("-f")...)
		files = c.operands
	}
	if c.Value("-i --include") == "inplace" {
		isAssignment := func(file string) bool { return strings.Contains(file, "=") }
		c.write(call.Replace, slices.DeleteFunc(slices.Clone(files), isAssignment)...)
	}
	if !call.Known(program) || strings.ContainsAny(program, ">|") || strings.Contains(program, "system") {
		c.inline(inline.Awk, program, "", files)
	}
	if len(files) == 0 {
		c.awkColumn(program)
		c.awkKills(program)
	}
}
