package program

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopguard/internal/analyze/inline"
	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// RunJob adds the effects of a job that an agent runs later: a prompt, a script, or both.
func (p Process) RunJob(prompt, script string) {
	p.Later = true
	p.Dir = unknown
	p.InProject = true // a prompt is a wish, not a command, so only what it would stop is taken from it
	p.Follow(prompt, func(p Process, text string) Result {
		p.prompt(text)
		p.prose(text[:min(len(text), MaxText)])
		return Result{}
	})
	if script != "" {
		home := p.setting("HERMES_HOME", p.variable("HOME")+"/.hermes")
		p.jobScript(p.Paths.Join(filepath.Join(home, "scripts"), script))
	}
}

func (p Process) jobScript(file string) {
	p.Dir = filepath.Dir(file)
	if text, written := p.written[paths.Clean(file)]; written {
		p.jobText(file, text)
		return
	}
	texts, err := p.Disk.Readings(file)
	p.Problem(err)
	for _, text := range texts {
		p.jobText(file, text)
	}
}

func (p Process) jobText(file, text string) {
	defer p.Leave()
	if !p.Enter() {
		return
	}
	text = strings.ReplaceAll(text, "\x00", "\xff")
	if filepath.Ext(file) == ".py" || strings.Contains(strings.Join(interpreterOf(text), " "), "python") {
		p.inline(inline.Python, text, file, nil)
		if utf8.ValidString(text) {
			return
		}
	} else if utf8.ValidString(text) {
		if _, err := p.Shell.Script(p, text, nil, UnknownLine); err == nil {
			return
		}
	}
	// Some other shell may read what this one cannot, so each line counts by itself.
	for _, line := range list.Lines(strings.ToValidUTF8(text, "\n")) {
		_, _ = p.Shell.Script(p, line, nil, UnknownLine) // a line that is no command does nothing
	}
}

// prose finds commands in sentences. Only concrete shapes count: a program that
// can stop something, followed by arguments that make it do so.
func (p Process) prose(text string) {
	const longestCommand = 12
	const stoppers = "hermes hermes_cli.main systemctl launchctl service pm2 supervisorctl " +
		"pkill killall kill sudo shutdown"
	endsClause := func(r rune) bool { return strings.ContainsRune("\n`;&()[]<>“”—", r) }
	for clause := range strings.FieldsFuncSeq(withoutSubstitutions(text), endsClause) {
		words := strings.Fields(clause)
		for i := 0; i < len(words) && p.Spend(0); i++ {
			name, _ := programName(strings.Trim(words[i], proseMarks))
			if !list.Has(stoppers, name) {
				continue
			}
			args := proseArguments(words[i+1 : min(len(words), i+longestCommand)])
			p.Exec(proseCommand(name, args), UnknownLine)
			if list.Has("kill pkill killall", name) && namesGateway(args) {
				p.operateOn(call.Service{Manager: call.Hermes})
			}
		}
	}
}

// withoutSubstitutions moves each $(...) to a line of its own,
// so that the command around it stays whole, as in gui/$(id -u)/LABEL.
func withoutSubstitutions(text string) string {
	var outer, inner strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$(")
		command, after, closed := strings.Cut(rest, ")")
		if !found || !closed {
			return outer.String() + text + inner.String()
		}
		outer.WriteString(before + SomeNumber)
		inner.WriteString("\n" + command)
		text = after
	}
}

const proseMarks = `"'‘’*.,:!?`

// proseArguments takes words up to the end of the clause.
func proseArguments(words []string) []string {
	const conjunctions = "and then or but to if when so after before because unless while that which " +
		"for from with is was"
	var args []string
	for _, word := range words {
		bare := strings.Trim(word, proseMarks)
		if list.Has(conjunctions, strings.ToLower(bare)) {
			break
		}
		args = append(args, bare)
		if strings.ContainsAny(word[len(strings.TrimRight(word, proseMarks)):], ".,:!?") {
			break
		}
	}
	return args
}

func proseCommand(name string, args []string) []string {
	isOption := func(arg string) bool { return strings.HasPrefix(arg, "-") }
	operand := slices.IndexFunc(args, func(arg string) bool { return !isOption(arg) })
	switch {
	case name == "hermes_cli.main":
		name = "hermes"
	case name == "sudo" && !list.Has("reboot poweroff halt shutdown", list.First(args)),
		name == "shutdown" && !isOption(list.First(args)),
		name == "kill" && !isOption(list.First(args)),
		list.Has("pkill killall", name) && (operand < 0 || isEnglish(args[operand])):
		return nil
	case list.Has("pkill killall", name):
		args = args[:operand+1]
	}
	return append([]string{name}, args...)
}

// isEnglish tells "pkill a stuck worker" from a pattern, which would match most processes if it were that short.
func isEnglish(word string) bool {
	return len(word) <= 3 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// namesGateway reports whether the object of a verb is the Hermes gateway, as in "kill the hermes gateway process".
func namesGateway(args []string) bool {
	object := strings.ToLower(strings.Join(args[:min(len(args), 4)], " "))
	return strings.Contains(object, "hermes") && strings.Contains(object, "gateway")
}
