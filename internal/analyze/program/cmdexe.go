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

// batch follows text in a cmd of its own.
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

// batchLine reports whether it has understood the line, and so whether the next one is sure to run.
func (p *Process) batchLine(line string) bool {
	for _, text := range splitOutsideQuotes(p.expandPercents(line), "&|") {
		words := p.redirections(text)
		if !p.Spend(16*len(text)) || strings.EqualFold(list.First(words), "for") || list.Last(words) == "(" {
			return false
		}
		if len(words) > 0 {
			p.batchCommand(words)
		}
	}
	return true
}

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
		} else { // an argument, or a loop's variable
			p.Join(&text, unknown)
			line = rest
		}
	}
}

// splitOutsideQuotes cuts text at each of the gaps that is neither quoted nor after a caret, nor the & of 2>&1.
func splitOutsideQuotes(text, gaps string) (parts []string) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case quoted:
		case text[i] == '^' || strings.HasPrefix(text[i:], ">&"):
			i++
		case strings.IndexByte(gaps, text[i]) >= 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// splitLine is the words of a Windows command line.
func splitLine(line string) (words []string) {
	for _, word := range splitOutsideQuotes(line, " \t") {
		if word != "" {
			words = append(words, strings.ReplaceAll(word, `"`, ""))
		}
	}
	return words
}

// redirections records the writes of a command's redirections, and returns its words.
func (p Process) redirections(text string) []string {
	parts := splitOutsideQuotes(text, ">")
	words, op := splitLine(parts[0]), call.Replace
	for _, part := range parts[1:] {
		if part == "" {
			op = call.Append
			continue
		}
		if list.Has("1 2", list.Last(words)) { // the stream
			words = words[:len(words)-1]
		}
		after := splitLine(part)
		if target := list.First(after); !strings.EqualFold(target, "nul") {
			p.WriteTo(p.FileName(target), call.Write{Op: op})
		}
		words, op = append(words, list.From(after, 1)...), call.Replace
	}
	return slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, ">&") })
}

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

func (c *cmd) batchProgram(words []string) {
	const builtins = "rd rmdir del erase md mkdir copy move ren rename echo type"
	if !list.Has(builtins, c.name) {
		c.batchFileOrProgram(append([]string{cmp.Or(c.FileName(words[0]), unknown)}, words[1:]...))
		return
	}
	c.By = c.Note(words)
	below := c.Has("/s /s/q /q/s")
	switch c.name {
	case "rd", "rmdir":
		c.remove(below, c.operands...)
	case "del", "erase":
		for _, name := range c.operands {
			c.deleteFiles(name, below)
		}
	case "md", "mkdir":
		mkdir(c)
	case "copy", "move":
		if len(c.operands) == 1 {
			c.operands = append(c.operands, ".")
		}
		c.Given = nil
		copyOrMove(c)
	case "ren", "rename":
		c.rename(list.First(c.operands), list.At(c.operands, 1))
	}
}

// deleteFiles is del, which takes a folder for the files in it, and with /s looks for a name in each folder below.
func (c *cmd) deleteFiles(name string, below bool) {
	folder, pattern := path.Split(name)
	if c.Disk.IsDir(c.Path(name)) {
		folder, pattern = name+"/", "*"
	}
	switch {
	case !below:
		c.remove(false, folder+pattern)
	case pattern == "*" || pattern == "*.*":
		c.empty(cmp.Or(folder, "."))
	default:
		c.Given = Given{{name: "Filter", value: pattern}}
		c.remove(false, c.selected(folder)...)
	}
}

func (c *cmd) batchFileOrProgram(argv []string) {
	ending := strings.ToLower(path.Ext(argv[0]))
	if file := c.Path(argv[0]); list.Has(".bat .cmd", ending) && (c.Disk.Exists(file) || c.written[file] != "") {
		c.batch(c.input(file))
	} else {
		c.run(argv...)
	}
}
