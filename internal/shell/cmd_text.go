package shell

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

const grepValues = "-e -f -A -B -C -m -d -D -g -t -T --regexp --file --include --exclude --exclude-dir --glob --type --max-count"

// textTools print something that a later command may use as a path, a pid or code.
var textTools = []row{
	{name: "echo", raw: true, do: echo},
	{name: "printf", raw: true, do: printf},
	{name: "cat", do: func(c *cmd) { c.out = c.input(c.operands) }},
	{name: "tee", do: tee},
	{name: "sort", values: "-k -t -S -T", out: "-o --output", do: sortLines},
	{name: "uniq", values: "-f -s -w", unless: "-c", do: func(c *cmd) { c.out = c.input(c.operands); writesAfterFirst(c) }},
	{name: "head tail", values: "-n -c", do: headOrTail},
	{name: "grep egrep fgrep rg ag ack", values: grepValues, do: grep},
	{name: "cut tr", values: "-d? -f -c -b", do: func(c *cmd) { c.out = c.a.column(c.stdin) }},
	{name: "jq", verbs: ".pid", do: func(c *cmd) { c.out = c.a.pidFile(c.input(c.operands)) }},
	{name: "ls", do: ls},
	{name: "pwd", do: func(c *cmd) { c.print(c.dir) }},
	{name: "dirname", do: dirname},
	{name: "basename", values: "-s", do: basename},
	{name: "realpath", unless: "--relative-to --relative-base", do: realpath},
	{name: "readlink", when: "-f -e -m", do: realpath},
	{name: "which", do: which},
	{name: "command", when: "-v", do: which},
	{name: "whoami", do: func(c *cmd) { c.print(c.a.setting(c.sc, "USER", strconv.Itoa(os.Getuid()))) }},
	{name: "id", when: "-u", do: id},
	{name: "date seq", do: func(c *cmd) { c.print(someNumber) }},
	{name: "mktemp", values: "-p --suffix", do: mktemp},
}

func echo(c *cmd) {
	args, flags := c.args, ""
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		args, flags = args[1:], flags+args[0]
	}
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = unescape(text)
	}
	if c.print(text); strings.Contains(flags, "n") {
		c.out = text
	}
}

func printf(c *cmd) {
	args := c.args
	if first(args) == "-v" {
		c.sc.set(first(from(args, 1)), unknown)
		c.print()
		return
	}
	if first(args) == "--" {
		args = args[1:]
	}
	var out strings.Builder
	format, args := unescape(first(args)), from(args, 1)
	for before := len(args) + 1; len(args) < before && c.a.spend(len(format)); {
		before, args = len(args), c.a.format(&out, format, args)
		if len(args) == 0 {
			break
		}
	}
	c.result = result{out.String(), succeeds}
}

// format prints format once, and returns the arguments that are left.
func (a *Analyser) format(out *strings.Builder, format string, args []string) []string {
	for {
		before, rest, found := strings.Cut(format, "%")
		a.join(out, before)
		verb := strings.TrimLeft(rest, "-+ #0123456789.")
		if !found || verb == "" {
			return args
		}
		switch verb[0] {
		case '%':
			a.join(out, "%")
		case 's', 'd':
			a.join(out, first(args))
		case 'b':
			a.join(out, unescape(first(args)))
		default:
			a.join(out, unknown)
		}
		if format = verb[1:]; verb[0] != '%' {
			args = from(args, 1)
		}
	}
}

func tee(c *cmd) {
	writesOperands(c)
	for _, file := range c.operands {
		c.a.cronFile(c.sc, c.path(file), c.stdin)
		c.a.save(c.path(file), c.stdin, c.has("-a --append"))
	}
	c.out = c.stdin
}

// sortLines keeps every line, but a list of processes is no longer in order of age.
func sortLines(c *cmd) {
	c.out = c.input(c.operands)
	if o := c.a.originOf(c.out); o.processes != nil {
		o.shuffled = true
		c.out = printed(c.a.tag(o))
	}
}

// someLines is the output of a filter that keeps some lines. A line that stands
// for many still does; one that is known may have been dropped.
func someLines(text string) string {
	kept := lines(text)
	for i, line := range kept {
		if known(line) || strings.HasPrefix(line, unknown) {
			kept[i] = unknown
		}
	}
	return printed(kept...)
}

// column is the output of a filter that cuts each line down, as when picking pids out of ps.
func (a *Analyser) column(text string) string {
	if a.originOf(text).processes != nil || text == someFile+"\n" {
		return text
	}
	return unknownLine
}

func headOrTail(c *cmd) {
	text := c.input(c.operands)
	o := c.a.originOf(text)
	count := c.value("-n")
	switch {
	case o.processes == nil:
		c.out = someLines(text)
	case o.shuffled:
	case c.has("-1") || count == "1":
		c.printProcesses(o, func(p *call.Processes) { p.Oldest, p.Newest = c.name == "head", c.name == "tail" })
	case c.name == "head" || strings.HasPrefix(count, "+"):
		c.out = text
	}
}

func grep(c *cmd) {
	patterns, files := c.all("-e --regexp"), c.operands
	if len(patterns) == 0 && !c.has("--files") {
		patterns, files = []string{first(files)}, from(files, 1)
	}
	switch o := c.a.originOf(c.stdin); {
	case c.has("-l -L --files-with-matches --files-without-match --files"):
		c.out = printed(below(orHere(files))...)
	case len(files) > 0 || c.has("-c -o -f --count"):
	case o.processes != nil:
		c.grepProcesses(o, patterns)
	default:
		c.out = someLines(c.stdin)
	}
}

// below stands for the files that a search of each root finds.
func below(roots []string) []string {
	found := make([]string, len(roots))
	for i, root := range roots {
		if found[i] = someMatch(root); found[i] == root || filepath.IsAbs(root) && workspace.IsDir(root) {
			found[i] = strings.TrimSuffix(root, "/") + "/" + unknown
		}
	}
	return found
}

func ls(c *cmd) {
	var names []string
	for _, name := range orHere(c.operands) {
		switch {
		case c.has("-l"):
			return
		case name == ".":
			names = append(names, someFile)
		case someMatch(name) != name:
			names = append(names, someMatch(name))
		default: // perhaps a folder, whose entries are printed without it
			names = append(names, unknown)
		}
	}
	c.out = printed(names...)
}

func dirname(c *cmd) {
	if name := first(c.operands); known(name) || strings.Contains(name, "/") && !strings.HasPrefix(name, unknown) {
		dir := path.Dir(strings.TrimSuffix(name, "/"))
		if !known(path.Base(name)) { // it may lie deeper
			dir += "/" + unknown
		}
		c.print(dir)
	}
}

func basename(c *cmd) {
	c.print(strings.TrimSuffix(path.Base(first(c.operands)), cmp.Or(c.value("-s"), first(from(c.operands, 1)))))
}

func realpath(c *cmd) {
	if name := c.path(first(c.operands)); !strings.HasPrefix(name, unknown) {
		c.print(workspace.Resolve(name))
	}
}

func which(c *cmd) { c.out = printed(unknown + "/" + first(c.operands)) }

func id(c *cmd) {
	if len(c.operands) == 0 {
		c.print(strconv.Itoa(os.Getuid()))
	}
}

func mktemp(c *cmd) {
	template, dir := first(c.operands), c.value("-p --tmpdir")
	if dir == "" && (template == "" || c.has("-t --tmpdir")) {
		dir = c.a.setting(c.sc, "TMPDIR", "/tmp")
	}
	// The number keeps the files of two calls apart.
	name := path.Join(dir, cmp.Or(template, "tmp.")) + strconv.Itoa(c.a.steps) + unknown
	if !c.has("-u --dry-run") {
		c.write(call.Write{Path: name})
	}
	c.print(name)
}
