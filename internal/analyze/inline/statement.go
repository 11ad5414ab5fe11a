package inline

import "slices"

func (s *scanner) run(tokens []token) {
	s.hoist(tokens)
	for c := cursor(tokens); len(c) > 0 && s.err == nil; {
		left := len(c)
		s.statement(&c)
		if len(c) == left {
			c.next()
		}
	}
}

func (s *scanner) statement(c *cursor) {
	if !s.enter() {
		return
	}
	defer s.leave()
	switch t := c.peek(); {
	case c.at(1).is("=", "=>", ".") && t.kind == nameToken:
		s.simple(c)
	case t.is("{"):
		s.body(c)
	case t.is("if", "elif", "elsif", "unless", "while", "until", "when", "case", "switch",
		"else", "except", "catch", "rescue"):
		s.conditional(c)
	case t.is("for", "foreach"):
		s.loop(c)
	case t.is("try", "finally", "begin", "ensure", "do") && c.at(1).is("{"):
		c.next()
		s.block(c.next().kids)
	case t.is("with") && s.lang == Python:
		c.next()
		s.with(c.next().kids)
		s.block(c.next().kids)
	case s.definesFunction(c):
		s.define(c)
	case t.is("class", "module") && c.at(1).kind == nameToken:
		s.class(c)
	case t.is("import", "from", "include", "use") && !c.at(1).is("("):
		s.imports(c)
	case t.is("print", "printf") && s.lang == Awk:
		s.awkPrint(c)
	case c.accept("return"):
		s.results = append(s.results, s.sequence(c))
	case c.accept("export", "async", "default"):
	default:
		s.simple(c)
	}
}

// block gives the code a scope of its own in the languages that do.
func (s *scanner) block(tokens []token) {
	if s.lang == Node || s.lang == Perl {
		s.inScope(s.scope, func() { s.run(tokens) })
	} else {
		s.run(tokens)
	}
}

// body reads a block, or the single statement that stands for one, as a branch.
func (s *scanner) body(c *cursor) {
	s.branch(func() {
		if c.peek().is("{") {
			s.block(c.next().kids)
		} else {
			s.statement(c)
		}
	})
}

func (s *scanner) conditional(c *cursor) {
	keyword := c.next()
	if c.peek().is("(") && !keyword.is("else") {
		condition := s.evaluate(c.next().kids)
		never := condition.same(boolOf(false)) && keyword.is("if", "elif", "elsif", "while")
		if never && c.accept("{") {
			return
		}
	}
	s.body(c)
}

func (s *scanner) with(header []token) {
	for _, item := range commaParts(header) {
		code, target := cut(item, "as")
		s.bind(target, s.evaluate(code), s.assign)
	}
}

func (s *scanner) loop(c *cursor) {
	c.next()
	c.accept("await", "my", "our")
	target := []token{{kind: nameToken, text: "$_"}}
	if c.peek().kind == nameToken {
		target = c.take(1)
	}
	if !c.peek().is("(") {
		return
	}
	header := c.next().kids
	switch {
	case find(header, ";") < len(header):
		s.run(header)
		target, header = nil, nil
	case s.lang != Perl:
		keys := (s.lang == Node || s.lang == Awk) && find(header, "of") == len(header)
		target, header = cut(header, "in", "of")
		if keys {
			header = nil
		}
	}
	start := *c
	s.each(s.evaluate(header), func(item value) {
		*c = start
		s.bind(target, item, s.assign)
		s.body(c)
	})
}

// each visits the items of a list, or one unknown item. It stops early when the work has run out.
func (s *scanner) each(list value, visit func(value)) {
	if !list.isList() || len(list.items) == 0 {
		visit(value{})
		return
	}
	for _, item := range list.items {
		s.steps++
		visit(item)
		if s.tired() {
			return
		}
	}
}

// simple reads a statement that is an assignment or an expression.
func (s *scanner) simple(c *cursor) {
	if s.lang == Perl && s.perlModifier(c) {
		return
	}
	if s.lang == Node && c.accept("const", "let", "var") {
		s.declarations(c)
		return
	}
	if n := s.targets(c); n > 0 {
		target := c.take(n)
		c.next()
		v := s.sequence(c)
		s.maybe(c, func() { s.bind(target, v, s.assign) })
		return
	}
	s.expression(c)
}

// targets is the number of tokens in `a, b` or `a: Path`, when "=" follows them.
func (s *scanner) targets(c *cursor) int {
	if s.lang != Python && s.lang != Ruby || !c.at(1).is(",", ":", "=") {
		return 0
	}
	if n := find(c.ahead(), "=", ";"); c.at(n).is("=") {
		return n
	}
	return 0
}

// maybe makes an assignment, as a branch if a condition follows it.
func (s *scanner) maybe(c *cursor, assign func()) {
	if c.peek().is("if", "unless") && (s.lang == Perl || s.lang == Ruby) {
		s.branch(assign)
	} else {
		assign()
	}
}

func (s *scanner) declarations(c *cursor) {
	for more := true; more; more = c.accept(",") {
		target := c.take(1)
		if n := find(c.ahead(), "=", ";"); c.peek().is(":") && c.at(n).is("=") {
			c.take(n)
		}
		var v value
		if c.accept("=") {
			v = s.expression(c)
		}
		s.bind(target, v, s.declare)
	}
}

// bind gives a value to a name, or its parts to the names of a pattern.
func (s *scanner) bind(target cursor, v value, set func(string, value)) {
	s.steps += len(target)
	target.accept("const", "let", "var")
	switch first := target.peek(); {
	case find(target, ",") < len(target):
		s.bindItems(target, v, set)
	case first.is("(", "["):
		s.bindItems(first.kids, v, set)
	case first.is("{"):
		for _, field := range commaParts(first.kids) {
			name, alias := cut(field, ":", "as")
			if len(alias) == 0 {
				alias = name
			}
			s.bind(alias, s.member(v, dotted(name)), set)
		}
	case first.is("*", "**", "...", "&"):
		set(target.at(1).text, value{})
	case first.kind == nameToken && !target.at(1).is(".", "["):
		set(first.text, v)
	}
}

func (s *scanner) bindItems(targets []token, v value, set func(string, value)) {
	for i, target := range commaParts(targets) {
		s.bind(target, v.item(i), set)
	}
}

// comprehension reads Python's `x for name in list if test`.
func (s *scanner) comprehension(element, clauses []token) value {
	if !s.enter() {
		return value{}
	}
	defer s.leave()
	if len(clauses) == 0 {
		return value{kind: listValue, items: []value{s.evaluate(element)}}
	}
	clause, inner := cut(clauses, "for")
	target, source := cut(clause, "in")
	source, test := cut(source, "if")
	list := s.evaluate(source)
	var items []value
	s.inScope(s.scope, func() {
		s.each(list, func(item value) {
			s.bind(target, item, s.declare)
			s.evaluate(test)
			items = append(items, s.spread(s.comprehension(element, inner))...)
		})
	})
	return collect(items, list.kind == listValue && len(test) == 0)
}

// collect is the list that a loop built. Unless the loop saw each item, only what they share is known.
func collect(items []value, exact bool) value {
	switch {
	case exact:
		return value{kind: listValue, items: items}
	case len(items) == 0 || slices.ContainsFunc(items, func(v value) bool { return !v.same(items[0]) }):
		return value{}
	}
	return seriesOf(items[0])
}
