package install

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/host"
)

func hookArgs(h *host.Host) string { return " hook --host " + h.Name }

// hookLine is the command that a host runs in a POSIX shell. It must never change: Codex and
// Hermes tie their trust to its exact text. Without a binary's path it looks on
// PATH; either way it passes when the binary is not there.
func hookLine(h *host.Host, binary string) string {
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

// lineUse is what a hook's command has to do with loopguard.
type lineUse struct {
	program string // how it names the binary; empty if it does not run it
	host    string
	foreign bool // it also does something else, so it is the user's own work
}

// ours reports whether the line does nothing but run the hook.
func (u lineUse) ours() bool { return u.program != "" && !u.foreign }

// readLine parses a command, so that a quoted or renamed binary is recognised and a mere mention is not.
func readLine(line string) (use lineUse) {
	if use, ok := readWindowsLine(line); ok {
		return use
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return use
	}
	use.foreign = strings.Contains(line, `\"`) // what is a comment here may then be a command to PowerShell
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			use.addCall(node)
		case *syntax.Redirect:
			use.foreign = use.foreign || node.Op != syntax.DplOut && node.Word.Lit() != "/dev/null"
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.WhileClause, *syntax.ForClause:
			use.foreign = true
		}
		return true
	})
	return use
}

func (u *lineUse) addCall(node *syntax.CallExpr) {
	var words []string
	for _, word := range node.Args {
		words = append(words, plainText(word.Parts))
	}
	if len(words) > 1 && words[0] == "exec" {
		words = words[1:]
	}
	u.foreign = u.foreign || len(node.Assigns) > 0
	words = append(words, "", "", "")
	name := strings.TrimSuffix(path.Base(words[0]), ".exe")
	namesHost := words[1] == "hook" && words[2] == "--host" && host.Named(words[3]) != nil
	switch {
	case name == "loopguard" && slices.Contains([]string{"hook", "--host", ""}, words[1]),
		namesHost && strings.Contains(name, "loopguard"):
		u.program = words[0]
		if i := slices.Index(words, "--host"); i >= 0 {
			u.host = words[i+1]
		}
	case words[0] == "sh" && words[1] == "-c":
		inner := readLine(words[2])
		*u = lineUse{cmp.Or(inner.program, u.program), cmp.Or(inner.host, u.host), u.foreign || inner.foreign}
	case words[0] == "command" && words[1] == "-v":
	case slices.Contains([]string{"test", "[", "exit", "echo"}, words[0]):
	default:
		u.foreign = true
	}
}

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
