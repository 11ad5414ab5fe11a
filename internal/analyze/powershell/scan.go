package powershell

import (
	"errors"
	"fmt"
	"strings"

	"loopguard/internal/analyze/program"
)

const (
	digits    = "0123456789"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameBytes = letters + digits + "_"
	// An unquoted word ends at any byte in wordEnds.
	wordEnds = " \t\n;|&(){},"
)

var errTooLong = errors.New("shell text is longer than 1 MiB")

// A parser builds the syntax tree. It has no separate lexer, since what a character means depends on whether a command
// or an expression is being read. It accepts more than PowerShell does: its job is to find what would run.
//
// To look ahead, a method copies the parser, reads from the copy, and assigns the copy back if it wants what it read.
type parser struct {
	rest  string // what is still to be read
	depth int
	err   error
}

// parse returns the statements of a text. With a syntax error it returns none, because PowerShell parses the
// whole text before it runs any of it.
func parse(text string) ([]*node, error) {
	if len(text) > program.MaxText {
		return nil, errTooLong
	}
	p := parser{rest: strings.Map(toASCII, strings.ReplaceAll(text, "\r\n", "\n"))}
	statements := p.statements("")
	if p.err != nil {
		return nil, p.err
	}
	return statements, nil
}

// toASCII replaces a typographic quote, dash or space with the ASCII character that PowerShell takes it for.
func toASCII(r rune) rune {
	switch r {
	case '‘', '’':
		return '\''
	case '“', '”':
		return '"'
	case '–', '—':
		return '-'
	case '\r':
		return '\n'
	case '\u00a0':
		return ' '
	}
	return r
}

// fail records the first error and drops the rest of the text, which ends every loop of the parser.
func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
}

// failExpecting fails with a message that names what should have come next.
func (p *parser) failExpecting(what string) {
	p.fail(fmt.Errorf("PowerShell text does not parse: expected %s", what))
}

// enter goes one level deeper, and fails at the limit, so that no text can overflow the stack. leave must follow.
func (p *parser) enter() {
	if p.depth++; p.depth > program.MaxDepth {
		p.fail(program.ErrTooDeep)
	}
}

func (p *parser) leave() { p.depth-- }

// at reports whether the next byte is one of set.
func (p *parser) at(set string) bool { return startsWithOneOf(p.rest, set) }

func startsWithOneOf(text, set string) bool {
	return text != "" && strings.IndexByte(set, text[0]) >= 0
}

func (p *parser) atWordEnd() bool { return p.rest == "" || p.at(wordEnds) }

// take moves past a prefix, if it is next.
func (p *parser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// takeOneOf moves past the first of the choices that is next, and returns it.
func (p *parser) takeOneOf(choices ...string) string {
	for _, choice := range choices {
		if p.take(choice) {
			return choice
		}
	}
	return ""
}

// advance moves past n bytes, or as many as there are, and returns them.
func (p *parser) advance(n int) (text string) {
	n = min(n, len(p.rest))
	text, p.rest = p.rest[:n], p.rest[n:]
	return text
}

// takeAll moves past the bytes that are in set.
func (p *parser) takeAll(set string) string {
	return p.advance(len(p.rest) - len(strings.TrimLeft(p.rest, set)))
}

// takeUntil moves to the first byte that is in set.
func (p *parser) takeUntil(set string) string {
	if i := strings.IndexAny(p.rest, set); i >= 0 {
		return p.advance(i)
	}
	return p.advance(len(p.rest))
}

// takeThrough moves past end, and returns the text before it. A missing end is an error.
func (p *parser) takeThrough(end string) string {
	text, rest, found := strings.Cut(p.rest, end)
	if p.rest = rest; !found {
		p.failExpecting(strings.TrimSpace(end))
	}
	return text
}

// skip moves past blanks, comments, continued lines and the bytes in more.
// A line break ends a statement, so a caller puts one in more only where the statement cannot end.
func (p *parser) skip(more string) {
	for {
		switch {
		case p.at(" \t") || p.at(more):
			p.advance(1)
		case p.take("`\n"):
		case p.take("<#"):
			p.takeThrough("#>")
		case p.at("#"):
			p.takeUntil("\n")
		default:
			return
		}
	}
}

// items calls item until it has passed end, which is "" for the end of the text. The bytes in gaps may stand between
// the items. An item that reads nothing is an error, since the loop would otherwise never end.
func (p *parser) items(end, gaps string, item func() *node) (items []*node) {
	for p.skip(gaps); p.rest != ""; p.skip(gaps) {
		if end != "" && p.take(end) {
			return items
		}
		left := len(p.rest)
		items = append(items, item())
		if len(p.rest) == left {
			p.failExpecting("something other than " + p.rest[:1])
		}
	}
	if end != "" {
		p.failExpecting(end)
	}
	return items
}
