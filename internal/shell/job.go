package shell

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopguard/internal/call"
	"loopguard/internal/inline"
	"loopguard/internal/store"
	"loopguard/internal/workspace"
)

// Job adds the effects of a job that an agent runs later: a prompt, a script, or both.
func (a *Analyser) Job(prompt, script string) { a.job(a.top(), prompt, script) }

func (a *Analyser) job(parent *scope, prompt, script string) {
	sc := parent.child()
	// A prompt is a wish, not a command, so only what it would stop is taken from it.
	sc.later, sc.inProject, sc.dir = true, true, unknown
	a.program(sc, prompt, func(text string) result {
		a.chatMessage(sc, text)
		a.prose(sc, text[:min(len(text), maxText)])
		return result{}
	})
	if script != "" {
		home := a.setting(sc, "HERMES_HOME", a.text(sc, "HOME")+"/.hermes")
		a.jobScript(sc, workspace.Join(filepath.Join(home, "scripts"), script))
	}
}

func (a *Analyser) jobScript(sc *scope, file string) {
	if text, written := a.written[filepath.Clean(file)]; written {
		a.jobText(sc, file, text)
		return
	}
	data, err := store.ReadFile(file, maxText)
	if errors.Is(err, store.ErrTooLarge) {
		a.problem(err)
	}
	a.jobText(sc.child(), file, store.Text(data))
	if utf8.ValidString(store.Text(data)) && !utf8.Valid(data) { // it only starts like UTF-16
		a.jobText(sc, file, string(data))
	}
}

func (a *Analyser) jobText(sc *scope, file, text string) {
	text = strings.ReplaceAll(text, "\x00", "\xff")
	sc.dir = filepath.Dir(file)
	if filepath.Ext(file) == ".py" || strings.Contains(strings.Join(interpreterOf(text), " "), "python") {
		a.inline(sc.child(), inline.Python, text, file, nil)
		if utf8.ValidString(text) {
			return
		}
	}
	if tree, err := a.parse(text); err == nil && utf8.ValidString(text) {
		a.nested(sc, tree.Stmts, unknownLine)
		return
	}
	// A shell runs the lines before the one that it cannot read, so each line counts by itself.
	for _, line := range lines(strings.ToValidUTF8(text, "\n")) {
		if tree, err := a.parse(line); err == nil {
			a.nested(sc.child(), tree.Stmts, unknownLine)
		}
	}
}

// prose finds commands in sentences. Only concrete shapes count: a program that
// can stop something, followed by arguments that make it do so.
func (a *Analyser) prose(sc *scope, text string) {
	const longestCommand = 12
	text = withoutSubstitutions(text)
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n`;&()[]<>“”—", r) }) {
		words := strings.Fields(clause)
		for i := 0; i < len(words) && a.spend(0); i++ {
			name, _ := programName(strings.Trim(words[i], proseMarks))
			if !inList("hermes hermes_cli.main systemctl launchctl service pm2 supervisorctl pkill killall kill sudo shutdown", name) {
				continue
			}
			args := proseArguments(words[i+1 : min(len(words), i+longestCommand)])
			if argv := proseCommand(name, args); argv != nil {
				a.exec(sc.child(), argv, unknownLine)
			}
			if inList("kill pkill killall", name) && namesGateway(args) {
				a.operateOn(sc, call.Service{Manager: call.Hermes})
			}
		}
	}
}

// withoutSubstitutions moves each $(...) to a line of its own, so that the command around it stays whole, as in gui/$(id -u)/LABEL.
func withoutSubstitutions(text string) string {
	var outer, inner strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$(")
		command, after, closed := strings.Cut(rest, ")")
		if !found || !closed {
			return outer.String() + text + inner.String()
		}
		outer.WriteString(before + someNumber)
		inner.WriteString("\n" + command)
		text = after
	}
}

const proseMarks = `"'‘’*.,:!?`

// proseArguments takes words up to the end of the clause.
func proseArguments(words []string) []string {
	var args []string
	for _, word := range words {
		bare := strings.Trim(word, proseMarks)
		if inList("and then or but to if when so after before because unless while that which for from with is was", strings.ToLower(bare)) {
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
	case name == "sudo" && !inList("reboot poweroff halt shutdown", first(args)),
		name == "shutdown" && !isOption(first(args)),
		name == "kill" && !isOption(first(args)),
		inList("pkill killall", name) && (operand < 0 || isEnglish(args[operand])):
		return nil
	case inList("pkill killall", name):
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
