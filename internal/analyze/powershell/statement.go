package powershell

import (
	"strings"

	"loopguard/internal/analyze/list"
)

const (
	// The keywords in jumps skip the statements that follow them.
	jumps = "return exit throw break continue"
	// Each keyword starts a statement of its own. An else need not know its if, because the walker takes it that
	// either may run.
	keywords = jumps + " if elseif else foreach for while do until switch try catch finally trap " +
		"function filter param class enum data using"
	// The words in blockNames are keywords only before a brace. Elsewhere they may name a command.
	blockNames = "begin process end clean dynamicparam"
)

// statements reads statements up to the closing bracket end, or to the end of the text if end is "".
func (p *parser) statements(end string) []*node { return p.items(end, "\n;", p.statement) }

// statement reads a clause if a keyword comes next, and else a chain of pipelines.
func (p *parser) statement() *node {
	if p.take(":") { // A loop's label is skipped.
		p.takeAll(nameBytes)
		p.skip("\n")
	}
	if keyword, ok := p.peekKeyword(); ok {
		p.advance(len(keyword))
		return p.clause(keyword)
	}
	return p.chain()
}

// peekKeyword returns the next word in lower case, and reports whether it is a keyword.
// A keyword must be a whole word: ForEach-Object is a command.
func (p *parser) peekKeyword() (string, bool) {
	ahead := *p
	word := strings.ToLower(ahead.takeAll(letters))
	if !ahead.atWordEnd() && !ahead.at("[") {
		return "", false
	}
	ahead.skip("\n")
	startsNamedBlock := list.Has(blockNames, word) && ahead.at("{")
	return word, list.Has(keywords, word) || startsNamedBlock
}

// assignedValue reads a statement that is assigned, together with any else or catch that belongs to it.
// Those clauses must be read here, because their output is part of the value in `$a = if (...) {1} else {2}`.
func (p *parser) assignedValue() *node {
	n := newNode(group, "", p.statement())
	for n.parts[0].kind == clause {
		ahead := *p
		ahead.skip("\n")
		word := strings.ToLower(ahead.takeAll(nameBytes))
		ahead.skip("\n")
		continues := list.Has("elseif else catch finally", word) && ahead.at("({[")
		if !continues {
			break
		}
		*p = ahead
		n.add(p.clause(word))
	}
	return n.simplified()
}

// clause reads the rest of a statement after its keyword: any headings, and then the body in braces.
func (p *parser) clause(keyword string) *node {
	n := newNode(clause, keyword)
	if keyword == "using" {
		p.takeUntil("\n;")
		return n
	}
	if list.Has(jumps, keyword) {
		if p.skip(""); !p.atCommandEnd() {
			n.add(p.chain())
		}
		return n
	}
	for p.skip("\n,"); !p.at("{") && p.err == nil; p.skip("\n,") {
		if len(n.parts) > 0 && list.Has("while until param", keyword) { // These keywords need no body.
			return n
		}
		n.add(p.heading(keyword))
	}
	if list.Has("switch class enum", keyword) && p.take("{") { // These bodies hold words and blocks, not statements.
		p.enter()
		defer p.leave()
		n.add(newNode(opaque, "", p.items("}", "\n;,", p.word)...))
	} else {
		n.add(p.primary())
	}
	return n
}

// heading reads one item between a keyword and its body, such as a condition, a name or a list of parameters.
func (p *parser) heading(keyword string) *node {
	p.enter()
	defer p.leave()
	switch {
	case keyword == "foreach" && p.take("("):
		p.skip("\n")
		name := p.primary()
		p.skip("\n")
		p.takeAll("inIN") // This skips the word "in", in any case.
		return newNode(assignment, "in", name, newNode(group, "", p.statements(")")...))
	case list.Has("function filter param", keyword) && p.take("("):
		return newNode(array, "", p.arguments()...)
	case p.at("(["):
		return p.primary()
	case p.atWordEnd():
		p.failExpecting("{")
	}
	return p.bareWord(newNode(expandable, ""))
}

// chain reads pipelines that are joined by && or ||.
func (p *parser) chain() *node {
	n := newNode(chain, "", p.pipeline())
	for operator := p.takeOneOf("&&", "||"); operator != ""; operator = p.takeOneOf("&&", "||") {
		p.skip("\n")
		n.add(newNode(literal, operator), p.pipeline())
	}
	p.take("&") // A command that is sent to the background has the same effects.
	return n.simplified()
}

// pipeline reads elements that are joined by |. It leaves || for chain to read.
func (p *parser) pipeline() *node {
	n := newNode(pipeline, "", p.element())
	for {
		ahead := *p
		ahead.skip("\n") // The bar may start the next line.
		if ahead.take("||") || !ahead.take("|") {
			return n.simplified()
		}
		*p = ahead
		p.skip("\n")
		n.add(p.element())
	}
}

// element reads one command or expression, with its redirections.
// A command's redirections may stand anywhere among its arguments, but an expression's come after it.
func (p *parser) element() *node {
	n := newNode(redirected, "")
	if p.atExpression() {
		n.add(p.assignment(p.operandList, p.assignedValue))
		for p.redirection(n) {
			p.skip("")
		}
		return n.simplified()
	}
	called := newNode(command, "")
	if p.atCallOperator() {
		called.text = p.advance(1)
		p.skip("")
	}
	called.add(p.word())
	n.add(called)
	for p.skip(""); !p.atCommandEnd(); p.skip("") {
		if !p.redirection(n) {
			called.add(p.argument()...)
		}
	}
	return n.simplified()
}

// atCallOperator reports whether & or the dot of dot-sourcing comes next. The dot in ./build.ps1 is part of a path.
func (p *parser) atCallOperator() bool {
	return p.at("&") || p.at(".") && startsWithOneOf(p.rest[1:], " \t$({'\"")
}

func (p *parser) atCommandEnd() bool { return p.rest == "" || p.at("\n;|&)}") }

// redirection adds the redirection that comes next to n, and reports whether there was one.
func (p *parser) redirection(n *node) bool {
	if p.at("<") { // PowerShell reserves <, and refuses a text that uses it.
		p.failExpecting("no <, which it does not have")
	}
	ahead := *p
	stream := ahead.takeOneOf("1", "2", "3", "4", "5", "6", "*")
	operator := ahead.takeOneOf(">&1", ">&2", ">>", ">")
	if operator == "" {
		return false
	}
	*p = ahead
	r := newNode(redirection, stream+operator)
	if !strings.Contains(operator, "&") {
		p.skip("")
		r.add(p.word())
	}
	n.add(r)
	return true
}

// argument reads one argument of a command or all the rest after --%, which makes PowerShell pass them on as typed.
func (p *parser) argument() (words []*node) {
	if p.take("--% ") {
		for word := range strings.FieldsSeq(p.takeUntil("\n|")) {
			words = append(words, newNode(literal, strings.Trim(word, `"`)))
		}
		return words
	}
	if ahead := *p; ahead.take("-") && ahead.at(letters) {
		n := newNode(parameter, ahead.takeAll(nameBytes))
		hasValue := ahead.take(":")
		isWholeWord := ahead.atWordEnd() && !ahead.at(",") // -a.txt and -a,b are values, not parameters.
		if hasValue || isWholeWord {
			*p = ahead
			if p.skip(""); hasValue && !p.atCommandEnd() {
				n.add(p.commaList(p.word))
			}
			return []*node{n}
		}
	}
	p.take(",")
	return []*node{p.commaList(p.word)}
}

// commaList reads one item or, if commas follow, an array of items.
func (p *parser) commaList(item func() *node) *node {
	n := newNode(array, "", item())
	for p.skip(""); p.take(","); p.skip("") {
		p.skip("\n")
		n.add(item())
	}
	return n.simplified()
}
