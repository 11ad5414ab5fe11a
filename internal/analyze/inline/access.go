package inline

import (
	"slices"
	"strconv"
	"strings"
)

// name reads an operand that starts with the name t, which has been taken from c.
func (s *scanner) name(t token, c *cursor) value {
	switch {
	case s.lang == Python && t.is("lambda"):
		params := c.until(":")
		c.next()
		return s.arrow(params, c)
	case s.lang == Node && (t.is("function") || definesMethod(t, c)):
		return s.function(c)
	}
	variable := s.variable(t.text)
	if variable == nil {
		return s.global(t.text)
	}
	if changesInPlace(*variable, c) { // The old value would be wrong, and the new one is not worked out.
		*variable = value{}
	}
	return *variable
}

// definesMethod reports whether a name starts `name(params) {body}` in a JavaScript object.
func definesMethod(name token, c *cursor) bool {
	return !name.isKeyword() && c.peek().is("(") && c.at(1).is("{")
}

// changesInPlace reports whether what follows a variable may change its value without an assignment.
func changesInPlace(v value, c *cursor) bool {
	if !c.peek().is(".") {
		return c.peek().is("=~", "<<")
	}
	method := c.at(1)
	changesList := method.is("append", "push", "extend", "insert", "remove",
		"pop", "shift", "unshift", "splice", "clear")
	// By Ruby's convention, a method whose name ends in "!" changes its receiver.
	return v.isList() && changesList || strings.HasSuffix(method.text, "!")
}

// postfix reads an operand and the members, calls and subscripts that follow it.
func (s *scanner) postfix(c *cursor) value {
	v := s.primary(c)
	for s.err == nil {
		switch t := c.peek(); {
		case t.is(".") && c.at(1).kind == nameToken:
			name := c.take(2)[1].text
			if s.atArguments(c) {
				v = s.callMethod(v, name, s.arguments(c))
			} else {
				v = s.member(v, name)
			}
		case t.is("("), v.kind == symbolValue && s.atArguments(c):
			v = s.call(v, s.arguments(c))
		case t.is("["):
			v = s.subscript(v, s.evaluate(c.next().children))
		default:
			return v
		}
	}
	return v
}

// atArguments reports whether the arguments of a call come next. In Perl and Ruby they need no brackets.
func (s *scanner) atArguments(c *cursor) bool {
	next := c.peek()
	isBare := s.lang.isPerlOrRuby() && next.startsOperand() && next.kind != groupToken
	return next.is("(") || isBare
}

// arguments reads the arguments of a call, with or without brackets.
func (s *scanner) arguments(c *cursor) arguments {
	if c.peek().is("(") {
		return s.items(c.next().children)
	}
	return s.bareItems(c)
}

// member returns the value of v.name.
func (s *scanner) member(v value, name string) value {
	switch {
	case isEnvironment(v):
		return s.getenv(name)
	case v.kind == symbolValue && name == "default": // A module's default export serves as the module.
		return v
	case v.kind == symbolValue && len(name) < maxDepth:
		return s.global(v.text + "." + name)
	case v.kind == recordValue:
		return arguments{v}.option(name)
	case v.kind == pathValue && name == "parent":
		return s.handle(dirname, arguments{v})
	}
	return value{}
}

// subscript returns the value of v[key].
func (s *scanner) subscript(v, key value) value {
	if i, err := strconv.Atoi(key.text); err == nil && key.kind == numberValue {
		return v.item(i)
	}
	if key.kind == textValue && v.kind != pathValue {
		return s.member(v, key.text)
	}
	return value{}
}

// callMethod returns the result of receiver.name(args).
func (s *scanner) callMethod(receiver value, name string, args arguments) value {
	switch {
	case receiver.isList() && name == "forEach", receiver.isList() && name == "map":
		// These methods are JavaScript's usual loops, so the callback is read once for each item.
		s.each(receiver, func(item value) { s.call(args.at(0), arguments{item}) })
		return value{}
	case receiver.kind == symbolValue && s.libraryFunction(receiver.text+"."+name) != nil:
		// The library comes first, or os.environ.get would be taken for an environment variable named "get".
		return s.call(symbolOf(receiver.text+"."+name), args)
	case name == "isolated_filesystem": // Click's test runner moves to a temporary folder.
		return changeDir(s, arguments{tempName(s, nil)})
	}
	if h := builtInMethod(receiver, name); h != nil {
		return s.handle(h, slices.Concat(arguments{receiver}, args))
	}
	return s.call(s.member(receiver, name), args)
}

// builtInMethod finds the handler for a method of a value that the scanner has worked out, or returns nil.
func builtInMethod(receiver value, name string) handler {
	switch {
	case receiver.kind == pathValue:
		return pathMethods.find(name)
	case receiver.kind == databaseValue:
		return databaseMethods.find(name)
	case receiver.kind == recordValue && name == "items":
		return entries
	case receiver.kind == seriesValue && (name == "filter" || name == "sort"): // The items stay alike.
		return identity
	}
	return nil
}
