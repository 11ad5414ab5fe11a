package inline

import (
	"slices"
	"strings"
)

// expression reads one expression, which may be an assignment or a choice between two values.
func (s *scanner) expression(c *cursor) value {
	if !s.enter() {
		return value{}
	}
	defer s.leave()
	if s.lang.isOneLiner() {
		s.forgetDeclared(c)
	}
	if c.at(1).is("=", ":=") { // The target is one token: a name, or a pattern in brackets.
		target := c.take(2)[:1]
		v := s.expression(c)
		s.bind(target, v, s.assign)
		return v
	}
	start := *c
	v := s.binary(c)
	switch op := c.peek(); {
	case op.isAssignment():
		return s.update(start[:len(start)-len(*c)], v, c)
	case op.is("?"), op.is("if") && s.lang == Python: // Either side may run, so the value is unknown.
		c.next()
		s.branch(func() {
			s.expression(c)
			if c.accept(":", "else") {
				s.expression(c)
			}
		})
		return value{}
	}
	return v
}

func (t token) isAssignment() bool {
	return t.is("=", "+=", ".=", "/=", "-=", "*=", "|=", "%=", "||=", "&&=", "??=", "//=")
}

// update reads an assignment that builds on the old value, or that changes a part of a list, a record or the
// environment. The whole of what has a changed part is unknown afterwards.
func (s *scanner) update(target cursor, old value, c *cursor) value {
	op := strings.TrimSuffix(c.next().text, "=")
	v := s.operate(old, op, s.expression(c))
	name := target.peek().text
	switch variable := s.variable(name); {
	case len(target) == 1:
		s.assign(name, v)
	case find(target, "environ", "env", "ENV") < len(target):
		s.envChanged = true
	case variable != nil && len(variable.items) > 0:
		s.assign(name, value{})
	}
	return v
}

// binary reads operands and the operators between them, from left to right. It needs no precedence, because only
// + and / give a known value, and any other operator makes what stands before it unknown.
func (s *scanner) binary(c *cursor) value {
	v := s.unary(c)
	for s.err == nil {
		switch next := c.peek(); {
		case s.isBinaryOperator(next):
			c.next()
			v = s.operate(v, next.text, s.unary(c))
		case s.lang == Awk && next.startsOperand() && !next.is("{"): // awk joins texts that stand side by side.
			v = s.operate(v, "+", s.unary(c))
		default:
			return v
		}
	}
	return v
}

// isBinaryOperator reports whether t joins two operands. All punctuation does, unless it ends an expression or has a
// rule of its own, so an operator that the scanner has never heard of gives an unknown value.
func (s *scanner) isBinaryOperator(t token) bool {
	if t.kind == operatorToken {
		return !t.is(",", ";", ":", "?", "=>") && !t.isAssignment()
	}
	// In Perl and Ruby, `or` ends the arguments of a call, as in `open F, ">a" or die`.
	return t.is("in") || s.lang == Python && t.is("or", "and")
}

// operate joins lists, texts and paths. The result of any other operation is unknown.
func (s *scanner) operate(a value, op string, b value) value {
	switch {
	case op == "+" && a.kind == listValue && b.isList(): // An unknown list could add --dry-run to a command.
		return value{kind: listValue, items: slices.Concat(s.spread(a), s.spread(b))}
	case op == "+" && (a.isText() || b.isText()):
		return textOf(s.join("", a.String(), b.String()))
	case op == "/" && (a.kind == pathValue || b.kind == pathValue):
		return joinAsPath(s, arguments{a, b})
	}
	return value{}
}

// unary reads an operand with its prefix operators.
func (s *scanner) unary(c *cursor) value {
	if !s.enter() {
		return value{}
	}
	defer s.leave()
	switch {
	case !s.lang.isOneLiner() && c.accept("await", "new", "async", "void"):
		return s.unary(c)
	case c.accept("!", "not"): // Negation is followed so that `if not dry_run:` can be plainly false.
		if v := s.unary(c); v.kind == boolValue {
			return boolOf(v.isFalse())
		}
		return value{}
	case c.accept("-"): // A negative pid names a process group.
		if v := s.unary(c); v.kind == numberValue {
			return value{kind: numberValue, text: s.join("", "-", v.text)}
		}
		return value{}
	}
	return s.postfix(c)
}

// primary reads a literal, a name, a bracket or an arrow function. It leaves an operator unread.
func (s *scanner) primary(c *cursor) value {
	if c.peek().kind == operatorToken {
		return value{}
	}
	switch t := c.next(); {
	case s.lang == Node && c.accept("=>"):
		if t.kind == groupToken {
			return s.arrow(t.children, c)
		}
		return s.arrow([]token{t}, c)
	case t.kind == nameToken:
		return s.name(t, c)
	case t.kind == numberToken:
		return value{kind: numberValue, text: t.text}
	case t.isString():
		texts := []string{s.interpolate(t)}
		for s.lang == Python && c.peek().isString() { // Python joins strings that stand side by side.
			texts = append(texts, s.interpolate(c.next()))
		}
		return textOf(s.join("", texts...))
	case t.is("("), t.is("[") && s.isComprehension(t.children):
		return s.evaluate(t.children)
	case t.is("["):
		return value{kind: listValue, items: s.items(t.children)}
	case t.is("{") && (s.lang == Perl || s.lang == Awk): // Here braces most often hold a block, and not a record.
		s.run(t.children)
	case t.is("{"):
		return s.record(t.children)
	}
	return value{}
}

// interpolate returns the text of a string, with the value of any code in it filled in.
func (s *scanner) interpolate(t token) string {
	if t.kind == textToken {
		return t.text
	}
	texts := make([]string, len(t.children))
	s.steps += len(texts)
	for i, part := range t.children {
		texts[i] = part.text
		if part.kind == groupToken {
			texts[i] = s.evaluate(part.children).String()
		}
	}
	return s.join("", texts...)
}
