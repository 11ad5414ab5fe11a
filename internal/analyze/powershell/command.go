package powershell

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// chain follows "a && b || c". A command is taken to succeed, as its author expects.
func (w *walker) chain(parts []*node) []string {
	out := w.value(parts[0])
	for i := 1; i < len(parts); i += 2 {
		next := func() []string { return w.value(parts[i+1]) }
		if parts[i].text == "||" {
			out = slices.Concat(out, w.perhaps(next))
		} else {
			out = slices.Concat(out, next())
		}
		w.Spend(16 * len(out))
	}
	return out
}

func (w *walker) pipeline(elements []*node) string {
	stream := ""
	for _, n := range elements {
		stream = w.element(n, stream)
	}
	return stream
}

func (w *walker) element(n *node, stdin string) string {
	switch n.kind {
	case command:
		return w.command(n, stdin)
	case redirected:
		out := w.element(n.parts[0], stdin)
		for _, r := range n.parts[1:] {
			out = w.redirect(r, out)
		}
		return out
	}
	return w.lines(w.value(n))
}

// redirect returns what is left of a command's output.
func (w *walker) redirect(r *node, out string) string {
	if len(r.parts) == 0 {
		return out
	}
	op := call.Replace
	if strings.HasSuffix(r.text, ">>") {
		op = call.Append
	}
	name := w.FileName(w.text(r.parts[0]))
	w.WriteTo(name, call.Write{Op: op})
	if !startsWithOneOf(r.text, ">1*") {
		return out
	}
	w.Save(w.Path(name), out, op)
	return ""
}

func (w *walker) command(n *node, stdin string) string {
	words := n.parts[1:]
	if n.parts[0].kind == block {
		return w.call(nil, n.parts[0], w.arguments(words), stdin)
	}
	name := w.text(n.parts[0])
	if strings.HasPrefix(name, "{") { // a block that was kept in a variable
		return w.follow("& " + name)
	}
	lower := strings.ToLower(name)
	if f, ok := w.funcs[lower]; ok {
		args := w.arguments(words)
		return w.Once("function "+lower, func() program.Result {
			return program.Result{Out: w.call(f.parts[:len(f.parts)-1], f.parts[len(f.parts)-1], args, stdin)}
		}).Out
	}
	switch {
	case list.Has("foreach-object foreach %", lower):
		return w.forEachObject(words, stdin)
	case list.Has("where-object where ?", lower):
		return w.where(words, stdin)
	}
	args := w.arguments(words)
	switch {
	case list.Has("set-location sl cd chdir push-location pushd pop-location popd", lower):
		w.move(lower, args, stdin)
		return ""
	case list.Has("invoke-expression iex", lower):
		given, _ := w.Parameters(args, "Command", "")
		return w.follow(cmp.Or(strings.Join(given.All("Command"), "\n"), stdin))
	case list.Has("invoke-command icm start-job sajb start-threadjob measure-command", lower):
		return w.runBlocks(words, args)
	}
	return w.run(name, args, stdin)
}

// run follows a cmdlet or a program.
func (w *walker) run(name string, args []program.Argument, stdin string) string {
	if slices.Equal(w.vars["whatifpreference"], truth(true)) && strings.Contains(name, "-") {
		return program.UnknownLine
	}
	if result, ok := w.Cmdlet(name, args, stdin); ok {
		return result.Out
	}
	argv := []string{cmp.Or(w.FileName(name), unknown)}
	for _, arg := range args {
		argv = append(argv, arg.Words()...)
	}
	for i, word := range argv {
		if word == "~" {
			argv[i] = w.WindowsVariable("HOME")
		}
	}
	return w.Exec(argv, stdin).Out
}

func (w *walker) arguments(words []*node) (args []program.Argument) {
	for _, n := range words {
		arg := program.Argument{Listed: n.kind == array, Splat: n.kind == splat}
		if n.kind == parameter {
			arg.Name, arg.Attached, arg.Values = n.text, len(n.parts) > 0, w.statements(n.parts)
		} else {
			arg.Values = w.value(n)
		}
		args = append(args, arg)
	}
	return args
}

// follow runs code in this very shell.
func (w *walker) follow(code string) string {
	outer := w.InProject
	defer func() { w.InProject = outer }()
	return w.Follow(code, func(p program.Process, text string) program.Result {
		w.InProject = p.InProject
		values, err := w.interpret(text)
		w.Problem(err)
		return program.Result{Out: w.lines(values)}
	}).Out
}

// call follows a function or a block. heading is what stands between the keyword and a function's body.
func (w *walker) call(heading []*node, body *node, args []program.Argument, stdin string) string {
	if given, _ := w.Parameters(args, "", ""); given.Has("WhatIf") {
		return program.UnknownLine
	}
	return w.lines(w.apart(func() []string {
		w.args, w.vars["input"], w.vars["_"] = args, list.Lines(stdin), something()
		if len(heading) > 1 {
			w.bind(heading[1].parts)
		}
		return w.statements(body.parts)
	}))
}

// runBlocks is for the cmdlets that run a block, here or on another machine.
func (w *walker) runBlocks(words []*node, args []program.Argument) string {
	const elsewhere = "ComputerName|Cn Session HostName VMName ContainerId WorkingDirectory"
	// A machine's name may come before the block, and then takes its place here.
	given, _ := w.Parameters(args, "ScriptBlock|Expression "+elsewhere, "")
	if strings.HasPrefix(given.Value("ScriptBlock"), "{") && !given.Has(elsewhere) {
		dir := w.Dir
		w.blocks(words)
		w.Dir = dir
	}
	return program.UnknownLine
}

func (w *walker) move(name string, args []program.Argument, stdin string) {
	given, _ := w.Parameters(args, "Path|LiteralPath", "PassThru")
	to := cmp.Or(given.Value("Path"), strings.TrimSpace(stdin))
	switch {
	case strings.HasPrefix(name, "pop"):
		w.Dir = cmp.Or(list.Last(w.pushed), unknown)
		w.pushed = w.pushed[:max(0, len(w.pushed)-1)]
		return
	case strings.HasPrefix(name, "push"):
		w.pushed, to = append(w.pushed, w.Dir), cmp.Or(to, ".")
	case to == "-" || to == "+":
		to = unknown
	}
	w.Dir = w.Chdir(w.FileName(cmp.Or(to, "~")))
}

func (w *walker) forEachObject(words []*node, stdin string) string {
	var out []string
	items := list.Lines(stdin)
	for _, n := range words {
		switch {
		case n.kind == parameter:
		case n.kind == block:
			out = append(out, w.forEach("_", items, n)...)
		case n.kind == literal && len(words) == 1: // the name of a member
			for _, item := range items {
				out = append(out, w.Member(item, strings.ToLower(n.text), nil))
			}
		default:
			w.value(n)
			out = append(out, unknown)
		}
	}
	return w.lines(out)
}

// where understands "Name -like x", and a block of such comparisons on $_ that are joined by -and.
func (w *walker) where(words []*node, stdin string) string {
	if len(words) == 3 && words[1].kind == parameter {
		return w.Where(stdin, w.text(words[0]), "-"+strings.ToLower(words[1].text), w.value(words[2]))
	}
	if len(words) == 0 || len(words[len(words)-1].parts) != 1 {
		return w.Where(stdin, "", "", nil)
	}
	return w.narrow(words[len(words)-1].parts[0], stdin)
}

func (w *walker) narrow(condition *node, items string) string {
	parts := condition.parts
	switch {
	case condition.kind == group && len(parts) == 1:
		return w.narrow(parts[0], items)
	case condition.kind != operation:
		return w.Where(items, "", "", nil)
	}
	for len(parts) > 0 {
		n := slices.IndexFunc(parts, func(part *node) bool { return part.kind == literal && part.text == "-and" })
		if n < 0 {
			n = len(parts)
		}
		switch {
		case n == 1:
			items = w.narrow(parts[0], items)
		case n == 3 && parts[0].kind == member && variableName(parts[0].parts[0].text) == "_":
			items = w.Where(items, parts[0].text, parts[1].text, w.value(parts[2]))
		default:
			items = w.Where(items, "", "", nil)
		}
		parts = parts[min(n+1, len(parts)):]
	}
	return items
}
