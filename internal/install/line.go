package install

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/call"
	"loopguard/internal/host"
)

func hookArgs(h *host.Host) string { return " hook --host " + h.Name }

// hookLine returns the command that a host runs in a POSIX shell. With no binary it looks on PATH, and then in the
// usual folders. Codex and Hermes tie their trust to a line's exact text, so theirs must never change.
func hookLine(h *host.Host, binary string) string {
	if binary != "" || h.Setup.HashesEntry || h.Setup.Project == "" {
		return plainLine(h, binary)
	}
	return host.SearchUsualFolders + plainLine(h, "")
}

// plainLine runs the binary, or the one on PATH, and passes when that is not there.
func plainLine(h *host.Host, binary string) string {
	check, program := "command -v loopguard >/dev/null 2>&1", "loopguard"
	if binary != "" {
		program = host.ShellQuote(binary)
		check = "test -x " + program
	}
	pass := "exit 0"
	if h.Setup.Missing != "" {
		pass = "{ echo " + host.ShellQuote(h.Setup.Missing) + "; exit 0; }"
	}
	line := check + " || " + pass + "; exec " + program + hookArgs(h)
	if h.Setup.Format == host.YAML {
		return "sh -c " + host.ShellQuote(line)
	}
	return line
}

// hookUse describes how a hook's command uses loopguard.
type hookUse struct {
	program  string // how it names the binary; empty if it does not run it
	host     string // the value of its --host
	doesMore bool   // it also does something else, so it is the user's own work
}

// onlyRunsHook reports whether the command runs the hook and does nothing else. Only such a command may be replaced or
// removed.
func (u hookUse) onlyRunsHook() bool { return u.program != "" && !u.doesMore }

// parseHookLine finds out how a command uses loopguard. It parses the command, so that a quoted or renamed binary is
// recognised and a mere mention is not.
func parseHookLine(line string) (use hookUse) {
	if use, ok := parseWindowsLine(line); ok {
		return use
	}
	line = strings.TrimPrefix(line, host.SearchUsualFolders)
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return use
	}
	// After an escaped quote, what sh takes for a comment may be a command to PowerShell.
	use.doesMore = strings.Contains(line, `\"`)
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			use.addCall(node)
		case *syntax.Redirect:
			writesFile := node.Op != syntax.DplOut && node.Word.Lit() != "/dev/null"
			use.doesMore = use.doesMore || writesFile
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.WhileClause, *syntax.ForClause:
			use.doesMore = true
		}
		return true
	})
	return use
}

// addCall takes one simple command of the line into account.
func (u *hookUse) addCall(node *syntax.CallExpr) {
	var words []string
	for _, word := range node.Args {
		words = append(words, plainText(word.Parts))
	}
	if len(words) > 1 && words[0] == "exec" {
		words = words[1:]
	}
	u.doesMore = u.doesMore || len(node.Assigns) > 0
	words = append(words, "", "", "") // so that the first four can be read without a check
	switch {
	case runsHook(words):
		u.program = words[0]
		if i := slices.Index(words, "--host"); i >= 0 {
			u.host = words[i+1]
		}
	case words[0] == "sh" && words[1] == "-c":
		inner := parseHookLine(words[2])
		u.program = cmp.Or(inner.program, u.program)
		u.host = cmp.Or(inner.host, u.host)
		u.doesMore = u.doesMore || inner.doesMore
	case words[0] == "command" && words[1] == "-v", slices.Contains([]string{"test", "[", "exit", "echo"}, words[0]):
		// A hook line uses these to pass when the binary is missing.
	default:
		u.doesMore = true
	}
}

// runsHook reports whether a command of at least four words runs the hook. A renamed binary, such as
// loopguard-dev, counts only with the very arguments that install writes.
func runsHook(words []string) bool {
	name := strings.TrimSuffix(path.Base(words[0]), ".exe")
	if name == "loopguard" {
		return slices.Contains([]string{"hook", "--host", ""}, words[1])
	}
	namesHost := words[1] == "hook" && words[2] == "--host" && host.Named(words[3]) != nil
	return namesHost && strings.Contains(name, "loopguard")
}

// plainText returns a shell word without its quotes. Each expansion becomes a $, which matches no name.
func plainText(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(strings.ReplaceAll(part.Value, `\'`, "'"))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(plainText(part.Parts))
		default:
			b.WriteString("$")
		}
	}
	return b.String()
}

// entry is one hook in a host's config.
type entry struct {
	host.Hook
	hookUse
	onlyBash bool // its line stands under a key that names that shell
}

// newEntry works out how a hook uses loopguard, from its command and from its command for Windows.
func newEntry(hook host.Hook) entry {
	use := parseHookLine(cmp.Or(hook.Command, hook.Windows))
	if hook.Windows != "" && !parseHookLine(hook.Windows).onlyRunsHook() {
		use.doesMore = true
	}
	if h := host.Named(use.host); h != nil {
		hook.Standard = use.onlyRunsHook() && isStandard(h, hook.Command, use.program)
	}
	return entry{Hook: hook, hookUse: use}
}

// isStandard reports whether line is the one that install writes for program, on any system.
func isStandard(h *host.Host, line, program string) bool {
	if program == "loopguard" {
		program = ""
	}
	return isPosixLine(h, line, program) || line == windowsCommand(h, program).line
}

// isPosixLine reports whether line is the one that install writes for a POSIX shell.
func isPosixLine(h *host.Host, line, binary string) bool {
	return strings.TrimPrefix(line, host.SearchUsualFolders) == plainLine(h, binary)
}

// kindOf returns the kind of event that an entry is set on.
func kindOf(h *host.Host, e entry) call.Event { return h.Setup.KindOf(e.Event) }
