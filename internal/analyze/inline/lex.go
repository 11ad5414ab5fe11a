package inline

import "strings"

type lexer struct {
	lang  Language
	src   string
	pos   int
	depth int
	// resume is where code goes on after the heredocs of this line, or 0.
	resume int
	err    error
}

func lex(lang Language, code string) ([]token, error) {
	l := lexer{lang: lang, src: strings.TrimPrefix(code, "\ufeff")}
	tokens := l.tokens("")
	return tokens, l.err
}

func (l *lexer) rest() string { return l.src[l.pos:] }

func (l *lexer) at(i int) byte {
	if l.pos+i < len(l.src) {
		return l.src[l.pos+i]
	}
	return 0
}

func (l *lexer) take(n int) string {
	taken := l.src[l.pos:min(l.pos+n, len(l.src))]
	l.pos += len(taken)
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
	before, _, _ := strings.Cut(l.rest(), end)
	return l.take(len(before))
}

func (l *lexer) accept(text string) bool {
	found := strings.HasPrefix(l.rest(), text)
	if found {
		l.pos += len(text)
	}
	return found
}

func (l *lexer) tooDeep() { l.err, l.pos = errTooDeep, len(l.src) }

func isDigit(b byte) bool         { return '0' <= b && b <= '9' }
func isLetter(b byte) bool        { return 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' || b >= 0x80 }
func isWord(b byte) bool          { return isLetter(b) || isDigit(b) }
func isBlank(b byte) bool         { return b == ' ' || b == '\t' || b == '\r' }
func oneOf(b byte, s string) bool { return strings.IndexByte(s, b) >= 0 }

// tokens reads up to one of the bytes in stop, and leaves that unread.
func (l *lexer) tokens(stop string) []token {
	if l.depth > maxDepth {
		l.tooDeep()
		return nil
	}
	l.depth++
	var list []token
	var last token
	for {
		start := l.pos
		column := l.skipSpace()
		if l.pos == len(l.src) || oneOf(l.at(0), stop) {
			break
		}
		if column > 0 && l.breaksStatement(last, stop) {
			last = token{kind: opToken, text: ";"}
			list = append(list, last)
		}
		spaced := l.pos > start
		last = l.token(last, spaced)
		last.spaced, last.column = spaced, column
		list = append(list, last)
	}
	l.depth--
	switch {
	case l.lang == Python && stop == "":
		return l.indentedBlocks((*cursor)(&list), 0, 0)
	case l.lang == Ruby:
		return l.endBlocks((*cursor)(&list), 0)
	}
	return list
}

// breaksStatement reports whether the line break after last ends a statement.
// JavaScript needs none: an expression ends where no operator follows.
func (l *lexer) breaksStatement(last token, stop string) bool {
	switch l.lang {
	case Python:
		return stop == ""
	case Ruby, Awk:
		return last.kind != endToken && (last.kind != opToken || last.is("++", "--")) && l.at(0) != '.'
	}
	return false
}

// skipSpace skips comments too. If a new line begins, it returns the column reached.
func (l *lexer) skipSpace() (column int32) {
	if l.pos == 0 {
		column = 1
	}
	for {
		switch {
		case isBlank(l.at(0)):
			l.pos++
			if column > 0 {
				column++
			}
		case l.accept("\n"):
			l.pos, l.resume, column = max(l.pos, l.resume), 0, 1
		case l.accept("\\\n"), l.accept("\\\r\n"), l.comment(column == 1):
		default:
			return column
		}
	}
}

func (l *lexer) comment(lineStart bool) bool {
	documents := lineStart && (l.lang == Perl || l.lang == Ruby)
	switch {
	case l.lang != Node && l.accept("#"), l.lang == Node && (l.accept("//") || l.accept("#!")):
		l.until("\n")
	case l.lang == Node && l.accept("/*"):
		l.until("*/")
		l.take(2)
	case documents && (l.accept("__END__") || l.accept("__DATA__")):
		l.pos = len(l.src)
	case documents && l.accept("=begin") && l.lang == Ruby:
		l.until("\n=end")
		l.take(5)
	case documents && l.at(0) == '=' && isLetter(l.at(1)):
		l.until("\n=cut")
		l.take(5)
	default:
		return false
	}
	return true
}

func (l *lexer) token(last token, spaced bool) token {
	b := l.at(0)
	switch {
	case oneOf(b, "([{"):
		t := group(l.take(1), l.tokens(")]}"))
		l.take(1)
		return t
	case oneOf(b, "\"'`"):
		return l.quoted("")
	case isDigit(b):
		return token{kind: numberToken, text: l.takeWhile(isWord)}
	case isLetter(b), b == '$', b == '@' && (l.lang == Perl || l.lang == Ruby):
		return l.word(last)
	}
	if l.wantsOperand(last, spaced) {
		if t, ok := l.literal(); ok {
			return t
		}
	}
	return l.operator()
}

// wantsOperand tells a division from a regular expression, and a shift from a heredoc.
func (l *lexer) wantsOperand(last token, spaced bool) bool {
	switch {
	case l.lang == Python:
		return false
	case last.kind == endToken, last.isKeyword():
		return true
	case last.kind == opToken:
		return !last.is("++", "--")
	case last.kind == nameToken && l.lang == Perl:
		return isLetter(last.text[0]) && !isBlank(l.at(1)) || spaced && l.at(1) == '<'
	case last.kind == nameToken && l.lang == Ruby:
		return spaced && !isBlank(l.at(1)) && l.at(1) != '='
	}
	return last.is("{") && (l.lang == Awk || l.lang == Perl && spaced && l.at(1) == '<')
}

func (l *lexer) word(last token) token {
	start := l.pos
	sigil := l.take(1) == "$" && (l.lang == Perl || l.lang == Ruby)
	if sigil && oneOf(l.at(0), "#'\"`/\\&!@?|,;.$<>") {
		l.pos++
	}
	l.takeWhile(isWord)
	for l.lang == Perl && l.accept("::") || l.lang == Node && l.accept("$") {
		l.takeWhile(isWord)
	}
	if l.lang == Ruby && oneOf(l.at(0), "?!") && l.at(1) != '=' {
		l.pos++
	}
	name := l.src[start:l.pos]
	if l.lang == Python && len(name) <= 2 && oneOf(l.at(0), `"'`) && strings.Trim(name, "rRbBfFuU") == "" {
		return l.quoted(strings.ToLower(name))
	}
	if l.lang == Perl && !last.is("->", "sub", "-") {
		if t, ok := l.perlQuote(name); ok {
			return t
		}
	}
	return token{kind: nameToken, text: name}
}

func (l *lexer) operator() token {
	for _, op := range [...]string{
		"===", "!==", "...", "||=", "&&=", "??=", "//=", "<=>",
		"==", "!=", "<=", ">=", "=>", "->", "=~", "!~", "&&", "||",
		"??", "//", "**", "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", ".=", "|=", "%=", ":=", "..",
	} {
		if op[0] == l.at(0) && l.accept(op) {
			return token{kind: opToken, text: op}
		}
	}
	if l.accept("?.") || l.accept("&.") || l.lang == Ruby && l.accept("::") {
		return token{kind: opToken, text: "."}
	}
	return token{kind: opToken, text: l.take(1)}
}
