package inline

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
)

// A function is read where it is called or handed on, so an unused one does nothing.
type function struct {
	params, body []token
	scope        *scope
	expression   bool // the body is the result
	running, ran bool
}

func (s *scanner) closure(params, body []token, expression bool) value {
	return value{kind: functionValue, fn: &function{params: params, body: body, scope: s.scope, expression: expression}}
}

func (s *scanner) definesFunction(c *cursor) bool {
	keyword := [...]string{Python: "def", Node: "function", Perl: "sub", Ruby: "def", Awk: "function"}[s.lang]
	return c.peek().is(keyword) && c.at(1).kind == nameToken
}

// hoist defines the functions that may be called above their definition.
func (s *scanner) hoist(tokens []token) {
	s.steps += len(tokens)
	if s.lang == Python || s.lang == Ruby {
		return
	}
	for c := cursor(tokens); len(c) > 0; {
		if s.definesFunction(&c) {
			s.define(&c)
		} else {
			c.next()
		}
	}
}

func (s *scanner) define(c *cursor) {
	c.next()
	if c.at(1).is(".") {
		c.take(2)
	}
	name := c.next().text
	v := s.signature(c)
	if s.inClass {
		s.methods[name] = v.fn
	}
	if !s.inClass || s.lang == Ruby {
		s.declare(name, v)
	}
}

// signature reads a function from its parameters on.
func (s *scanner) signature(c *cursor) value {
	params := c.until("{")
	if i := find(params, "("); i < len(params) {
		params = params[i].kids
	}
	return s.closure(params, c.next().kids, false)
}

// arrow reads the body of a lambda or of an arrow function.
func (s *scanner) arrow(params []token, c *cursor) value {
	if s.lang == Node && c.peek().is("{") {
		return s.closure(params, c.next().kids, false)
	}
	n := 1
	for ; n < len(*c) && !c.at(n).is(",", ";"); n++ {
		if c.at(n).column > 0 && c.at(n).kind == nameToken && c.at(n-1).kind != opToken {
			break
		}
	}
	s.steps += n
	return s.closure(params, c.take(n), true)
}

// rubyBlock is the function that `{ |params| body }` stands for.
func (s *scanner) rubyBlock(body cursor) value {
	params := []token{{kind: nameToken, text: "it"}}
	if body.accept("|") {
		params, body = cut(body, "|")
	}
	return s.closure(params, body, false)
}

func (s *scanner) class(c *cursor) {
	s.declare(c.at(1).text, value{})
	c.until("{")
	outer := s.inClass
	s.inClass = true
	s.inScope(s.scope, func() { s.run(c.next().kids) })
	s.inClass = outer
}

func (s *scanner) invoke(f *function, args arguments) (result value) {
	if f.running || f.ran && s.tired() {
		return result
	}
	f.running, f.ran = true, true
	results, inClass := s.results, s.inClass
	s.results, s.inClass = nil, false
	s.inScope(f.scope, func() {
		s.bindParams(f.params, args)
		s.branch(func() {
			if f.expression {
				s.results = append(s.results, s.evaluate(f.body))
			} else {
				s.run(f.body)
			}
		})
	})
	if all := collect(s.results, false); all.isList() {
		result = all.item(0)
	}
	s.results, s.inClass, f.running = results, inClass, false
	return result
}

func (s *scanner) bindParams(params []token, args arguments) {
	if s.lang == Perl {
		s.declare("@_", value{kind: listValue, items: args})
	}
	for i, param := range commaParts(params) {
		if len(param) > 0 {
			s.bind(param, args.at(i, param[0].text), s.declare)
		}
	}
}

// call is the result of calling a value.
func (s *scanner) call(callee value, args arguments) value {
	switch callee.kind {
	case functionValue:
		return s.invoke(callee.fn, args)
	case symbolValue:
		if h := s.library(callee.text); h != nil {
			return s.handle(h, args)
		}
	}
	return s.handle(nothing, args)
}

// handle takes it that a callback runs, unless the handler has seen to it.
func (s *scanner) handle(h handler, args arguments) value {
	result := h(s, args)
	for _, arg := range args {
		if arg.kind == functionValue && !arg.fn.ran && arg.fn != result.fn {
			s.invoke(arg.fn, nil)
		}
	}
	return result
}

func (s *scanner) callMethod(receiver value, name string, args arguments) value {
	var h handler
	switch {
	case receiver.kind == pathValue && s.lang == Ruby && (name == "parent" || name == "dirname"):
		h = dirname
	case receiver.kind == pathValue:
		h = s.pathMethods.find(name)
	case receiver.kind == textValue:
		h = s.textMethods.find(name)
	case receiver.kind == databaseValue:
		h = databaseMethods.find(name)
	case receiver.isList():
		h = s.listMethods.find(name)
	case receiver.kind == recordValue && name == "items":
		h = entries
	case receiver.kind == functionValue:
		return s.invoke(receiver.fn, nil)
	case receiver.kind == symbolValue && s.library(receiver.text+"."+name) != nil:
		return s.call(symbolOf(receiver.text+"."+name), args)
	case s.methods[name] != nil:
		s.invoke(s.methods[name], nil)
	case name == "isolated_filesystem": // of click's test runner
		return changeDir(s, arguments{tempName(s, nil)})
	case name == "then" && receiver.kind == symbolValue && args.at(0).kind == functionValue:
		return s.invoke(args[0].fn, arguments{receiver})
	}
	if h == nil {
		return s.call(s.member(receiver, name), args)
	}
	return s.handle(h, slices.Concat(arguments{receiver}, args))
}

// A library lists functions from outside the code. Several names in one row have spaces between them.
type library []struct {
	names string
	do    handler
}

func (l library) find(name string) handler {
	for _, row := range l {
		if list.Has(row.names, name) {
			return row.do
		}
	}
	return nil
}

// library finds the handler of a function from outside the code, or nil.
func (s *scanner) library(name string) handler {
	h := s.functions.find(s.plainName(name))
	for i := 0; h == nil && i < len(s.included); i++ {
		h = s.functions.find(s.included[i] + "." + name)
	}
	return h
}

// plainName is the name under which a function is listed.
func (s *scanner) plainName(name string) string {
	switch s.lang {
	case Node:
		return strings.TrimSuffix(strings.Replace(name, "fs.promises.", "fs.", 1), "Sync")
	case Perl:
		for _, module := range perlModules {
			name = strings.TrimPrefix(name, module)
		}
	}
	return name
}

func (s *scanner) imports(c *cursor) {
	keyword := c.next()
	switch s.lang {
	case Python:
		s.pythonImport(keyword, c.until(";"))
	case Node:
		s.nodeImport(c)
	case Ruby:
		if keyword.is("include") {
			s.include(c.next().text)
		}
	}
}

func (s *scanner) include(module string) {
	const most = 8 // each one is tried for every call
	if len(s.included) < most {
		s.included = append(s.included, symbolOf(module).text)
	}
}
