package powershell

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/analyze/program"
	"loopguard/internal/call"
)

// chain follows "a && b || c". A command is taken to succeed, as its author expects,
// so what follows && runs, and what follows || only may run.
func (w *walker) chain(parts []*node) []string {
	out := w.value(parts[0])
	for i := 1; i < len(parts); i += 2 {
		next := func() []string { return w.value(parts[i+1]) }
		if parts[i].text == "||" {
			out = slices.Concat(out, w.inBranch(next))
		} else {
			out = slices.Concat(out, next())
		}
		w.Spend(16 * len(out))
	}
	return out
}

// pipeline hands each element's output to the next element, and returns the output of the last.
func (w *walker) pipeline(elements []*node) string {
	stream := ""
	for _, n := range elements {
		stream = w.element(n, stream)
	}
	return stream
}

// element follows one command or expression of a pipeline, and returns its output.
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

// redirect records the write of one redirection, and returns the output that still goes down the pipeline.
func (w *walker) redirect(r *node, out string) string {
	if len(r.parts) == 0 { // 2>&1 joins two streams, and names no file.
		return out
	}
	op := call.Replace
	if strings.HasSuffix(r.text, ">>") {
		op = call.Append
	}
	name := w.FileName(w.text(r.parts[0]))
	w.WriteTo(name, call.Write{Op: op})
	takesOutput := startsWithOneOf(r.text, ">1*") // The other streams hold errors, warnings and the like.
	if !takesOutput {
		return out
	}
	// The content is remembered, because a later command may run the file as a script.
	w.Save(w.Path(name), out, op)
	return ""
}

// command follows one command, and returns its output. The commands that take a block or change the walker's own state
// are handled here, and all others go to package program.
func (w *walker) command(n *node, stdin string) string {
	words := n.parts[1:]
	if n.parts[0].kind == block {
		return w.call(nil, n.parts[0], w.arguments(words), stdin)
	}
	name := w.text(n.parts[0])
	if strings.HasPrefix(name, "{") { // The name is the source of a block that was kept in a variable.
		return w.followInThisShell("& " + name)
	}
	lower := strings.ToLower(name)
	if f, ok := w.funcs[lower]; ok { // A function hides a cmdlet or a program of the same name.
		return w.callFunction(lower, f, w.arguments(words), stdin)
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
		w.changeLocation(lower, args, stdin)
		return ""
	case list.Has("invoke-expression iex", lower):
		given, _ := w.Parameters(args, "Command", "")
		return w.followInThisShell(cmp.Or(strings.Join(given.All("Command"), "\n"), stdin))
	case list.Has("invoke-command icm start-job sajb start-threadjob measure-command", lower):
		return w.runBlocks(words, args)
	}
	return w.run(name, args, stdin)
}

// callFunction follows a function that the text has defined. Once keeps a recursive function from being followed again.
func (w *walker) callFunction(name string, definition *node, args []program.Argument, stdin string) string {
	last := len(definition.parts) - 1
	heading, body := definition.parts[:last], definition.parts[last]
	return w.Once("function "+name, func() program.Result {
		return program.Result{Out: w.call(heading, body, args, stdin)}
	}).Out
}

// onlyPretends reports whether $WhatIfPreference keeps a command from acting. It holds for cmdlets, whose names have
// a dash, and not for programs.
func (w *walker) onlyPretends(name string) bool {
	return isTrue(w.vars["whatifpreference"]) && strings.Contains(name, "-")
}

// run follows a cmdlet or a program, and returns its output.
func (w *walker) run(name string, args []program.Argument, stdin string) string {
	if w.onlyPretends(name) {
		return program.UnknownLine
	}
	// A cmdlet or an alias comes before a program of the same name.
	if result, ok := w.Cmdlet(name, args, stdin); ok {
		return result.Out
	}
	argv := []string{cmp.Or(w.FileName(name), unknown)}
	for _, arg := range args {
		argv = append(argv, arg.Words()...)
	}
	for i, word := range argv { // PowerShell expands a lone ~ for a program.
		if word == "~" {
			argv[i] = w.WindowsVariable("HOME")
		}
	}
	return w.Exec(argv, stdin).Out
}

// arguments works out the words after a command's name. Which value belongs to which parameter is decided later,
// since that depends on the cmdlet.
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

// followInThisShell follows code in the current shell, as Invoke-Expression does.
// The variables that the code sets, and the folder that it moves to, hold for the statements after it.
func (w *walker) followInThisShell(code string) string {
	outer := w.InProject
	defer func() { w.InProject = outer }()
	return w.Follow(code, func(p program.Process, text string) program.Result {
		w.InProject = p.InProject
		values, err := w.interpret(text)
		w.Problem(err)
		return program.Result{Out: w.lines(values)}
	}).Out
}

// call follows a function or a block. A function's heading is its name and any parameters in brackets.
// A call with -WhatIf has no effects, because the cmdlets inside inherit that switch.
func (w *walker) call(heading []*node, body *node, args []program.Argument, stdin string) string {
	if given, _ := w.Parameters(args, "", ""); given.Has("WhatIf") {
		return program.UnknownLine
	}
	return w.lines(w.inOwnScope(func() []string {
		w.args, w.vars["input"], w.vars["_"] = args, list.Lines(stdin), unknownValue()
		if len(heading) > 1 {
			w.bindParameters(heading[1].parts)
		}
		return w.statements(body.parts)
	}))
}

// runBlocks follows a cmdlet that runs a block, such as Invoke-Command or Start-Job.
// A block that runs on another machine or in another folder is skipped.
func (w *walker) runBlocks(words []*node, args []program.Argument) string {
	const elsewhere = "ComputerName|Cn Session HostName VMName ContainerId WorkingDirectory"
	// A machine's name may come before the block, and is then taken for the ScriptBlock parameter.
	given, _ := w.Parameters(args, "ScriptBlock|Expression "+elsewhere, "")
	if strings.HasPrefix(given.Value("ScriptBlock"), "{") && !given.Has(elsewhere) {
		dir := w.Dir // The block is treated as a job, whose moves to another folder do not last.
		w.optionalBlocks(words)
		w.Dir = dir
	}
	return program.UnknownLine
}

// changeLocation follows Set-Location, Push-Location and Pop-Location.
func (w *walker) changeLocation(name string, args []program.Argument, stdin string) {
	given, _ := w.Parameters(args, "Path|LiteralPath", "PassThru")
	to := cmp.Or(given.Value("Path"), strings.TrimSpace(stdin))
	switch {
	case strings.HasPrefix(name, "pop"):
		w.Dir = cmp.Or(list.Last(w.pushedDirs), unknown)
		w.pushedDirs = w.pushedDirs[:max(0, len(w.pushedDirs)-1)]
		return
	case strings.HasPrefix(name, "push"):
		w.pushedDirs, to = append(w.pushedDirs, w.Dir), cmp.Or(to, ".")
	case to == "-" || to == "+": // These go through the history of folders, which an earlier call may have made.
		to = unknown
	}
	w.Dir = w.Chdir(w.FileName(cmp.Or(to, "~")))
}

// forEachObject follows ForEach-Object, which runs a block for each item or takes one member of each.
func (w *walker) forEachObject(words []*node, stdin string) string {
	var out []string
	items := list.Lines(stdin)
	for _, n := range words {
		switch {
		case n.kind == parameter:
		case n.kind == block:
			out = append(out, w.forEach("_", items, n)...)
		case n.kind == literal && len(words) == 1: // The word names a member, as in `% FullName`.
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

// where follows Where-Object. It understands "Name -like x", and a block of such comparisons on $_ that are joined by
// -and.
func (w *walker) where(words []*node, stdin string) string {
	if len(words) == 3 && words[1].kind == parameter {
		return w.Where(stdin, w.text(words[0]), "-"+strings.ToLower(words[1].text), w.value(words[2]))
	}
	if len(words) == 0 || len(words[len(words)-1].parts) != 1 {
		return w.filterUnknown(stdin)
	}
	// The last word is the block, and its only statement is the condition.
	return w.filter(words[len(words)-1].parts[0], stdin)
}

// filterUnknown returns what is known of items after a condition that the walker does not understand.
func (w *walker) filterUnknown(items string) string { return w.Where(items, "", "", nil) }

// filter returns the items that meet a condition. It applies the terms between -and operators one after another.
func (w *walker) filter(condition *node, items string) string {
	parts := condition.parts
	switch {
	case condition.kind == group && len(parts) == 1:
		return w.filter(parts[0], items)
	case condition.kind != operation:
		return w.filterUnknown(items)
	}
	for len(parts) > 0 {
		n := slices.IndexFunc(parts, isAnd)
		if n < 0 {
			n = len(parts)
		}
		switch {
		case n == 1: // The term is one operand, such as a condition in brackets.
			items = w.filter(parts[0], items)
		case n == 3 && isMemberOfCurrentItem(parts[0]): // The term is like `$_.Name -eq 'a'`.
			items = w.Where(items, parts[0].text, parts[1].text, w.value(parts[2]))
		default:
			items = w.filterUnknown(items)
		}
		parts = parts[min(n+1, len(parts)):]
	}
	return items
}

func isAnd(n *node) bool { return n.kind == literal && n.text == "-and" }

// isMemberOfCurrentItem reports whether n is a property of $_, such as $_.Name.
func isMemberOfCurrentItem(n *node) bool {
	return n.kind == member && variableName(n.parts[0].text) == "_"
}
