package powershell

import "strings"

// word reads a command's name, or one item of an argument.
func (p *parser) word() *node {
	n := newNode(expandable, "")
	switch {
	case p.at("({"), p.at("@") && startsWithOneOf(p.rest[1:], "({'\""), p.at(`'"`):
		return p.members(p.primary())
	case p.at("$") && startsWithOneOf(p.rest[1:], nameBytes+"({"):
		if n.add(p.members(p.primary())); p.at(">") {
			return n.orOnly()
		}
	case p.atWordEnd():
		p.lacks("a command or an argument")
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

// bareWord adds the rest of a word to n. A > in it is only text.
func (p *parser) bareWord(n *node) *node {
	for !p.atWordEnd() && !strings.HasPrefix(p.rest, "`\n") {
		if p.at(`'"`) {
			n.add(p.quoted())
		} else {
			n.add(p.piece(wordEnds + `'"`))
		}
	}
	return n.orOnly()
}

// piece reads an escape, a variable, a $( ), or the text up to one of those or of ends.
func (p *parser) piece(ends string) *node {
	switch {
	case p.take("`"):
		escaped := p.advance(1)
		if i := strings.Index("nrt", escaped); escaped != "" && i >= 0 {
			escaped = "\n\r\t"[i : i+1]
		}
		return newNode(literal, escaped)
	case p.at("$"):
		return p.primary()
	}
	return newNode(literal, p.takeUntil(ends+"`$"))
}

// variable reads a name after its dollar sign.
func (p *parser) variable() *node {
	if p.take("{") {
		return newNode(variable, p.takeThrough("}"))
	}
	name := p.takeAll(nameBytes)
	if name != "" && p.at(":") && startsWithOneOf(p.rest[1:], nameBytes) { // as in $env:TEMP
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

// quoted reads a string, in which a quote is written twice.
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
			p.lacks("a closing " + quote)
		case quote == "'":
			n.add(newNode(literal, p.takeUntil(quote)))
		default:
			n.add(p.piece(quote))
		}
	}
	return n
}

// hereString reads one after its @. It ends at a line that starts with its quote and an @.
func (p *parser) hereString() *node {
	quote := p.takeOneOf("'", `"`)
	if p.takeAll(" \t"); quote == "" || !p.at("\n") {
		p.lacks("a here-string")
	}
	n, end := newNode(expandable, ""), "\n"+quote+"@"
	if quote == "'" {
		return newNode(literal, strings.TrimPrefix(p.takeThrough(end), "\n"))
	}
	for !p.take(end) && p.err == nil {
		switch {
		case p.rest == "":
			p.lacks(`"@`)
		case !p.take("\n"):
			n.add(p.piece("\n"))
		case len(n.parts) > 0:
			n.add(newNode(literal, "\n"))
		}
	}
	return n
}
