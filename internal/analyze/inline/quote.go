package inline

import (
	"strings"

	"loopguard/internal/call"
)

// quoting is how the inside of one form of string is read.
type quoting struct {
	open        byte   // a bracket that nests, or 0
	close       string // empty for the end of the source
	raw         bool   // a backslash stays as it is
	interpolate bool
}

// quoted reads a string that starts at a quotation mark. The prefix is Python's.
func (l *lexer) quoted(prefix string) token {
	q := quoting{close: l.take(1)}
	switch l.lang {
	case Python:
		if l.accept(q.close + q.close) {
			q.close = strings.Repeat(q.close, 3)
		}
		q.raw, q.interpolate = strings.Contains(prefix, "r"), strings.Contains(prefix, "f")
	case Node:
		q.interpolate = q.close == "`"
	case Perl, Ruby:
		q.raw, q.interpolate = q.close == "'", q.close != "'"
		if q.close == "`" {
			return l.text(shellToken, q)
		}
	}
	return l.text(stringToken, q)
}

// delimited reads a string whose delimiter is the writer's choice.
func (l *lexer) delimited(kind tokenKind, interpolate bool) token {
	q := quoting{close: l.take(1), raw: !interpolate, interpolate: interpolate}
	if i := strings.Index("([{<", q.close); i >= 0 && q.close != "" {
		q.open, q.close = q.close[0], ")]}>"[i:i+1]
	}
	return l.text(kind, q)
}

func (l *lexer) text(kind tokenKind, q quoting) token {
	var parts []token
	var text []byte
	for nested := 0; l.pos < len(l.src); {
		if q.close != "" && l.accept(q.close) {
			if nested == 0 {
				break
			}
			nested--
			text = append(text, q.close...)
		} else if l.accept(`\`) {
			text = append(text, l.escape(q)...)
		} else if code, ok := l.interpolation(q); ok {
			parts = append(parts, token{kind: textToken, text: string(text)}, group("(", code))
			text = text[:0]
		} else {
			if q.open != 0 && l.at(0) == q.open {
				nested++
			}
			text = append(text, l.take(1)...)
		}
	}
	if len(parts) == 0 && kind == stringToken {
		return token{kind: textToken, text: string(text)}
	}
	return token{kind: kind, kids: append(parts, token{kind: textToken, text: string(text)})}
}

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
	case l.lang == Python && !oneOf(next[0], `\"'`):
		return `\` + next
	}
	return next
}

// interpolation reads the code that a string embeds at this point, if any.
func (l *lexer) interpolation(q quoting) ([]token, bool) {
	switch {
	case !q.interpolate:
	case l.lang == Python:
		return l.formatField()
	case l.lang == Node && l.accept("${"), l.lang == Ruby && l.accept("#{"):
		code := l.tokens("}")
		l.take(1)
		return code, true
	case l.lang == Perl && oneOf(l.at(0), "$@") && (isWord(l.at(1)) || oneOf(l.at(1), "{$")):
		return l.perlVariable(), true
	}
	return nil, false
}

func (l *lexer) formatField() ([]token, bool) {
	if b := l.at(0); oneOf(b, "{}") && l.at(1) == b {
		return []token{{kind: textToken, text: l.take(2)[1:]}}, true
	}
	if !l.accept("{") {
		return nil, false
	}
	code := l.tokens(":}")
	if l.until("}") != "" {
		code = append(code, token{kind: opaqueToken})
	}
	l.take(1)
	return code, true
}

func (l *lexer) perlVariable() []token {
	name := l.take(1)
	if l.accept("{") {
		name += l.until("}")
		l.take(1)
	} else {
		l.accept("$")
		name += l.takeWhile(isWord)
	}
	code := []token{{kind: nameToken, text: name}}
	for l.accept("->") || oneOf(l.at(0), "[{") {
		if oneOf(l.at(0), "[{") {
			code = append(code, l.token(token{}, false))
		} else {
			code = append(code, token{kind: opaqueToken})
		}
	}
	return code
}

// perlQuote reads what follows q, s and the other operators that quote.
func (l *lexer) perlQuote(name string) (token, bool) {
	kind, twice := opaqueToken, false
	switch name {
	case "q", "qq":
		kind = stringToken
	case "qw":
		kind = wordsToken
	case "qx":
		kind = shellToken
	case "s", "y", "tr":
		twice = true
	case "m", "qr":
	default:
		return token{}, false
	}
	l.takeWhile(isBlank)
	if isWord(l.at(0)) || oneOf(l.at(0), "});") || l.at(0) == '=' && l.at(1) == '>' {
		return token{}, false
	}
	bracketed := oneOf(l.at(0), "([{<")
	t := l.delimited(kind, name == "qq" || name == "qx")
	if twice && l.pos < len(l.src) {
		if bracketed {
			l.skipSpace()
		} else {
			l.pos-- // the first part's last delimiter is the second's first
		}
		l.delimited(kind, false)
	}
	if kind == opaqueToken {
		l.takeWhile(isLetter)
	}
	return t, true
}

// literal reads an operand that starts with what is otherwise an operator.
func (l *lexer) literal() (token, bool) {
	switch b := l.at(0); {
	case b == '/':
		return l.pattern(), true
	case l.lang != Perl && l.lang != Ruby:
	case b == '<' && l.at(1) == '<':
		return l.heredoc()
	case l.lang == Perl && l.accept("<"):
		t := token{kind: globToken, text: l.until(">")}
		l.take(1)
		return t, true
	case l.lang == Ruby && b == '%':
		return l.percent(), true
	case l.lang == Ruby && b == ':' && isLetter(l.at(1)):
		l.pos++
		return token{kind: textToken, text: l.takeWhile(isWord)}, true
	}
	return token{}, false
}

func (l *lexer) pattern() token {
	l.pos++
	for class := false; l.pos < len(l.src); {
		b := l.take(1)[0]
		if b == '/' && !class || b == '\n' && (l.lang == Node || l.lang == Awk) {
			break
		}
		if b == '\\' {
			l.take(1)
		}
		class = b == '[' && l.lang != Perl || class && b != ']'
	}
	l.takeWhile(isLetter)
	return token{kind: opaqueToken}
}

func (l *lexer) percent() token {
	l.pos++
	switch l.takeWhile(isLetter) {
	case "", "Q":
		return l.delimited(stringToken, true)
	case "q":
		return l.delimited(stringToken, false)
	case "w":
		return l.delimited(wordsToken, false)
	case "W":
		return l.delimited(wordsToken, true)
	case "x":
		return l.delimited(shellToken, true)
	}
	return l.delimited(opaqueToken, false)
}

func (l *lexer) heredoc() (token, bool) {
	l.pos += 2
	_ = l.accept("~") || l.accept("-")
	var tag string
	mark := l.at(0)
	if oneOf(mark, "\"'`") {
		tag = l.until(l.take(1))
		l.take(1)
	} else if tag = l.takeWhile(isWord); tag == "" {
		return token{kind: opToken, text: "<<"}, true
	}
	back := l.pos
	if l.resume > l.pos {
		l.pos = l.resume
	} else {
		l.until("\n")
		l.take(1)
	}
	start, end := l.pos, l.pos
	for l.pos < len(l.src) && strings.TrimSpace(l.until("\n")) != tag {
		l.take(1)
		end = l.pos
	}
	l.take(1)
	l.pos, l.resume = back, l.pos
	body := lexer{lang: l.lang, src: l.src[start:end], depth: l.depth}
	t := body.text(stringToken, quoting{raw: mark == '\'', interpolate: mark != '\''})
	if body.err != nil {
		l.tooDeep()
	}
	return t, true
}
