package inline

import (
	"strings"

	"loopguard/internal/analyze/list"
)

// A function is one that the code defines. Its body is read where it is called or handed on, so an unused function
// does nothing. Its result is always unknown.
type function struct {
	params, body []token
	scope        *scope // the scope in which the function was defined
	running      bool   // its body is being read, so a call now is recursion
	ran          bool   // its body has been read at least once
}

func (s *scanner) closure(params, body []token) value {
	return value{kind: functionValue, fn: &function{params: params, body: body, scope: s.scope}}
}

// define reads a named function or a class, from its keyword on. A class is unknown, so its methods never count.
func (s *scanner) define(c *cursor) {
	keyword, name := c.next(), c.next()
	v := s.function(c)
	if keyword.is("class") {
		v = value{}
	}
	s.declare(name.text, v)
}

// function reads the parameters and the body of a function.
func (s *scanner) function(c *cursor) value {
	params := c.until("{") // A name or a result type may stand around the brackets of the parameters.
	if i := find(params, "("); i < len(params) {
		params = params[i].children
	}
	return s.closure(params, c.next().children)
}

// arrow reads the body of a lambda or of an arrow function.
func (s *scanner) arrow(params []token, c *cursor) value {
	if s.lang == Node && c.peek().is("{") {
		return s.closure(params, c.next().children)
	}
	n := 1
	for n < len(*c) && !endsArrow(c.at(n-1), c.at(n)) {
		n++
	}
	s.steps += n
	return s.closure(params, c.take(n))
}

// endsArrow reports whether a body without braces ends between two tokens. JavaScript may leave out the semicolon.
func endsArrow(last, next token) bool {
	startsStatement := next.column > 0 && next.kind == nameToken && last.kind != operatorToken
	return next.is(",", ";") || startsStatement
}

// invoke reads a function's body with these arguments. It does not follow recursion.
func (s *scanner) invoke(f *function, args arguments) {
	if f.running || f.ran && !s.mayRepeat() {
		return
	}
	f.running, f.ran = true, true
	s.inScope(f.scope, func() {
		for i, param := range commaParts(f.params) {
			if len(param) > 0 {
				s.bind(param, args.at(i, param[0].text), s.declare)
			}
		}
		s.branch(func() { s.run(f.body) })
	})
	f.running = false
}

// call returns the result of calling a value. A function from outside the code is taken to run its callbacks.
func (s *scanner) call(callee value, args arguments) value {
	switch callee.kind {
	case functionValue:
		s.invoke(callee.fn, args)
		return value{}
	case symbolValue:
		return s.handle(s.libraryFunction(callee.text), args)
	}
	return s.handle(nil, args)
}

// handle calls a handler, if there is one, and then reads each callback among the arguments.
// A callback's own arguments are unknown, so one reading of it is enough.
func (s *scanner) handle(h handler, args arguments) (result value) {
	if h != nil && s.spend(len(args.at(0).String())) { // Many handlers search their first argument.
		result = h(s, args)
	}
	for _, arg := range args {
		if arg.kind == functionValue && !arg.fn.ran {
			s.invoke(arg.fn, nil)
		}
	}
	return result
}

// A library lists functions from outside the code. Several names in one row have spaces between them.
// It is a slice, and not a map, so that it costs nothing at start-up.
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

// libraryFunction finds the handler of a function from outside the code, or returns nil.
func (s *scanner) libraryFunction(name string) handler {
	if s.lang == Node { // One row serves fs.rm, fs.rmSync and fs.promises.rm.
		name = strings.TrimSuffix(strings.Replace(name, "fs.promises.", "fs.", 1), "Sync")
	}
	return s.functions.find(name)
}
