package powershell

import (
	"strings"

	"loopguard/internal/analyze/list"
)

const (
	jumps = "return exit throw break continue"
	// Each of these is read as a statement of its own: an else need not know its if, since both only may run.
	keywords = jumps + " if elseif else foreach for while do until switch try catch finally trap " +
		"function filter param class enum data using"
	// These are keywords only before a brace.
	blockNames = "begin process end clean dynamicparam"
)

func (p *parser) statements(end string) []*node { return p.items(end, "\n;", p.statement) }

func (p *parser) statement() *node {
	if p.take(":") { // a loop's label
		p.takeAll(nameBytes)
		p.skip("\n")
	}
	ahead := *p
	word := strings.ToLower(ahead.takeAll(letters))
	isWhole := ahead.atWordEnd() || ahead.at("[")
	ahead.skip("\n")
	if isWhole && (list.Has(keywords, word) || list.Has(blockNames, word) && ahead.at("{")) {
		p.advance(len(word))
		return p.clause(word)
	}
	return p.chain()
}

// value reads a statement that is assigned, together with any else or catch that belongs to it.
func (p *parser) value() *node {
	n := newNode(group, "", p.statement())
	for n.parts[0].kind == clause {
		ahead := *p
		ahead.skip("\n")
		word := strings.ToLower(ahead.takeAll(nameBytes))
		if ahead.skip("\n"); !list.Has("elseif else catch finally", word) || !ahead.at("({[") {
			break
		}
		*p = ahead
		n.add(p.clause(word))
	}
	return n.orOnly()
}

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
		if len(n.parts) > 0 && list.Has("while until param", keyword) { // these need no body
			return n
		}
		n.add(p.heading(keyword))
	}
	if list.Has("switch class enum", keyword) && p.take("{") {
		p.enter()
		defer p.leave()
		n.add(newNode(opaque, "", p.items("}", "\n;,", p.word)...))
	} else {
		n.add(p.primary())
	}
	return n
}

// heading reads one thing between a keyword and its body.
func (p *parser) heading(keyword string) *node {
	p.enter()
	defer p.leave()
	switch {
	case keyword == "foreach" && p.take("("):
		p.skip("\n")
		name := p.primary()
		p.skip("\n")
		p.takeAll("inIN")
		return newNode(assignment, "in", name, newNode(group, "", p.statements(")")...))
	case list.Has("function filter param", keyword) && p.take("("):
		return newNode(array, "", p.arguments()...)
	case p.at("(["):
		return p.primary()
	case p.atWordEnd():
		p.lacks("{")
	}
	return p.bareWord(newNode(expandable, ""))
}

func (p *parser) chain() *node {
	n := newNode(chain, "", p.pipeline())
	for operator := p.takeOneOf("&&", "||"); operator != ""; operator = p.takeOneOf("&&", "||") {
		p.skip("\n")
		n.add(newNode(literal, operator), p.pipeline())
	}
	p.take("&") // a job runs all the same
	return n.orOnly()
}

func (p *parser) pipeline() *node {
	n := newNode(pipeline, "", p.element())
	for {
		ahead := *p
		ahead.skip("\n") // a line may start with the bar
		if ahead.take("||") || !ahead.take("|") {
			return n.orOnly()
		}
		*p = ahead
		p.skip("\n")
		n.add(p.element())
	}
}

// element reads one command or expression, with its redirections.
func (p *parser) element() *node {
	n := newNode(redirected, "")
	if p.atExpression() {
		n.add(p.assignment(p.list, p.value))
		for p.redirection(n) {
			p.skip("")
		}
		return n.orOnly()
	}
	called := newNode(command, "")
	if p.at("&") || p.at(".") && startsWithOneOf(p.rest[1:], " \t$({'\"") {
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
	return n.orOnly()
}

func (p *parser) atCommandEnd() bool { return p.rest == "" || p.at("\n;|&)}") }

// redirection adds the next one to n, if there is one.
func (p *parser) redirection(n *node) bool {
	if p.at("<") {
		p.lacks("no <, which it does not have")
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

// argument reads one argument of a command or, after --%, all that are left.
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
		if hasValue || ahead.atWordEnd() && !ahead.at(",") {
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

func (p *parser) commaList(item func() *node) *node {
	n := newNode(array, "", item())
	for p.skip(""); p.take(","); p.skip("") {
		p.skip("\n")
		n.add(item())
	}
	return n.orOnly()
}
