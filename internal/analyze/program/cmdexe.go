package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// This file follows the text after cmd /c, and batch files: plain commands, with & and | between them.
// Text with a for, a label or brackets over several lines is followed only up to there.

// cmdExe follows the command after /c or /k. Git Bash needs the slash doubled, or it would take the switch for a
// path.
func cmdExe(c *cmd) {
	start := slices.IndexFunc(c.args, func(arg string) bool { return list.Has("/c //c /k //k", strings.ToLower(arg)) })
	if start < 0 {
		return
	}
	words := slices.Clone(c.args[start+1:])
	for i, word := range words {
		if len(words) > 1 && strings.Contains(word, " ") { // the calling shell puts these quotes back
			words[i] = `"` + word + `"`
		}
	}
	c.batch(strings.Join(words, " "))
}

// batch follows text in a new cmd.exe, line by line, up to the first line after which the flow of control is
// unknown.
func (p Process) batch(text string) {
	p.Follow(text, func(p Process, text string) Result {
		for line := range strings.Lines(text) {
			line = strings.Trim(line, "@ \t\r\n")
			first, _, _ := strings.Cut(strings.ToLower(line), " ")
			if first == "rem" || strings.HasPrefix(first, "::") {
				continue
			}
			if list.Has("goto exit", first) || strings.HasPrefix(first, ":") || !p.batchLine(line) {
				break
			}
		}
		return Result{}
	})
}

// batchLine follows one line. It reports whether the line was understood, and so whether the next one is sure to
// run.
func (p *Process) batchLine(line string) bool {
	for _, text := range splitOutsideQuotes(p.expandPercents(line), "&|") {
		words := p.batchRedirections(text)
		if !p.Spend(16*len(text)) || strings.EqualFold(list.First(words), "for") || list.Last(words) == "(" {
			return false
		}
		if len(words) > 0 {
			p.batchCommand(words)
		}
	}
	return true
}

// expandPercents replaces each %NAME% with the variable's value.
func (p Process) expandPercents(line string) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(line, "%")
		if p.Join(&text, before); !found {
			return text.String()
		}
		name, after, closed := strings.Cut(rest, "%")
		if closed && name != "" && !strings.ContainsAny(name, " ~") && p.Spend(0) {
			p.Join(&text, p.WindowsVariable(name))
			line = after
		} else {
			// A lone percent sign starts an argument such as %1, or a loop's variable.
			p.Join(&text, unknown)
			line = rest
		}
	}
}

// splitOutsideQuotes cuts text at each of the separator characters. It skips those in quotes, those that a caret
// escapes, and the & of 2>&1.
func splitOutsideQuotes(text, separators string) (parts []string) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case quoted:
		case text[i] == '^' || strings.HasPrefix(text[i:], ">&"):
			i++
		case strings.IndexByte(separators, text[i]) >= 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// windowsWords splits a Windows command line into words, and removes their quotes.
func windowsWords(line string) (words []string) {
	for _, word := range splitOutsideQuotes(line, " \t") {
		if word != "" {
			words = append(words, strings.ReplaceAll(word, `"`, ""))
		}
	}
	return words
}

// batchRedirections records the writes of a command's redirections, and returns its other words.
func (p Process) batchRedirections(text string) []string {
	parts := splitOutsideQuotes(text, ">")
	words, op := windowsWords(parts[0]), call.Replace
	for _, part := range parts[1:] {
		// An empty part lies between the two signs of ">>".
		if part == "" {
			op = call.Append
			continue
		}
		// The digit of "2>" names the stream, and is no argument.
		if list.Has("1 2", list.Last(words)) {
			words = words[:len(words)-1]
		}
		after := windowsWords(part)
		if target := list.First(after); !strings.EqualFold(target, "nul") {
			p.WriteTo(p.FileName(target), call.Write{Op: op})
		}
		words, op = append(words, list.From(after, 1)...), call.Replace
	}
	return slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, ">&") })
}

// batchCommand follows one command, and changes p if it is a cd or a set. The command after "if exist" is taken to
// run.
func (p *Process) batchCommand(words []string) {
	if len(words) > 3 && strings.EqualFold(words[0]+words[1], "ifexist") {
		words = words[3:]
	} else if len(words) > 4 && strings.EqualFold(words[0]+words[1]+words[2], "ifnotexist") {
		words = words[4:]
	}
	if len(words) > 1 && strings.EqualFold(words[0], "call") {
		words = words[1:]
	}
	c := cmd{Process: *p, name: strings.ToLower(words[0]), args: words[1:], stdin: UnknownLine}
	c.parseSwitches("/s/q /q/s", "")
	c.operands = c.fileNames(c.operands)
	switch c.name {
	case "cd", "chdir", "pushd":
		p.Dir = p.Chdir(cmp.Or(strings.Join(c.operands, " "), "."))
	case "popd":
		p.Dir = unknown
	case "set":
		name, value, _ := strings.Cut(strings.Join(c.args, " "), "=")
		p.Shell = p.Shell.With(name, value)
	default:
		c.batchProgram(words)
	}
}

// batchProgram follows a command that leaves cmd's own state alone: a builtin that works on files, or a program.
func (c *cmd) batchProgram(words []string) {
	const builtins = "rd rmdir del erase md mkdir copy move ren rename echo type"
	if !list.Has(builtins, c.name) {
		c.batchFileOrProgram(append([]string{cmp.Or(c.FileName(words[0]), unknown)}, words[1:]...))
		return
	}
	c.By = c.Note(words)
	recursive := c.Has("/s /s/q /q/s")
	switch c.name {
	case "rd", "rmdir":
		c.remove(recursive, c.operands...)
	case "del", "erase":
		for _, name := range c.operands {
			c.deleteFiles(name, recursive)
		}
	case "md", "mkdir":
		mkdir(c)
	case "copy", "move":
		if len(c.operands) == 1 {
			c.operands = append(c.operands, ".")
		}
		c.OptionList = nil
		copyOrMove(c)
	case "ren", "rename":
		c.rename(list.First(c.operands), list.At(c.operands, 1))
	}
}

// deleteFiles follows del. Given a folder, del removes the files in it. With /s it looks for the name in every
// folder below.
func (c *cmd) deleteFiles(name string, recursive bool) {
	folder, pattern := path.Split(name)
	if c.Disk.IsDir(c.Path(name)) {
		folder, pattern = name+"/", "*"
	}
	switch {
	case !recursive:
		c.remove(false, folder+pattern)
	case pattern == "*" || pattern == "*.*":
		c.emptyFolder(cmp.Or(folder, "."))
	default:
		c.OptionList = OptionList{{name: "Filter", value: pattern}}
		c.remove(false, c.filteredIn(folder)...)
	}
}

// batchFileOrProgram follows a batch file if there is one of that name, and otherwise a program, such as npm.cmd.
func (c *cmd) batchFileOrProgram(argv []string) {
	ending := strings.ToLower(path.Ext(argv[0]))
	if file := c.Path(argv[0]); list.Has(".bat .cmd", ending) && (c.Disk.Exists(file) || c.written[file] != "") {
		c.batch(c.input(file))
	} else {
		c.run(argv...)
	}
}
