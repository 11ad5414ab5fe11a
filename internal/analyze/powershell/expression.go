package powershell

import (
	"strings"

	"loopguard/internal/analyze/list"
)

// atExpression reports whether an expression comes next, and not a command.
// A digit does not settle that, because a command's name may start with one, as 7z does.
func (p *parser) atExpression() bool {
	ahead := *p
	isNumber := ahead.number() != "" && !ahead.at(nameBytes+`\`)
	return isNumber || p.at("$(@'\"[{-+!,")
}

// number reads a number with any unit, such as 10mb. It returns "" if no number comes next.
func (p *parser) number() string {
	if !p.at(digits) {
		return ""
	}
	if p.takeOneOf("0x", "0X") != "" {
		return "0x" + p.takeAll(nameBytes)
	}
	text := p.takeAll(digits)
	if p.at(".") && startsWithOneOf(p.rest[1:], digits) {
		text += p.advance(1) + p.takeAll(digits)
	}
	if list.Has("kb mb gb tb", strings.ToLower(p.rest[:min(2, len(p.rest))])) {
		text += p.advance(2)
	}
	return text
}

// assignment reads an expression, calling operand for each operand. If an assignment operator follows, it calls value
// for the right side. The callers differ in whether a comma builds an array or ends the item.
func (p *parser) assignment(operand, value func() *node) *node {
	target := p.operation(operand)
	operator := p.takeOneOf("=", "+=", "-=", "*=", "/=", "%=", "??=")
	if operator == "" {
		return target
	}
	p.enter()
	defer p.leave()
	p.skip("\n")
	return newNode(assignment, operator, target, value())
}

// operation reads operands and the binary operators between them into one flat node. It needs no precedence, because
// the walker follows only sums, and conditions that are joined by -and.
func (p *parser) operation(operand func() *node) *node {
	n := newNode(operation, "", operand())
	for operator := p.operator(); operator != ""; operator = p.operator() {
		p.skip("\n")
		n.add(newNode(literal, operator), operand())
	}
	return n.simplified()
}

// operator reads a binary operator, in lower case. It returns "" if none comes next.
func (p *parser) operator() string {
	p.skip("")
	ahead := *p
	operator := ahead.takeOneOf("..", "??", "+", "-", "*", "/", "%", "?", ":")
	if ahead.at("=>") { // An assignment such as += or a redirection such as *> is no binary operator.
		return ""
	}
	if operator == "-" {
		operator += strings.ToLower(ahead.takeAll(letters))
	}
	*p = ahead
	return operator
}

// operandList reads an operand or, if commas follow, an array of operands.
func (p *parser) operandList() *node { return p.commaList(p.unary) }

// arguments reads the arguments of a method or an attribute, or a function's parameters, after the opening bracket.
// A comma here ends an argument, and builds no array.
func (p *parser) arguments() []*node {
	value := func() *node { return p.operation(p.unary) }
	return p.items(")", "\n,", func() *node { return p.assignment(p.unary, value) })
}

// unary reads an operand with its prefix operators, its casts, and any ++ or -- after it.
func (p *parser) unary() *node {
	operator := p.takeOneOf("++", "--", "!", ",", "+", "-")
	if operator == "-" {
		operator += strings.ToLower(p.takeAll(letters))
	}
	if operator != "" {
		p.enter()
		defer p.leave()
		p.skip("\n")
		return newNode(unary, operator, p.unary())
	}
	n := p.members(p.primary())
	p.skip("")
	isCast := n.kind == typeName && p.at("$(@'\"[{"+digits)
	if isCast {
		p.enter()
		defer p.leave()
		return newNode(unary, n.text, append([]*node{p.unary()}, n.parts...)...)
	}
	if step := p.takeOneOf("++", "--"); step != "" {
		return newNode(unary, step, n)
	}
	return n
}

// members reads the properties, method calls and indexes that follow a value with no blank between.
func (p *parser) members(n *node) *node {
	// Each member nests the tree one level deeper, so each counts towards the limit until the chain ends.
	defer func(depth int) { p.depth = depth }(p.depth)
	for ; ; p.enter() {
		if n.kind != typeName && p.takeOneOf("[", "?[") != "" {
			n = newNode(opaque, "", append([]*node{n}, p.statements("]")...)...)
			continue
		}
		ahead := *p
		if ahead.takeOneOf(".", "?.", "::") == "" || !ahead.at(letters+"_$'\"(\n") {
			return n
		}
		*p = ahead
		p.skip("\n")
		n = newNode(member, strings.ToLower(p.takeAll(nameBytes)), n)
		if n.text == "" { // The name is computed, as in $a.$b.
			n = newNode(opaque, "", n, p.primary())
		}
		if p.take("(") {
			p.enter()
			n.add(p.arguments()...)
		} else if p.at("{") { // A block needs no brackets around it, as in $a.ForEach{...}.
			n.add(p.primary())
		}
	}
}

// primary reads one value: a bracket, a block, a hash table, a type, a string, a variable or a number.
func (p *parser) primary() *node {
	p.enter()
	defer p.leave()
	start := p.rest
	switch {
	case p.takeOneOf("(", "$(", "@(") != "":
		opening := start[:len(start)-len(p.rest)]
		return newNode(group, opening, p.statements(")")...)
	case p.take("{"):
		statements := p.statements("}")
		return newNode(block, start[:len(start)-len(p.rest)], statements...)
	case p.take("@{"):
		return newNode(opaque, "", p.items("}", "\n;", p.hashEntry)...)
	case p.take("["):
		return p.typeName()
	case p.at(`'"`):
		return p.quoted()
	case p.take("@"):
		return p.hereString()
	case p.take("$"):
		return p.variable()
	case p.at(digits):
		return newNode(literal, p.number()+p.takeAll(letters))
	case !p.at(nameBytes): // A bare name is allowed, as the key in a hash table or an attribute.
		p.failExpecting("a value")
	}
	return newNode(literal, p.takeAll(nameBytes))
}

// hashEntry reads one `key = value` of a hash table. The table's value is unknown, but the commands in it still run.
func (p *parser) hashEntry() *node {
	n := newNode(opaque, "")
	if p.at(nameBytes) {
		p.takeUntil("=\n;}")
	} else {
		n.add(p.unary())
	}
	if !p.take("=") {
		p.failExpecting("=")
	}
	p.skip("\n")
	n.add(p.assignedValue())
	return n
}

// typeName reads a type or an attribute, after the opening bracket.
// Brackets nest in a type such as [List[string]], and only the outer name is kept.
func (p *parser) typeName() *node {
	n := newNode(typeName, strings.ToLower(strings.TrimSpace(p.takeUntil("[]("))))
	for open := 1; open > 0 && p.err == nil; {
		switch p.takeUntil("[]("); p.advance(1) {
		case "[":
			open++
		case "]":
			open--
		case "(":
			n.add(p.arguments()...)
		default:
			p.failExpecting("]")
		}
	}
	return n
}
