package inline

import "strings"

// A lexer turns code into tokens. Its main duty is to tell code from strings, comments and regular expressions,
// because a call that is only quoted must not count.
type lexer struct {
	lang  Language
	rest  string // the code that is still to be read
	depth int
	err   error
}

// lex returns the tokens of the code. It accepts any text: a string or a bracket that is left open ends with the code.
func lex(lang Language, code string) ([]token, error) {
	l := lexer{lang: lang, rest: code}
	tokens := cursor(l.tokens(""))
	if lang == Python {
		tokens = l.indentedBlocks(&tokens, 0, 0)
	}
	return tokens, l.err
}

// at returns the byte that lies i bytes ahead, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.rest) {
		return l.rest[i]
	}
	return 0
}

func (l *lexer) take(n int) string {
	taken := l.rest[:min(n, len(l.rest))]
	l.rest = l.rest[len(taken):]
	return taken
}

func (l *lexer) takeWhile(ok func(byte) bool) string {
	n := 0
	for ok(l.at(n)) {
		n++
	}
	return l.take(n)
}

// until takes the text before end, or all that is left.
func (l *lexer) until(end string) string {
	before, _, _ := strings.Cut(l.rest, end)
	return l.take(len(before))
}

// accept takes text if it comes next, and reports whether it did.
func (l *lexer) accept(text string) (found bool) {
	l.rest, found = strings.CutPrefix(l.rest, text)
	return found
}

// isLetter counts "_" and every byte of a character outside ASCII, since names may hold those.
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b >= 0x80 }

func isDigit(b byte) bool         { return '0' <= b && b <= '9' }
func isWord(b byte) bool          { return isLetter(b) || isDigit(b) }
func isBlank(b byte) bool         { return b == ' ' || b == '\t' || b == '\r' }
func oneOf(b byte, s string) bool { return strings.IndexByte(s, b) >= 0 }

// tokens reads up to one of the bytes in stop, and leaves that byte unread. At the top level, stop is empty.
func (l *lexer) tokens(stop string) (list []token) {
	if l.depth > maxDepth {
		l.err, l.rest = errTooDeep, ""
	}
	l.depth++
	defer func() { l.depth-- }()
	var last token
	for {
		left := len(l.rest)
		column := l.skipSpace(stop == "" && len(list) == 0)
		if l.rest == "" || oneOf(l.at(0), stop) {
			return list
		}
		if column > 0 && l.breaksStatement(last, stop) {
			last = token{kind: operatorToken, text: ";"}
			list = append(list, last)
		}
		last = l.token(last, len(l.rest) < left)
		last.column = column
		list = append(list, last)
	}
}

// breaksStatement reports whether the line break after last ends a statement.
// JavaScript needs no such mark: the scanner ends an expression where no operator follows.
func (l *lexer) breaksStatement(last token, stop string) bool {
	switch {
	case last.kind == endToken:
		return false
	case l.lang == Python: // Inside brackets, a line break means nothing.
		return stop == ""
	case l.lang == Ruby, l.lang == Awk: // A statement goes on after an operator, or before a leading dot.
		continues := last.kind == operatorToken && !last.is("++", "--") || l.at(0) == '.'
		return !continues
	}
	return false
}

// skipSpace skips blanks and comments. It returns the column of the next token if that starts a line, and else 0.
func (l *lexer) skipSpace(atLineStart bool) (column int32) {
	if atLineStart {
		column = 1
	}
	for {
		switch {
		case isBlank(l.at(0)):
			l.take(1)
			if column > 0 {
				column++
			}
		case l.accept("\n"):
			column = 1
		case l.accept("\\\n"), l.accept("\\\r\n"):
		case l.lang != Node && l.accept("#"), l.lang == Node && (l.accept("//") || l.accept("#!")):
			l.until("\n")
		case l.lang == Node && l.accept("/*"):
			l.until("*/")
			l.take(2)
		case column == 1 && l.atDocumentation():
			l.giveUp()
		default:
			return column
		}
	}
}

// token reads one token. What came before, last and any space, decides whether a slash divides or starts a pattern.
func (l *lexer) token(last token, afterSpace bool) token {
	switch b := l.at(0); {
	case oneOf(b, "([{"):
		// Any closing bracket ends the group. Code whose brackets do not match would not run anyway.
		t := group(l.take(1), l.tokens(")]}"))
		l.take(1)
		return t
	case oneOf(b, "\"'`"):
		return l.quoted("")
	case isDigit(b):
		return token{kind: numberToken, text: l.takeWhile(isWord)}
	case isLetter(b), b == '$', b == '@' && l.lang.isPerlOrRuby():
		return l.word(last)
	case b == '/' && l.expectsOperand(last, afterSpace):
		return l.pattern()
	case l.atHeredoc(): // A heredoc's text starts on the next line, so the reading ends with this line.
		l.take(2)
		l.rest = l.until("\n")
		return token{kind: opaqueToken}
	case l.lang == Ruby && b == '%' && l.expectsOperand(last, afterSpace): // This starts a string, as in %w[a b].
		return l.giveUp()
	case l.lang == Ruby && b == ':' && isLetter(l.at(1)) && l.expectsOperand(last, afterSpace):
		l.take(1)
		return token{kind: textToken, text: l.takeWhile(isWord)} // A symbol, such as :TERM, serves as a text.
	}
	return l.operator()
}

// expectsOperand reports whether a value must come after last, where an operator would make no sense.
func (l *lexer) expectsOperand(last token, afterSpace bool) bool {
	switch {
	case l.lang == Python: // Python has no literal that starts with an operator.
		return false
	case last.kind == endToken, last.isKeyword():
		return true
	case last.kind == operatorToken:
		return !last.is("++", "--")
	case last.kind == nameToken && l.lang.isPerlOrRuby(): // A call needs no brackets, as in `split /,/`.
		return afterSpace && isLetter(last.text[0]) && !isBlank(l.at(1))
	}
	// In awk, the pattern of the next rule may follow an action's closing brace.
	return l.lang == Awk && last.is("{")
}

// word reads a name, or the string that a name introduces, such as Python's f"...".
func (l *lexer) word(last token) token {
	name := l.take(1)
	if name == "$" && l.lang.isPerlOrRuby() && oneOf(l.at(0), "#'\"`/\\&!@?|,;.$<>") {
		name += l.take(1) // The quote in the variable $" opens no string.
	}
	name += l.takeWhile(isWord)
	if l.lang == Ruby && oneOf(l.at(0), "?!") && l.at(1) != '=' { // These belong to a name such as exist? or sub!.
		name += l.take(1)
	}
	t := token{kind: nameToken, text: name}
	switch {
	case l.lang == Python && oneOf(l.at(0), `"'`) && isStringPrefix(name):
		return l.quoted(strings.ToLower(name))
	case l.lang.stopsReadingAt(t) && !last.is("."):
		return l.giveUp()
	}
	return t
}

// isStringPrefix reports whether Python takes a name before a quote for the string's prefix, such as r, f or rb.
func isStringPrefix(name string) bool { return len(name) <= 2 && strings.Trim(name, "rRbBfFuU") == "" }

// operator reads punctuation. Each way to select a member is given as ".".
func (l *lexer) operator() token {
	if l.accept("?.") || l.accept("&.") || l.lang.isPerlOrRuby() && (l.accept("::") || l.accept("->")) {
		return token{kind: operatorToken, text: "."}
	}
	// Longer operators come first, so that === is not read as == and =.
	for _, op := range [...]string{
		"===", "!==", "...", "||=", "&&=", "??=", "//=", "<=>",
		"==", "!=", "<=", ">=", "=>", "->", "=~", "!~", "&&", "||",
		"??", "//", "**", "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", ".=", "|=", "%=", ":=", "..",
	} {
		if op[0] == l.at(0) && l.accept(op) {
			return token{kind: operatorToken, text: op}
		}
	}
	return token{kind: operatorToken, text: l.take(1)}
}
