package inline

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// evaluate reads all of tokens. Their value is known only if they are one expression or one tuple.
func (s *scanner) evaluate(tokens []token) value {
	items := s.items(tokens)
	switch {
	case len(items) == 0:
		return value{}
	case len(items) == 1 && !tokens[len(tokens)-1].is(","):
		return items[0]
	}
	return value{kind: listValue, items: items}
}

// items reads what stands between the commas of a call, a list or a record.
func (s *scanner) items(tokens []token) (items []value) {
	s.steps += len(tokens)
	if element, clauses := cut(tokens, "for"); s.lang == Python && len(clauses) > 0 {
		return []value{s.comprehension(element, clauses)}
	}
	for c := cursor(tokens); len(c) > 0 && s.err == nil; c.accept(",") {
		items = s.appendItem(items, &c)
		for len(c) > 0 && !c.peek().is(",") && s.err == nil {
			if c.accept(";") {
				continue
			}
			if left := len(c); s.expression(&c).kind == unknownValue && len(c) == left {
				c.next()
			}
			if len(items) > 0 {
				items[len(items)-1] = value{key: items[len(items)-1].key}
			}
		}
	}
	return items
}

func (s *scanner) appendItem(items []value, c *cursor) []value {
	if c.accept("*", "...") {
		return append(items, s.spread(s.expression(c))...)
	}
	key := ""
	if c.at(1).is(":") || c.at(1).is("=") && s.lang == Python || c.at(1).is("=>") && s.lang == Ruby {
		key = c.take(2)[0].text
	}
	v := s.expression(c)
	v.key = key
	if s.lang == Perl && v.kind == listValue {
		return append(items, s.spread(v)...)
	}
	return append(items, v)
}

// bareItems reads items that no bracket encloses.
func (s *scanner) bareItems(c *cursor) []value {
	items := s.appendItem(nil, c)
	for s.err == nil && c.accept(",", "=>") {
		items = s.appendItem(items, c)
	}
	return items
}

// sequence reads an expression, or a tuple without brackets.
func (s *scanner) sequence(c *cursor) value {
	v := s.expression(c)
	if c.accept(",") {
		return value{kind: listValue, items: append([]value{v}, s.bareItems(c)...)}
	}
	return v
}

func (s *scanner) expression(c *cursor) value {
	if !s.enter() {
		return value{}
	}
	defer s.leave()
	set := s.assign
	if s.lang == Perl && c.accept("my", "our", "local") {
		set = s.declare
		s.bind((*c)[:min(1, len(*c))], value{}, set)
	}
	if c.at(1).is("=", ":=") {
		target := c.take(2)[:1]
		v := s.expression(c)
		s.maybe(c, func() { s.bind(target, v, set) })
		return v
	}
	start := *c
	s.lastEnv = ""
	v := s.binary(c, 1)
	switch op := c.peek(); {
	case op.is("=", "+=", ".=", "/=", "-=", "*=", "|=", "%=", "||=", "&&=", "??=", "//="):
		return s.update(start[:len(start)-len(*c)], v, c)
	case op.is("?"), op.is("if") && s.lang == Python:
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

// update reads an assignment that builds on the old value, or that changes a part of one.
func (s *scanner) update(target cursor, old value, c *cursor) value {
	env, op := s.lastEnv, c.next().text
	v := s.expression(c)
	if op != "=" {
		v = s.operate(old, strings.TrimSuffix(op, "="), v)
	}
	switch name := target.peek().text; {
	case len(target) == 1:
		s.maybe(c, func() { s.assign(name, v) })
	case env != "":
		s.setenv[env] = textOf(call.Unknown)
	case len(s.lookup(name).items) > 0:
		s.assign(name, value{})
	}
	return v
}

// precedence is 0 for a token that is no binary operator.
func (s *scanner) precedence(t token) int {
	switch {
	case t.is("||", "&&", "??"), t.is("or", "and") && s.lang == Python:
		return 1
	case t.is("==", "!=", "===", "!==", "<", ">", "<=", ">=", "<=>", "=~", "!~",
		"~", "|", "&", "^", "<<", ">>", "..", "//", "in"),
		t.is("eq", "ne", "x") && s.lang == Perl:
		return 2
	case t.is("+", "-"), t.is(".") && s.lang == Perl, s.lang == Awk && t.startsOperand() && !t.is("{"):
		return 3
	case t.is("*", "/", "%", "**"):
		return 4
	}
	return 0
}

func (s *scanner) binary(c *cursor, lowest int) value {
	first := c.peek()
	v := s.unary(c)
	for s.err == nil {
		level := s.precedence(c.peek())
		if level < lowest {
			break
		}
		op := "." // awk joins texts by setting them side by side
		if s.lang != Awk || !c.peek().startsOperand() {
			op = c.next().text
		}
		if s.lang == Awk && op == "|" && c.accept("getline") {
			v = runShell(s, arguments{v})
			continue
		}
		if (op == "=~" || op == "<<") && first.kind == nameToken && s.variable(first.text) != nil {
			s.assign(first.text, value{})
		}
		v = s.operate(v, op, s.binary(c, level+1))
	}
	return v
}

func (s *scanner) operate(a value, op string, b value) value {
	switch op {
	case "+":
		return s.add(a, b)
	case ".":
		return textOf(s.join("", a.String(), b.String()))
	case "/":
		if a.kind == pathValue || b.kind == pathValue {
			return joinAsPath(s, arguments{a, b})
		}
	case "%":
		if a.kind == textValue {
			return printf(s, slices.Concat(arguments{a}, s.spread(b)))
		}
	case "||", "or", "??", "//":
		if a.isText() && a.text == "" {
			return b
		} else if a.isText() {
			return a
		}
	}
	return value{}
}

func (s *scanner) unary(c *cursor) value {
	if !s.enter() {
		return value{}
	}
	defer s.leave()
	switch op := c.peek(); {
	case op.is("await", "new", "async", "void") && s.lang != Awk, op.is("&", `\`):
		c.next()
		return s.unary(c)
	case c.accept("!", "not", "-", "+", "~"):
		v := s.unary(c)
		if v.kind == boolValue {
			return boolOf(!v.isTrue())
		}
		if op.is("-") && (v.kind == numberValue || v.kind == textValue) {
			return value{kind: numberValue, text: s.join("", "-", v.text)}
		}
		return value{}
	}
	return s.postfix(c)
}

func (s *scanner) primary(c *cursor) value {
	if c.peek().is("->") && s.lang == Ruby {
		return s.signature(c)
	}
	if c.peek().kind == opToken {
		return value{}
	}
	t := c.next()
	if s.lang == Node && c.accept("=>") {
		if t.kind == groupToken {
			return s.arrow(t.kids, c)
		}
		return s.arrow([]token{t}, c)
	}
	switch t.kind {
	case nameToken:
		return s.name(t, c)
	case numberToken:
		return value{kind: numberValue, text: t.text}
	case textToken, stringToken:
		texts := []string{s.interpolate(t)}
		for s.lang == Python && (c.peek().kind == textToken || c.peek().kind == stringToken) {
			texts = append(texts, s.interpolate(c.next()))
		}
		return textOf(s.join("", texts...))
	case shellToken:
		return runShell(s, arguments{textOf(s.interpolate(t))})
	case wordsToken:
		return splitText(s, arguments{textOf(s.interpolate(t))})
	case globToken:
		if strings.Contains(t.text, "*") {
			return glob(s, arguments{textOf(t.text)})
		}
	case groupToken:
		return s.bracketed(t)
	}
	return value{}
}

func (s *scanner) interpolate(t token) string {
	if t.kind == textToken {
		return t.text
	}
	texts := make([]string, len(t.kids))
	s.steps += len(texts)
	for i, part := range t.kids {
		texts[i] = part.text
		if part.kind == groupToken {
			texts[i] = s.evaluate(part.kids).String()
		}
	}
	return s.join("", texts...)
}

func (s *scanner) bracketed(t token) value {
	switch {
	case t.is("(") && s.lang == Perl && len(t.kids) == 0:
		return listOf()
	case t.is("("), t.is("[") && s.lang == Python && find(t.kids, "for") < len(t.kids):
		return s.evaluate(t.kids)
	case t.is("["):
		return value{kind: listValue, items: s.items(t.kids)}
	case s.lang == Perl || s.lang == Awk:
		s.inScope(s.scope, func() {
			s.declare("$_", value{})
			s.branch(func() { s.run(t.kids) })
		})
		return value{kind: recordValue}
	}
	return s.record(t.kids)
}
