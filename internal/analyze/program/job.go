package program

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopguard/internal/analyze/inline"
	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// RunJob adds the effects of a job that an agent runs later: a prompt, a script, or both. A relative script is
// looked for where the Hermes scheduler looks.
func (p Process) RunJob(prompt, script string) {
	p.Later = true
	p.Dir = unknown
	// A prompt only asks for things, so its writes are not recorded. InProject keeps just its signals and services.
	p.InProject = true
	p.Follow(prompt, func(p Process, text string) Result {
		p.checkPrompt(text)
		p.findCommandsInProse(text[:min(len(text), MaxText)])
		return Result{}
	})
	if script != "" {
		home := p.variableOr("HERMES_HOME", p.variable("HOME")+"/.hermes")
		p.jobScript(p.Paths.Join(filepath.Join(home, "scripts"), script))
	}
}

// jobScript follows a job's script, as an earlier command wrote it or else as it is on disk.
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

// jobText follows the text of a job's script as Python or as shell. Text that is binary or does not parse is
// searched for commands line by line.
func (p Process) jobText(file, text string) {
	defer p.Leave()
	if !p.Enter() {
		return
	}
	// A NUL is valid UTF-8, but is a sign of binary data as much as an invalid byte is.
	text = strings.ReplaceAll(text, "\x00", "\xff")
	if filepath.Ext(file) == ".py" || strings.Contains(strings.Join(interpreterOf(text), " "), "python") {
		p.runInline(inline.Python, text, file, nil)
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

// findCommandsInProse follows the commands that are mentioned in sentences. Only concrete shapes count: a program
// that can stop something, followed by arguments that make it do so.
func (p Process) findCommandsInProse(text string) {
	const longestCommand = 12
	const stopPrograms = "hermes hermes_cli.main systemctl launchctl service pm2 supervisorctl " +
		"pkill killall kill sudo shutdown"
	endsClause := func(r rune) bool { return strings.ContainsRune("\n`;&()[]<>“”—", r) }
	for clause := range strings.FieldsFuncSeq(withoutSubstitutions(text), endsClause) {
		words := strings.Fields(clause)
		for i := 0; i < len(words) && p.Spend(0); i++ {
			name, _ := programName(strings.Trim(words[i], punctuation))
			if !list.Has(stopPrograms, name) {
				continue
			}
			args := proseArguments(words[i+1 : min(len(words), i+longestCommand)])
			p.Exec(proseCommand(name, args), UnknownLine)
			if list.Has("kill pkill killall", name) && namesGateway(args) {
				p.addService(call.Service{Manager: call.Hermes})
			}
		}
	}
}

// withoutSubstitutions moves each $(...) to a line of its own,
// so that the command around it stays whole, as in gui/$(id -u)/LABEL.
func withoutSubstitutions(text string) string {
	substitution := regexp.MustCompile(`\$\(([^)]*)\)`)
	lines := []string{substitution.ReplaceAllLiteralString(text, SomeNumber)}
	for _, match := range substitution.FindAllStringSubmatch(text, -1) {
		lines = append(lines, match[1])
	}
	return strings.Join(lines, "\n")
}

const punctuation = `"'‘’*.,:!?`

// proseArguments returns the words that may be a command's arguments: those before a conjunction or the end of the
// clause, without their punctuation.
func proseArguments(words []string) []string {
	const conjunctions = "and then or but to if when so after before because unless while that which " +
		"for from with is was"
	var args []string
	for _, word := range words {
		bare := strings.Trim(word, punctuation)
		if list.Has(conjunctions, strings.ToLower(bare)) {
			break
		}
		args = append(args, bare)
		if strings.ContainsAny(word[len(strings.TrimRight(word, punctuation)):], ".,:!?") {
			break
		}
	}
	return args
}

// proseCommand returns the command that a program's name and the words after it spell. It returns nil if they read
// as plain English, as "kill the old job" does.
func proseCommand(name string, args []string) []string {
	operand := slices.IndexFunc(args, isOperand)
	switch {
	case name == "hermes_cli.main":
		name = "hermes"
	case name == "sudo" && !list.Has("reboot poweroff halt shutdown", list.First(args)),
		name == "shutdown" && !isOption(list.First(args)),
		name == "kill" && !isOption(list.First(args)),
		list.Has("pkill killall", name) && (operand < 0 || isShortWord(args[operand])):
		return nil
	case list.Has("pkill killall", name):
		args = args[:operand+1]
	}
	return append([]string{name}, args...)
}

// isShortWord reports whether a word has only letters, and at most three. In "pkill a stuck worker" such a word is
// English, and as a pattern it would match most processes.
func isShortWord(word string) bool {
	return len(word) <= 3 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// namesGateway reports whether the object of a verb is the Hermes gateway, as in "kill the hermes gateway process".
func namesGateway(args []string) bool {
	object := strings.ToLower(strings.Join(args[:min(len(args), 4)], " "))
	return strings.Contains(object, "hermes") && strings.Contains(object, "gateway")
}
