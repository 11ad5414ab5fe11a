package program

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

const grepValues = "-e -f -A -B -C -m -d -D -g -t -T --regexp --file --include --exclude --exclude-dir " +
	"--glob --type --max-count"

// textTools are the programs that print something which a later command may use as a path, a pid or code. A row
// that sets no output leaves it unknown.
var textTools = []row{
	{name: "true :", raw: true, do: func(c *cmd) { c.setOutput() }},
	{name: "false", raw: true, do: func(c *cmd) { c.Result = Result{Status: Fails} }},
	{name: "sleep wait umask", raw: true, do: func(c *cmd) { c.Out = "" }},
	{name: "shopt", do: shopt},
	{name: "echo", raw: true, do: echo},
	{name: "printf", raw: true, do: printf},
	{name: "cat", do: func(c *cmd) { c.Out = c.input(c.operands...) }},
	{name: "tee", do: tee},
	{name: "sort", values: "-k -t -S -T", out: "-o --output", do: sortLines},
	{name: "uniq", values: "-f -s -w", unless: "-c", op: call.Replace, do: uniq},
	{name: "head tail", values: "-n -c", do: headOrTail},
	{name: "grep egrep fgrep rg ag ack", values: grepValues, do: grep},
	{name: "cut tr", values: "-d? -f -c -b", do: func(c *cmd) { c.Out = c.column(c.stdin) }},
	{name: "jq", verbs: ".pid", do: pidFile},
	{name: "ls", do: ls},
	{name: "pwd", do: func(c *cmd) { c.setOutput(c.Dir) }},
	{name: "dirname", do: dirname},
	{name: "basename", values: "-s", do: basename},
	{name: "realpath", unless: "--relative-to --relative-base", do: realpath},
	{name: "readlink", when: "-f -e -m", do: realpath},
	{name: "which", do: func(c *cmd) { c.Out = asLines(unknown + "/" + list.First(c.operands)) }},
	{name: "whoami", do: func(c *cmd) { c.setOutput(c.variableOr("USER", strconv.Itoa(c.UID))) }},
	{name: "id", when: "-u", do: id},
	{name: "date seq", do: func(c *cmd) { c.setOutput(SomeNumber) }},
	{name: "mktemp", values: "-p --suffix", do: mktemp},
}

func echo(c *cmd) {
	args, flags := c.args, ""
	for isClusterOf("neE", list.First(args)) {
		flags += args[0]
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		text = Unescape(text)
	}
	c.setOutput(text)
	if strings.Contains(flags, "n") {
		c.Out = text
	}
}

func printf(c *cmd) {
	args := c.args
	if list.First(args) == "--" {
		args = args[1:]
	}
	var out strings.Builder
	format := Unescape(list.First(args))
	args = list.From(args, 1)
	// The format is used again for as long as it takes arguments and some are left.
	for c.Spend(len(format)) {
		left := c.printFormat(&out, format, args)
		if len(left) == 0 || len(left) == len(args) {
			break
		}
		args = left
	}
	c.Result = Result{out.String(), Succeeds}
}

// printFormat prints a printf format once, and returns the arguments that are left. It ignores widths, and any verb
// but %s, %d and %b prints unknown text.
func (a *Analysis) printFormat(out *strings.Builder, format string, args []string) []string {
	for {
		before, rest, found := strings.Cut(format, "%")
		a.Join(out, before)
		verb := strings.TrimLeft(rest, "-+ #0123456789.")
		if !found || verb == "" {
			return args
		}
		switch verb[0] {
		case '%':
			a.Join(out, "%")
		case 's', 'd':
			a.Join(out, list.First(args))
		case 'b':
			a.Join(out, Unescape(list.First(args)))
		default:
			a.Join(out, unknown)
		}
		format = verb[1:]
		if verb[0] != '%' {
			args = list.From(args, 1)
		}
	}
}

func tee(c *cmd) {
	op := call.Replace
	if c.Has("-a --append") {
		op = call.Append
	}
	c.write(op, c.operands...)
	for _, file := range c.operands {
		c.Save(c.Path(file), c.stdin, op)
	}
	c.Out = c.stdin
}

func uniq(c *cmd) {
	c.Out = c.input(c.operands...)
	writesAfterFirst(c)
}

// sortLines passes every line through unsorted, and notes that a list of processes is no longer in order of age.
func sortLines(c *cmd) {
	c.Out = c.input(c.operands...)
	if o := c.originOf(c.Out); o.processes != nil {
		o.reordered = true
		c.Out = asLines(c.tag(o))
	}
}

// someLines returns the output of a filter that keeps only some lines. A known line becomes unknown, since it may
// have been dropped. A line that stands for some files in a folder stays as it is.
func someLines(text string) string {
	kept := list.Lines(SomeOf(text))
	for i, line := range kept {
		if call.Known(line) || strings.HasPrefix(line, unknown) {
			kept[i] = unknown
		}
	}
	return asLines(kept...)
}

// column returns the output of a filter that cuts each line down, as when picking pids out of ps. Only a list of
// processes, or of files below the working folder, keeps its meaning.
func (a *Analysis) column(text string) string {
	text = SomeOf(text)
	if a.originOf(text).processes != nil || text == SomeFile+"\n" {
		return text
	}
	return UnknownLine
}

// headOrTail keeps some of the lines. Processes are listed oldest first, so "head -1" picks the oldest and "tail
// -1" the newest.
func headOrTail(c *cmd) {
	text := c.input(c.operands...)
	o := c.originOf(text)
	count := c.Value("-n")
	switch {
	case o.processes == nil:
		c.Out = someLines(text)
	case o.reordered:
	case c.Has("-1") || count == "1":
		c.printProcesses(o, func(p *call.Processes) { p.Oldest, p.Newest = c.name == "head", c.name == "tail" })
	case c.name == "head" || strings.HasPrefix(count, "+"):
		c.Out = text
	}
}

// grep prints the files that -l finds, or filters stdin. Any other use has unknown output.
func grep(c *cmd) {
	patterns, files := c.All("-e --regexp"), c.operands
	if len(patterns) == 0 && !c.Has("--files") {
		patterns, files = []string{list.First(files)}, list.From(files, 1)
	}
	switch o := c.originOf(c.stdin); {
	case c.Has("-l -L --files-with-matches --files-without-match --files"):
		c.Out = asLines(c.someFilesBelow(orDot(files))...)
	case len(files) > 0 || c.Has("-c -o -f --count"):
	case o.processes != nil:
		c.grepProcesses(o, patterns)
	default:
		c.Out = someLines(c.stdin)
	}
}

// someFilesBelow returns a partly unknown name for the files that a search of each root finds.
func (c *cmd) someFilesBelow(roots []string) []string {
	found := make([]string, len(roots))
	for i, root := range roots {
		found[i] = SomeMatch(root)
		if found[i] == root || paths.IsAbs(root) && c.Disk.IsDir(c.Path(root)) {
			found[i] = strings.TrimSuffix(root, "/") + "/" + unknown
		}
	}
	return found
}

// shopt notes "shopt -s dotglob", after which a star matches dot files too.
func shopt(c *cmd) {
	c.Effects.DotGlob = c.Effects.DotGlob || c.Has("-s") && anyOf("dotglob", c.operands)
	c.Out = ""
}

// ls prints partly unknown names for the entries that it would list, without reading the folder.
func ls(c *cmd) {
	var names []string
	for _, name := range orDot(c.operands) {
		switch {
		case c.Has("-l"):
			return
		case name == "." && c.Has("-d -I --ignore --hide"):
			names = append(names, SomeFile)
		case name == ".":
			names = append(names, "./"+everyEntry)
		case isGlob(name):
			names = append(names, SomeMatch(name))
		default: // perhaps a folder, whose entries are printed without it
			names = append(names, unknown)
		}
	}
	c.Out = asLines(names...)
}

func dirname(c *cmd) {
	name := c.rules().Slash(list.First(c.operands))
	if call.Known(name) || strings.Contains(name, "/") && !strings.HasPrefix(name, unknown) {
		dir := path.Dir(strings.TrimSuffix(name, "/"))
		// The unknown part may hold slashes, so the folder may lie deeper.
		if !call.Known(path.Base(name)) {
			dir += "/" + unknown
		}
		c.setOutput(dir)
	}
}

func basename(c *cmd) {
	suffix := cmp.Or(c.Value("-s"), list.At(c.operands, 1))
	c.setOutput(strings.TrimSuffix(path.Base(c.rules().Slash(list.First(c.operands))), suffix))
}

func realpath(c *cmd) {
	if name := c.Path(list.First(c.operands)); !strings.HasPrefix(name, unknown) {
		c.setOutput(c.Disk.Resolve(name))
	}
}

func id(c *cmd) {
	if len(c.operands) == 0 {
		c.setOutput(strconv.Itoa(c.UID))
	}
}

// mktemp prints a partly unknown name for the new file or folder.
func mktemp(c *cmd) {
	template, dir := list.First(c.operands), c.Value("-p --tmpdir")
	if dir == "" && (template == "" || c.Has("-t --tmpdir")) {
		dir = c.variableOr("TMPDIR", "/tmp")
	}
	// The step count keeps two temporary files apart.
	name := path.Join(dir, cmp.Or(template, "tmp.")) + strconv.Itoa(c.steps) + unknown
	if !c.Has("-u --dry-run") {
		c.write(call.Create, name)
	}
	if c.Has("-d --directory") {
		c.noteNewFolder(name)
	}
	c.setOutput(name)
}
