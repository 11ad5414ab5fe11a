package inline

import (
	"strings"

	"loopguard/internal/call"
)

// quoting says how the inside of one form of string is read.
type quoting struct {
	close        string
	raw          bool // a backslash stays as it is
	interpolates bool // the string may have code in it
}

// quoted reads a string that starts at a quotation mark. The prefix is Python's, in lower case.
func (l *lexer) quoted(prefix string) token {
	q := quoting{close: l.take(1)}
	switch l.lang {
	case Python:
		if l.accept(q.close + q.close) { // Three quotes open a string that only three quotes close.
			q.close = strings.Repeat(q.close, 3)
		}
		q.raw, q.interpolates = strings.Contains(prefix, "r"), strings.Contains(prefix, "f")
	case Node:
		q.interpolates = q.close == "`"
	case Perl, Ruby:
		q.raw, q.interpolates = q.close == "'", q.close != "'"
	}
	t := l.stringBody(q)
	hasPerlVariables := l.lang == Perl && q.interpolates && strings.ContainsAny(t.text, "$@")
	isCommand := l.lang.isPerlOrRuby() && q.close == "`"
	if hasPerlVariables || isCommand { // The scanner follows neither of these.
		return token{kind: opaqueToken}
	}
	return t
}

// stringBody reads the rest of a string, and its closing quote.
// It gives a plain text unless the string has code in it, which only the scanner can work out.
func (l *lexer) stringBody(q quoting) token {
	var parts []token
	var text []byte
	for l.rest != "" && !l.accept(q.close) {
		if l.accept(`\`) {
			text = append(text, l.escape(q)...)
		} else if code, ok := l.interpolation(q); ok {
			parts = append(parts, token{kind: textToken, text: string(text)}, group("(", code))
			text = text[:0]
		} else {
			text = append(text, l.take(1)...)
		}
	}
	last := token{kind: textToken, text: string(text)}
	if len(parts) == 0 {
		return last
	}
	return token{kind: templateToken, children: append(parts, last)}
}

// escape reads what follows a backslash. A character that is given by its number is unknown.
func (l *lexer) escape(q quoting) string {
	next := l.take(1)
	switch {
	case q.raw && l.lang != Python && (next == q.close || next == `\`):
		return next
	case q.raw:
		return `\` + next
	case next == "\n", next == "":
		return ""
	case oneOf(next[0], "ntr"):
		i := strings.Index("ntr", next)
		return "\n\t\r"[i : i+1]
	case oneOf(next[0], "xuU01234567"):
		return call.Unknown
	case l.lang == Python && !oneOf(next[0], `\"'`): // Python keeps the backslash of an escape that it does not know.
		return `\` + next
	}
	return next
}

// interpolation reads the code that a string embeds at this point, if any.
func (l *lexer) interpolation(q quoting) (code []token, found bool) {
	switch {
	case !q.interpolates:
		return nil, false
	case l.lang == Python && oneOf(l.at(0), "{}") && l.at(1) == l.at(0): // A doubled brace stands for one.
		return []token{{kind: textToken, text: l.take(2)[1:]}}, true
	case l.lang == Python && l.accept("{"):
		code = l.tokens(":}")
	case l.lang == Node && l.accept("${"), l.lang == Ruby && l.accept("#{"):
		code = l.tokens("}")
	default:
		return nil, false
	}
	if format := l.until("}"); format != "" { // A format, as in {n:03d}, makes the value unknown.
		code = append(code, token{kind: opaqueToken})
	}
	l.take(1)
	return code, true
}

// pattern skips a regular expression between slashes, and its flags.
// Outside Perl and Ruby a pattern cannot span lines, which limits the harm if the slash was really a division.
func (l *lexer) pattern() token {
	l.take(1)
	for inClass := false; l.rest != ""; {
		b := l.take(1)[0]
		if b == '/' && !inClass || b == '\n' && !l.lang.isPerlOrRuby() {
			break
		}
		switch b {
		case '\\':
			l.take(1)
		case '[':
			inClass = l.lang != Perl // In Perl a slash ends the pattern even inside [ ].
		case ']':
			inClass = false
		}
	}
	l.takeWhile(isLetter)
	return token{kind: opaqueToken}
}
