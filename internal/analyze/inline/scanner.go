package inline

import (
	"cmp"

	"loopguard/internal/call"
)

// A scanner walks the code in the order in which it would run.
type scanner struct {
	lang Language
	ctx  Context
	ops  []Op
	err  error

	// The handlers lead back to the libraries, so to name these in a method would be an initialisation cycle.
	functions, pathMethods, textMethods, listMethods library

	dir      string
	scope    *scope
	changes  []change             // the assignments of the branches that are being read
	methods  map[string]*function // of every class, since a receiver's class is not known
	included []string             // modules whose names need no prefix
	setenv   map[string]value
	lastEnv  string // the environment variable named last, for an assignment to it
	results  []value
	inClass  bool

	depth, steps, bytes, emitted int
}

type scope struct {
	names  map[string]*value
	parent *scope
}

type change struct {
	variable *value
	old      value
}

func newScanner(lang Language, ctx Context) *scanner {
	return &scanner{
		lang: lang, ctx: ctx, dir: cmp.Or(ctx.Dir, "."), scope: &scope{},
		methods: map[string]*function{}, setenv: map[string]value{},
		functions: [...]library{
			Python: pythonLibrary, Node: nodeLibrary, Perl: perlLibrary, Ruby: rubyLibrary, Awk: awkLibrary,
		}[lang],
		pathMethods: pathMethods, textMethods: textMethods, listMethods: listMethods,
	}
}

func (s *scanner) emit(op Op) {
	size := len(op.Path) + len(op.Text)
	for _, arg := range op.Argv {
		size += len(arg)
	}
	s.emitted += size
	if len(s.ops) == maxOps || s.emitted > maxBytes {
		s.err = errTooMany
	}
	if s.err == nil {
		s.ops = append(s.ops, op)
	}
}

// enter guards recursion that brackets do not show, such as chains of calls or
// of prefix operators. When it reports true, leave must follow.
func (s *scanner) enter() bool {
	const entriesPerLevel = 4
	if s.depth > maxDepth*entriesPerLevel {
		s.err = errTooDeep
	} else if s.steps > lastStep {
		s.err = errTooMany
	}
	if s.err != nil {
		return false
	}
	s.depth++
	s.steps++
	return true
}

func (s *scanner) leave() { s.depth-- }

func (s *scanner) tired() bool { return s.steps > maxSteps || s.err != nil }

func (s *scanner) variable(name string) *value {
	for in := s.scope; in != nil; in = in.parent {
		if v := in.names[name]; v != nil {
			return v
		}
	}
	return nil
}

func (s *scanner) lookup(name string) value {
	if v := s.variable(name); v != nil {
		return *v
	}
	return s.global(name)
}

func (s *scanner) declare(name string, v value) {
	if s.scope.names == nil {
		s.scope.names = map[string]*value{}
	}
	v.key = ""
	s.scope.names[name] = &v
}

func (s *scanner) assign(name string, v value) {
	variable := s.variable(name)
	if variable == nil || s.lang == Python && s.scope.names[name] == nil {
		s.declare(name, v)
		return
	}
	s.changes = append(s.changes, change{variable, *variable})
	v.key = ""
	*variable = v
}

func (s *scanner) inScope(parent *scope, read func()) {
	outer := s.scope
	s.scope = &scope{parent: parent}
	read()
	s.scope = outer
}

// branch reads code that may not run, so that what it changes is unknown afterwards.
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

func (s *scanner) getenv(name string) value {
	s.lastEnv = name
	if v, ok := s.setenv[name]; ok {
		return v
	}
	if s.ctx.Getenv == nil || !call.Known(name) {
		return value{}
	}
	return textOf(s.ctx.Getenv(name))
}

func (s *scanner) script() string { return cmp.Or(s.ctx.Script, call.Unknown) }

// argv is the program's arguments, after the words that its language puts first.
func (s *scanner) argv(first ...string) value {
	if !s.spend(len(s.ctx.Args) * itemSize) {
		return value{}
	}
	return listOf(append(first, s.ctx.Args...)...)
}

// global is the value of a name that the code does not define.
func (s *scanner) global(name string) value {
	switch name {
	case "True", "true", "False", "false":
		return boolOf(name[1] == 'r')
	case "__file__", "__FILE__", "$PROGRAM_NAME":
		return textOf(s.script())
	case "__filename", "import.meta.filename", "import.meta.path", "import.meta.url":
		return textOf(s.absolute(s.script()))
	case "__dirname", "__dir__", "import.meta.dirname", "import.meta.dir", "$FindBin::Bin":
		return textOf(parent(s.absolute(s.script())))
	case "sys.argv":
		return s.argv(s.script())
	case "process.argv", "Bun.argv":
		if s.ctx.Script == "" {
			return s.argv("node")
		}
		return s.argv("node", s.ctx.Script)
	case "@ARGV", "ARGV", "Deno.args":
		if s.lang != Awk {
			return s.argv()
		}
	case "process.ppid", "Deno.ppid":
		return parentPID(s, nil)
	case "os.sep", "os.path.sep", "path.sep":
		return textOf("/")
	case "os.curdir":
		return textOf(".")
	case "sys.executable":
		return textOf("python3")
	case "process.execPath":
		return textOf("node")
	}
	return symbolOf(name)
}

func isEnvironment(v value) bool {
	switch v.text {
	case "os.environ", "process.env", "Bun.env", "ENV", "%ENV", "ENVIRON":
		return v.kind == symbolValue
	}
	return false
}
