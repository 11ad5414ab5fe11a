package inline

// A scope holds the variables of one function or block.
// They are pointers, so that branch can reach a variable again without knowing which scope has it.
type scope struct {
	names  map[string]*value
	parent *scope
}

// A change is one assignment, which branch looks at afterwards.
type change struct {
	variable *value
	old      value
}

// variable finds the innermost variable with this name, or returns nil.
func (s *scanner) variable(name string) *value {
	for in := s.scope; in != nil; in = in.parent {
		if v := in.names[name]; v != nil {
			return v
		}
	}
	return nil
}

// declare makes a variable in the current scope, where it hides any outer one.
func (s *scanner) declare(name string, v value) {
	if s.scope.names == nil {
		s.scope.names = map[string]*value{}
	}
	v.key = ""
	s.scope.names[name] = &v
}

// assign changes a variable, or makes it. In Python, an assignment in a function makes a variable of that function.
func (s *scanner) assign(name string, v value) {
	variable := s.variable(name)
	if variable == nil || s.lang == Python && s.scope.names[name] == nil {
		s.declare(name, v)
		return
	}
	if s.lang.isOneLiner() { // The scanner does not know which of the assignments run.
		v = value{}
	}
	s.changes = append(s.changes, change{variable, *variable})
	v.key = ""
	*variable = v
}

// inScope calls read in a new scope inside parent.
func (s *scanner) inScope(parent *scope, read func()) {
	outer := s.scope
	s.scope = &scope{parent: parent}
	read()
	s.scope = outer
}

// branch reads code that may not run. Its operations count, but a variable that it changes is unknown afterwards.
func (s *scanner) branch(read func()) {
	start := len(s.changes)
	read()
	for _, c := range s.changes[start:] {
		if !c.variable.same(c.old) {
			*c.variable = value{}
		}
	}
	s.changes = s.changes[:start]
}

// bind gives a value to a name, or its parts to the names of a pattern such as `a, b` or `{rmSync}`.
// The function set is assign or declare.
func (s *scanner) bind(target cursor, v value, set func(string, value)) {
	s.steps += len(target)
	target.accept("const", "let", "var")
	switch first := target.peek(); {
	case find(target, ",") < len(target):
		s.bindItems(target, v, set)
	case first.is("(", "["):
		s.bindItems(first.children, v, set)
	case first.is("{"):
		for _, field := range commaParts(first.children) {
			name, alias := cut(field, ":", "as")
			if len(alias) == 0 {
				alias = name
			}
			s.bind(alias, s.member(v, dotted(name)), set)
		}
	case first.is("*", "**", "..."): // A name that takes all the remaining items is unknown.
		set(target.at(1).text, value{})
	case first.kind == nameToken && !target.at(1).is(".", "["): // An assignment to a.b or a[0] does not rebind a.
		set(first.text, v)
	}
}

func (s *scanner) bindItems(targets []token, v value, set func(string, value)) {
	for i, target := range commaParts(targets) {
		s.bind(target, v.item(i), set)
	}
}
