package redact

import (
	"slices"
	"strings"
)

// This file cuts a text into words and commands. It is no shell parser: the text may be prose, SQL or JSON, and a
// secret may be quoted at any depth, so quotes only separate words.

const (
	// separators are the characters between words.
	separators = " \t\r\n\"'`&?;,(){}|<>"
	// valueEnds are the characters that end a value with no quotes around it.
	valueEnds = " \t\r\n\"'`&;,()}|<>"
	// longestValue bounds the search for a value's end, so that the work stays in proportion to the text.
	longestValue = 8192
)

type word struct {
	span
	text string
}

// command is the words between two of the shell's operators. In prose it is a line, or a part of one.
type command struct {
	words   []word
	isPiped bool // its output goes to the next command
}

func split(text string) []command {
	commands := []command{{}}
	for start := 0; start < len(text); {
		last := &commands[len(commands)-1]
		end := start
		for end < len(text) && !separates(text[end:]) {
			end++
		}
		switch {
		case end > start:
			last.words = append(last.words, word{span{start, end}, text[start:end]})
		case last.words != nil && endsCommand(text, start):
			last.isPiped = text[start] == '|' && !strings.HasPrefix(text[start:], "||")
			commands = append(commands, command{})
		}
		start = max(end, start+1)
	}
	return commands
}

// separates reports whether text starts with a separator, or with a backslash before a quote or a line's end.
func separates(text string) bool {
	if text[0] == '\\' && len(text) > 1 {
		return strings.IndexByte("\"'\n", text[1]) >= 0
	}
	return strings.IndexByte(separators, text[0]) >= 0
}

// endsCommand reports whether the separator at i, which is not the first byte, is the end of a command.
func endsCommand(text string, i int) bool {
	return strings.IndexByte("&;|`\n", text[i]) >= 0 && text[i-1] != '\\'
}

// has reports whether one of the command's words is in the list.
func (c command) has(list string) bool {
	return slices.ContainsFunc(c.words, func(w word) bool { return isListed(list, w.text) })
}

// value returns the value that starts at that byte, or after the blanks there. A quoted one reaches to its closing
// quote, unless it could run a command, which masking all of it would hide.
func (m *masker) value(start int) (value span, isQuoted bool) {
	rest := strings.TrimLeft(m.text[start:], " \t")
	quote := openingQuote(rest)
	rest = rest[len(quote):]
	start = len(m.text) - len(rest)
	rest = rest[:min(len(rest), longestValue)]
	if inside, _, isClosed := strings.Cut(rest, quote); quote != "" && isClosed && isOneValue(inside) {
		return span{start, start + len(inside)}, true
	}
	return span{start, start + unquotedLength(rest)}, false
}

// unquotedLength returns the length of the value that text starts with. A comma is a part of it, as in a list of keys,
// unless a blank or another named value follows.
func unquotedLength(text string) int {
	length := lengthUntil(text, valueEnds)
	for length > 0 && strings.HasPrefix(text[length:], ",") {
		rest := text[length+1:]
		more := rest[:lengthUntil(rest, valueEnds)]
		if more == "" || strings.ContainsAny(strings.TrimRight(more, "="), "=:") {
			break
		}
		length += len(",") + len(more)
	}
	return length
}

// argument returns the value that starts with the word: the shell's word, or all that is in its quotes.
func (m *masker) argument(w word) span {
	for _, quote := range []string{`\"`, `"`, `'`} {
		if strings.HasSuffix(m.text[:w.start], " "+quote) {
			value, _ := m.value(w.start - len(quote))
			return value
		}
	}
	rest := m.text[w.start:min(len(m.text), w.start+longestValue)]
	return span{w.start, max(w.end, w.start+unquotedLength(rest))}
}

func openingQuote(text string) string {
	for _, quote := range []string{`\"`, `"`, `'`} {
		if strings.HasPrefix(text, quote) {
			return quote
		}
	}
	return ""
}

// isOneValue reports whether the text between two quotes is a value. It is not if the first of them closes a string.
func isOneValue(inside string) bool {
	return !containsAny(inside, "$(", "`", "\n", " && ", " | ") && strings.IndexAny(inside, " ;|,)") != 0
}

// lengthUntil returns how many bytes of text come before the first of the characters, or before an escaped quote.
func lengthUntil(text, characters string) int {
	end := strings.IndexAny(text, characters)
	switch {
	case end < 0:
		return len(text)
	case end > 0 && text[end-1] == '\\':
		return end - 1
	}
	return end
}

// isListed reports whether name, in whatever case, is one of the words of list.
func isListed(list, name string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if len(entry) == len(name) && strings.EqualFold(entry, name) {
			return name != ""
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isLower(r rune) bool  { return 'a' <= r && r <= 'z' }
func isUpper(r rune) bool  { return 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return isLower(r) || isUpper(r) }

// consistsOf reports whether text has characters, and only such as pass the test.
func consistsOf(text string, test func(rune) bool) bool {
	return text != "" && strings.TrimLeftFunc(text, test) == ""
}
