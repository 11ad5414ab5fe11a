package powershell

import "strings"

// word reads a command's name, or one item of an argument.
// Its first character decides: a bracket or a quote starts an expression, @name is a splat, and all else is bare.
func (p *parser) word() *node {
	n := newNode(expandable, "")
	switch {
	case p.at("({"), p.at("@") && startsWithOneOf(p.rest[1:], "({'\""), p.at(`'"`):
		return p.members(p.primary())
	case p.at("$") && startsWithOneOf(p.rest[1:], nameBytes+"({"):
		n.add(p.members(p.primary()))
		if p.at(">") { // After a variable, > redirects. Any other text joins the word, as in $dir/file.
			return n.simplified()
		}
	case p.atWordEnd():
		p.failExpecting("a command or an argument")
	case p.at("@"):
		ahead := *p
		ahead.advance(1)
		if name := ahead.takeAll(nameBytes + ":"); name != "" && ahead.atWordEnd() {
			*p = ahead
			return newNode(splat, name)
		}
	}
	return p.bareWord(n)
}

// bareWord adds the rest of an unquoted word to n. Inside a word, > is only text and does not redirect.
func (p *parser) bareWord(n *node) *node {
	for !p.atWordEnd() && !strings.HasPrefix(p.rest, "`\n") {
		if p.at(`'"`) {
			n.add(p.quoted())
		} else {
			n.add(p.piece(wordEnds + `'"`))
		}
	}
	return n.simplified()
}

// piece reads one piece of a word or a string: an escape, a variable, a $( ), or plain text.
// Plain text stops at the next piece, or at a byte that is in ends.
func (p *parser) piece(ends string) *node {
	switch {
	case p.take("`"):
		escaped := p.advance(1)
		// The backtick is PowerShell's escape character, so a backslash in a path is plain text.
		if i := strings.Index("nrt", escaped); escaped != "" && i >= 0 {
			escaped = "\n\r\t"[i : i+1]
		}
		return newNode(literal, escaped)
	case p.at("$"):
		return p.primary()
	}
	return newNode(literal, p.takeUntil(ends+"`$"))
}

// variable reads a name after its dollar sign. A dollar sign that no name follows is plain text.
func (p *parser) variable() *node {
	if p.take("{") {
		return newNode(variable, p.takeThrough("}"))
	}
	name := p.takeAll(nameBytes)
	if name != "" && p.at(":") && startsWithOneOf(p.rest[1:], nameBytes) { // The name has a drive, as in $env:TEMP.
		name += p.advance(1) + p.takeAll(nameBytes)
	}
	if name == "" {
		name = p.takeOneOf("?", "$", "^")
	}
	if name == "" {
		return newNode(literal, "$")
	}
	return newNode(variable, name)
}

// quoted reads a string. Two quotes in a row stand for one, and only double quotes expand variables.
func (p *parser) quoted() *node {
	quote := p.advance(1)
	n := newNode(expandable, "")
	for p.err == nil {
		switch {
		case p.take(quote + quote):
			n.add(newNode(literal, quote))
		case p.take(quote):
			return n
		case p.rest == "":
			p.failExpecting("a closing " + quote)
		case quote == "'":
			n.add(newNode(literal, p.takeUntil(quote)))
		default:
			n.add(p.piece(quote))
		}
	}
	return n
}

// hereString reads a here-string after its opening @. The string ends at a line that starts with its quote and an @.
func (p *parser) hereString() *node {
	quote := p.takeOneOf("'", `"`)
	if p.takeAll(" \t"); quote == "" || !p.at("\n") {
		p.failExpecting("a here-string")
	}
	n, end := newNode(expandable, ""), "\n"+quote+"@"
	if quote == "'" {
		return newNode(literal, strings.TrimPrefix(p.takeThrough(end), "\n"))
	}
	for !p.take(end) && p.err == nil {
		switch {
		case p.rest == "":
			p.failExpecting(`"@`)
		case !p.take("\n"):
			n.add(p.piece("\n"))
		case len(n.parts) > 0: // Line breaks before the first text are dropped.
			n.add(newNode(literal, "\n"))
		}
	}
	return n
}
