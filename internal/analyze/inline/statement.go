package inline

// run reads statements. It skips a token that starts none, so syntax that it does not know costs only that token.
func (s *scanner) run(tokens []token) {
	s.steps += len(tokens)
	for c := cursor(tokens); len(c) > 0 && s.err == nil; {
		left := len(c)
		s.statement(&c)
		if len(c) == left {
			c.next()
		}
	}
}

// statement reads one statement. Keywords that change nothing for the scanner, such as return, are stepped over.
func (s *scanner) statement(c *cursor) {
	if !s.enter() {
		return
	}
	defer s.leave()
	switch t := c.peek(); {
	case t.kind == nameToken && c.at(1).is("=", "=>", "."): // A keyword of one language is a name in another.
		s.simpleStatement(c)
	case t.is("{"):
		s.body(c)
	case t.is("if", "elif", "elsif", "unless", "while", "until", "case", "switch", "else", "except", "catch"):
		s.conditional(c)
	case t.is("for") && !s.lang.isOneLiner():
		s.loop(c)
	case t.is("try", "finally", "do") && c.at(1).is("{"):
		c.next()
		s.block(c.next().children)
	case s.lang == Python && c.accept("with"):
		s.with(c)
	case t.is("def", "function", "class") && c.at(1).kind == nameToken:
		s.define(c)
	case s.lang == Python && t.is("import", "from"):
		s.pythonImport(c)
	case s.lang == Node && t.is("import") && !c.at(1).is("("):
		s.nodeImport(c)
	case s.lang == Node && c.accept("const", "let", "var"):
		s.declarations(c)
	case s.lang == Awk && c.accept("print", "printf"):
		s.awkPrint(c)
	case c.accept("return", "export", "async", "default", "do", "then"):
	default:
		s.simpleStatement(c)
	}
}

// block reads the statements between braces. Only JavaScript gives them a scope of their own.
func (s *scanner) block(tokens []token) {
	if s.lang == Node {
		s.inScope(s.scope, func() { s.run(tokens) })
	} else {
		s.run(tokens)
	}
}

// body reads a block, or the single statement that stands for one, as a branch.
func (s *scanner) body(c *cursor) {
	s.branch(func() {
		if c.peek().is("{") {
			s.block(c.next().children)
		} else {
			s.statement(c)
		}
	})
}

// conditional reads one clause, such as an if or an else. Every clause may run, unless its condition is plainly false.
func (s *scanner) conditional(c *cursor) {
	keyword := c.next()
	if c.peek().is("(") && !keyword.is("else") {
		condition := s.evaluate(c.next().children)
		neverRuns := condition.isFalse() && keyword.is("if", "elif", "while")
		if neverRuns && c.accept("{") {
			return
		}
	}
	s.body(c)
}

// with reads Python's `with a as b, c as d:` and its block, after the keyword.
func (s *scanner) with(c *cursor) {
	for _, item := range commaParts(c.next().children) {
		code, target := cut(item, "as")
		s.bind(target, s.evaluate(code), s.assign)
	}
	s.block(c.next().children)
}

// loop reads the body of a for loop once for each item. A loop that counts, or goes over keys, has one unknown item.
func (s *scanner) loop(c *cursor) {
	c.next()
	c.accept("await")
	header := c.next().children
	target, source := cut(header, "in", "of")
	switch {
	case find(header, ";") < len(header): // This is for (i = 0; i < n; i++).
		s.run(header)
		target, source = nil, nil
	case s.lang == Node && find(header, "of") == len(header): // JavaScript's `for (k in a)` gives keys, and not items.
		source = nil
	}
	start := *c // Each round reads the body from here again.
	s.each(s.evaluate(source), func(item value) {
		*c = start
		s.bind(target, item, s.assign)
		s.body(c)
	})
}

// each visits the items of a list, or else one unknown item. It stops early when the steps run out.
// A list that seems empty gets the unknown item too, because the code may have filled it in a way that was not seen.
func (s *scanner) each(list value, visit func(value)) {
	if !list.isList() || len(list.items) == 0 {
		visit(value{})
		return
	}
	for _, item := range list.items {
		s.steps++
		visit(item)
		if !s.mayRepeat() {
			return
		}
	}
}

// simpleStatement reads an assignment or an expression.
func (s *scanner) simpleStatement(c *cursor) {
	n := s.targetLength(c)
	if n == 0 {
		s.expression(c)
		return
	}
	target := c.take(n)
	c.next()
	v := s.expression(c)
	if c.peek().is(",") { // A tuple without brackets is not followed.
		v = value{}
	}
	s.bind(target, v, s.assign)
}

// targetLength returns the number of tokens before the "=" of `a, b = ...` or `a: Path = ...`, or else 0.
func (s *scanner) targetLength(c *cursor) int {
	hasTuples := s.lang == Python || s.lang == Ruby
	if !hasTuples || !c.at(1).is(",", ":", "=") {
		return 0
	}
	if n := find(c.ahead(), "=", ";"); c.at(n).is("=") {
		return n
	}
	return 0
}

// declarations reads what follows const, let or var.
func (s *scanner) declarations(c *cursor) {
	for more := true; more; more = c.accept(",") {
		target := c.take(1)
		if n := find(c.ahead(), "=", ";"); c.peek().is(":") && c.at(n).is("=") {
			c.take(n) // This is TypeScript's type.
		}
		var v value
		if c.accept("=") {
			v = s.expression(c)
		}
		s.bind(target, v, s.declare)
	}
}
