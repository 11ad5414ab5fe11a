package redact

import "strings"

// Contents cuts out of a command that writes files whatever could be their text:
// here-documents, what echo prints, and quoted sentences.
func Contents(command string) string {
	if i := strings.Index(command, "<<"); i >= 0 {
		command = command[:i] + "<<…"
	}
	var b strings.Builder
	for printing := false; command != ""; {
		end := wordEnd(command)
		word := command[:end]
		command = command[end:]
		switch isOperator := strings.ContainsAny(word[:1], "\n;&|<>()"); {
		case isOperator:
			printing = false
		case word == " ":
		case printing || isQuotedText(word):
			word = "…"
		default:
			printing = word == "echo" || word == "printf"
		}
		b.WriteString(word)
	}
	return b.String()
}

// isQuotedText reports whether a shell word looks like a quoted sentence or piece of code, and not like a file's name.
func isQuotedText(word string) bool {
	return strings.ContainsAny(word, `'"`) && (len(word) > 60 || strings.ContainsAny(word, " \n("))
}

// wordEnd returns the length of the word, or the one separator, that text starts with.
func wordEnd(text string) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'' || c == '"':
			quote = c
		case strings.IndexByte(" \n;&|<>()", c) >= 0:
			return max(i, 1)
		}
	}
	return len(text)
}
