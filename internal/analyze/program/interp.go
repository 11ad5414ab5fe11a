package program

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"loopguard/internal/analyze/inline"
	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// interpreters are the programs that run code from an argument, a file or stdin.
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
	{name: "fish", stop: true, values: "-c", when: "-c", unless: "-n",
		do: func(c *cmd) { c.runInShell(c.Value("-c")) }},
	{name: "awk gawk mawk nawk", stop: true, values: "-F -v -f -i --include", do: awk},
}

// runShell follows the text after -c, the script in the first operand, or else stdin.
func runShell(c *cmd) {
	args := c.operands
	c.Dialect = DialectOf(c.name)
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
	// The skill's script has rows of its own, so it is not read.
	case path.Base(args[0]) == skillScript:
		c.run(args...)
	default:
		c.Result = c.newShell(c.input(args[0]), args, c.stdin)
	}
}

// otherInterpreter handles a language whose code is not analysed. It still notices code that comes from the
// network, and PHP's artisan and console, which have rows.
func otherInterpreter(c *cmd) {
	code := c.Value("-r -c -e -R -B -E")
	if script := list.First(c.operands); list.Has("artisan console", path.Base(script)) {
		runsOperands(c)
	} else if code == "" && (script == "" || c.fromDashes > len(c.operands)) {
		// No script is named, or every operand follows "--" and so is an argument.
		code = c.stdin
	} else if code == "" {
		code = c.input(script)
	}
	if c.originOf(code).download {
		c.Destroy(call.DownloadRun)
	}
}

// phpWrites records the writes of a PHP one-liner. It sees only statements that start with a call whose first
// argument is a plain string, with no variable or URL in it.
func phpWrites(c *cmd) {
	ops := map[string]call.Op{"file_put_contents": call.Replace, "unlink": call.Remove, "touch": call.Append}
	fileCall := regexp.MustCompile(`^(\w+)\((?:'([^'$:]*)'|"([^"$:]*)")[,)]`)
	for statement := range strings.SplitSeq(c.Value("-r"), ";") {
		match := fileCall.FindStringSubmatch(strings.TrimSpace(statement))
		op := ops[list.At(match, 1)]
		if strings.Contains(statement, "FILE_APPEND") && op == call.Replace {
			op = call.Append
		}
		if op != "" {
			c.write(op, match[2]+match[3])
		}
	}
}

// interpret follows the code that was given in options. If there is none, it follows the script that args starts
// with, or stdin.
func (c *cmd) interpret(lang inline.Language, code, args []string) {
	text, script := strings.Join(code, "\n"), ""
	if len(code) == 0 {
		text = c.input(args[:min(1, len(args))]...)
		if name := list.First(args); name != "" && name != "-" {
			script = c.Path(name)
		}
		args = list.From(args, 1)
	}
	c.runInline(lang, text, script, args)
}

// python follows the code after -c, a script, or stdin. A module after -m is followed as a program of that name, so
// that "python -m pip" reaches the rows of pip.
func python(c *cmd) {
	// Python's own options end with -c CODE or -m MODULE, which may close a cluster such as -um.
	end := slices.IndexFunc(c.args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && list.Has("c m", strings.TrimLeft(arg, "-uBEIsSqO"))
	})
	own := c.args
	if end >= 0 {
		own = own[:min(len(own), end+2)]
	}
	scriptArgs := c.args[len(own):]
	c.reparse(own, &row{stop: true, values: "-c -m -W -X"})
	args := slices.Concat(c.operands, scriptArgs)
	switch module := c.Value("-m"); {
	case c.Has("-V --version -h --help"):
	case module != "":
		c.run(append([]string{module}, args...)...)
	case path.Base(list.First(args)) == "manage.py" && !c.Has("-c"):
		c.run(args...)
	default:
		c.interpret(inline.Python, c.All("-c"), args)
	}
}

func node(c *cmd) {
	if list.First(c.operands) == "ace" { // AdonisJS's counterpart of manage.py
		runsOperands(c)
		return
	}
	code, args := c.All("-e --eval"), c.operands
	if len(code) == 0 && c.Has("-p --print") && len(args) > 0 {
		code, args = args[:1], args[1:]
	}
	c.interpret(inline.Node, code, args)
}

// oneLiner follows Perl or Ruby, whose -i rewrites the files that come after the code.
func (c *cmd) oneLiner(lang inline.Language, codeOptions string) {
	code := c.All(codeOptions)
	c.interpret(lang, code, c.operands)
	if c.Has("-i") && len(code) > 0 {
		writesOperands(c)
	} else if c.Has("-i") {
		writesAfterFirst(c)
	}
}

// awk follows an awk program, and gawk's "-i inplace". The program is scanned only if it may redirect, pipe or call
// system.
func awk(c *cmd) {
	program, files := list.First(c.operands), list.From(c.operands, 1)
	if c.Has("-f") {
		program = c.input(c.All("-f")...)
		files = c.operands
	}
	if c.Value("-i --include") == "inplace" {
		isAssignment := func(file string) bool { return strings.Contains(file, "=") }
		c.write(call.Replace, slices.DeleteFunc(slices.Clone(files), isAssignment)...)
	}
	if !call.Known(program) || strings.ContainsAny(program, ">|") || strings.Contains(program, "system") {
		c.runInline(inline.Awk, program, "", files)
	}
	if len(files) == 0 {
		c.awkColumn(program)
		c.awkKills(program)
	}
}
