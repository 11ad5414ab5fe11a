package inline

import "strconv"

// name reads an operand that starts with a name.
func (s *scanner) name(t token, c *cursor) value {
	switch {
	case t.is("lambda") && s.lang == Python:
		params := c.until(":")
		c.next()
		return s.arrow(params, c)
	case t.is("function") && s.lang == Node, t.is("sub") && s.lang == Perl:
		return s.signature(c)
	case s.lang == Node && !t.isKeyword() && c.peek().is("(") && c.at(1).is("{", ":") && (s.inClass || c.at(1).is("{")):
		s.methods[t.text] = s.signature(c).fn
		return value{}
	case s.lang == Perl:
		return s.perlName(t, c)
	}
	v := s.lookup(t.text)
	isMethod := s.lang == Ruby && !t.isKeyword() && !isConstant(t.text)
	if isMethod && (v.kind == symbolValue && s.variable(t.text) == nil || v.kind == functionValue) {
		return s.call(v, s.arguments(c))
	}
	return v
}

func isConstant(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// arguments reads those of a call in Perl or Ruby, which need no brackets.
func (s *scanner) arguments(c *cursor) (args arguments) {
	switch t := c.peek(); {
	case t.is("("):
		args = s.items(c.next().kids)
	case t.is("{") && s.lang == Ruby, t.is("[") && !t.spaced:
	case t.startsOperand(), t.is("-", "*") && t.spaced && !c.at(1).spaced:
		args = s.bareItems(c)
	}
	if s.lang == Ruby && c.peek().is("{") {
		args = append(args, s.rubyBlock(c.next().kids))
	}
	return args
}

// postfix reads an operand and the members, calls and subscripts that follow it.
func (s *scanner) postfix(c *cursor) value {
	if c.at(1).is(".") && c.at(3).is("(") && s.mutate(c) {
		return value{}
	}
	v := s.primary(c)
	for s.err == nil {
		switch t := c.peek(); {
		case (t.is(".") && s.lang != Perl || t.is("->") && s.lang == Perl) && c.at(1).kind == nameToken:
			v = s.selection(v, c.take(2)[1].text, c)
		case t.is("->") && s.lang == Perl:
			c.next()
		case t.is("(") && (s.lang != Awk || v.kind == symbolValue || v.kind == functionValue):
			v = s.call(v, s.items(c.next().kids))
		case t.is("["), t.is("{") && s.lang == Perl && !t.spaced:
			v = s.subscript(v, c.next())
		case s.lang == Node && v.kind == symbolValue && !t.spaced && (t.kind == textToken || t.kind == stringToken):
			v = s.call(v, arguments{textOf(s.interpolate(c.next()))})
		default:
			return v
		}
	}
	return v
}

// mutate reads `list.method(...)`, if that changes a variable that holds a list.
func (s *scanner) mutate(c *cursor) bool {
	name, method := c.peek(), c.at(2)
	list := s.variable(name.text)
	grows := method.is("append", "push", "extend")
	if name.kind != nameToken || list == nil || !list.isList() ||
		!grows && !method.is("insert", "remove", "pop", "shift", "unshift", "splice", "clear") {
		return false
	}
	args, changed := s.items(c.take(4)[3].kids), value{}
	if method.is("extend") && len(args) == 1 {
		args = s.spread(args[0])
	}
	if grows {
		changed = s.add(*list, value{kind: listValue, items: args})
	}
	s.assign(name.text, changed)
	return true
}

func (s *scanner) selection(v value, name string, c *cursor) value {
	switch {
	case s.lang == Ruby && !isConstant(name):
		return s.callMethod(v, name, s.arguments(c))
	case c.peek().is("("):
		return s.callMethod(v, name, s.items(c.next().kids))
	}
	return s.member(v, name)
}

func (s *scanner) member(v value, name string) value {
	switch {
	case isEnvironment(v):
		return s.getenv(name)
	case v.kind == symbolValue && name == "default":
		return v
	case v.kind == symbolValue && len(name) < maxDepth:
		return s.global(v.text + "." + name)
	case v.kind == recordValue:
		return arguments{v}.option(name)
	case v.kind == pathValue && name == "parent":
		return dirname(s, arguments{v})
	case v.kind == pathValue && name == "name":
		return basename(s, arguments{v})
	}
	return value{}
}

func (s *scanner) subscript(v value, index token) value {
	if index.is("{") && len(index.kids) == 1 && index.kids[0].kind == nameToken && isLetter(index.kids[0].text[0]) {
		return s.member(v, index.kids[0].text)
	}
	if from, to := cut(index.kids, ":", ".."); len(from) < len(index.kids) {
		if start := s.evaluate(from); len(to) == 0 {
			return sliceList(s, arguments{v, start})
		}
		return value{}
	}
	key := s.evaluate(index.kids)
	if i, err := strconv.Atoi(key.text); err == nil && key.kind == numberValue {
		return v.item(i)
	}
	switch {
	case v.kind == symbolValue && v.text == "Dir":
		return glob(s, arguments{key})
	case key.kind == textValue && v.kind != pathValue:
		return s.member(v, key.text)
	}
	return value{}
}
