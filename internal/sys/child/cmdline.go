package child

import (
	"path"
	"strings"
)

// A Windows program gets one line and splits it itself. Go quotes that line as C programs expect, with \" for a
// quote, which cmd.exe does not know. This file writes the lines that cmd reads. It has no build tag, for its tests.

// cmdSpecials mean something to cmd outside quotes.
const cmdSpecials = `^"&|<>()%`

// cmdLine returns the command line for cmd.exe itself, or for a batch file. It reports false for any other program.
func cmdLine(program string, args []string) (string, bool) {
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	var text string
	switch {
	case name == "cmd.exe" && len(args) == 2 && args[0] == "/c":
		text = args[1]
	case path.Ext(name) == ".cmd" || path.Ext(name) == ".bat":
		// npm installs each agent as such a file. It hands on its arguments with %*, where cmd reads them again.
		text = `"` + program + `"` + cmdArguments(args, 2)
	default:
		return "", false
	}
	// With /s, cmd drops the outer quotes and leaves the rest as it is.
	return `cmd /d /s /c "` + text + `"`, true
}

// cmdArguments quotes arguments, each after a space, so that they survive being parsed by cmd that many times.
func cmdArguments(args []string, readings int) string {
	var line strings.Builder
	for _, arg := range args {
		word := arg
		if arg == "" || strings.ContainsAny(arg, cmdSpecials+" \t") {
			word = quotedForC(arg)
		}
		if strings.ContainsAny(arg, `"%`) { // the quotes around it do not protect these
			for range readings {
				word = withCarets(word)
			}
		}
		line.WriteString(" " + word)
	}
	return line.String()
}

// quotedForC puts quotes around a word. Backslashes are doubled only where a quote follows them.
func quotedForC(word string) string {
	quoted, backslashes := []byte{'"'}, 0
	for _, b := range []byte(word) {
		if b == '"' {
			quoted = append(quoted, strings.Repeat(`\`, backslashes+1)...)
		}
		quoted = append(quoted, b)
		backslashes++
		if b != '\\' {
			backslashes = 0
		}
	}
	return string(quoted) + strings.Repeat(`\`, backslashes) + `"`
}

// withCarets escapes each of cmd's special characters, for one parsing.
func withCarets(word string) string {
	var escaped []byte
	for _, b := range []byte(word) {
		if strings.IndexByte(cmdSpecials, b) >= 0 {
			escaped = append(escaped, '^')
		}
		escaped = append(escaped, b)
	}
	return string(escaped)
}
