// Package redact takes secrets and file contents out of a text before it is stored or sent anywhere.
//
// Each kind of secret has a file: a value that something names (named.go), one that a program is known to take
// (commands.go), a part of a URL (url.go), and a word that looks random (random.go).
package redact

import (
	"slices"
	"strings"
)

const mask = "[redacted]"

// Secrets masks what looks like a credential in a command, a task or an agent's words. It masks single values only, and
// never across lines, so it cannot hide a command from the person who approves it.
func Secrets(text string) string {
	m := newMasker(text)
	m.hideRandomWords()
	m.hidePrivateKeys()
	return m.result()
}

// Identifier masks a text that is meant to look random, such as a host's name for a conversation. Only what is known to
// be a secret from the words around it is masked.
func Identifier(text string) string { return newMasker(text).result() }

// masker gathers the parts of a text that are to be masked.
type masker struct {
	text     string
	commands []command
	hidden   []span
}

// span is a part of the text, from the byte at start up to the one at end.
type span struct{ start, end int }

// newMasker returns a masker that has found the secrets which the words around them give away.
func newMasker(text string) *masker {
	m := &masker{text: text, commands: split(text)}
	for i, c := range m.commands {
		m.hideNamedValues(c)
		m.hideArguments(c)
		if c.readsSecret() {
			m.hideInput(i)
		}
	}
	m.hideInURLs()
	return m
}

// hide marks a value to be masked. A variable such as $TOKEN stays, since it only names a secret.
func (m *masker) hide(s span) {
	isLiteral := s.start > 0 && m.text[s.start-1] == '\''
	if s.start < s.end && (m.text[s.start] != '$' || isLiteral) {
		m.hidden = append(m.hidden, s)
	}
}

func (m *masker) at(s span) string { return m.text[s.start:s.end] }

// result returns the text with one mask in place of each group of hidden spans that touch.
func (m *masker) result() string {
	if m.hidden == nil {
		return m.text
	}
	slices.SortFunc(m.hidden, func(a, b span) int { return a.start - b.start })
	var b strings.Builder
	done := 0
	for i, s := range m.hidden {
		if i == 0 || s.start > done {
			b.WriteString(m.text[done:s.start] + mask)
		}
		done = max(done, s.end)
	}
	return b.String() + m.text[done:]
}
