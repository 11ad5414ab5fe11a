package inline

import (
	"cmp"
	"strings"

	"loopguard/internal/call"
)

// A scanner walks the code in the order in which it would run.
type scanner struct {
	lang      Language
	ctx       Context
	functions library // the known functions of the language
	ops       []Op
	err       error

	dir        string // the working folder
	scope      *scope
	changes    []change // the assignments of the branches that are being read
	envChanged bool     // the code has set an environment variable, so ctx.Getenv may be out of date

	depth, steps, bytes int // how much of each limit is used
}

func newScanner(lang Language, ctx Context) *scanner {
	libraries := [...]library{
		Python: pythonLibrary, Node: nodeLibrary, Perl: perlLibrary, Ruby: rubyLibrary, Awk: awkLibrary,
	}
	return &scanner{lang: lang, ctx: ctx, functions: libraries[lang], dir: cmp.Or(ctx.Dir, "."), scope: &scope{}}
}

// emit records an operation, unless the scan has passed a limit.
func (s *scanner) emit(op Op) {
	size := len(op.Path) + len(op.Text)
	for _, arg := range op.Argv {
		size += len(arg)
	}
	if len(s.ops) == maxOps {
		s.err = errTooMany
	}
	if s.spend(size) {
		s.ops = append(s.ops, op)
	}
}

// spend counts n bytes that are built or searched, and reports whether the scan may go on.
func (s *scanner) spend(n int) bool {
	s.bytes += n
	if s.bytes > maxBytes {
		s.err = errTooMany
	}
	return s.err == nil
}

// enter guards recursion that brackets do not show, such as chains of calls or
// of prefix operators. When it reports true, leave must follow.
func (s *scanner) enter() bool {
	const entriesPerLevel = 4
	if s.depth > maxDepth*entriesPerLevel {
		s.err = errTooDeep
	} else if s.steps > maxSteps {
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

// mayRepeat reports whether there are steps left for reading a loop's body or a function again.
func (s *scanner) mayRepeat() bool { return s.steps <= maxRepeatSteps && s.err == nil }

// getenv returns an environment variable as the shell that starts the code would pass it on.
func (s *scanner) getenv(name string) value {
	if s.ctx.Getenv == nil || s.envChanged || !call.Known(name) {
		return value{}
	}
	return textOf(s.ctx.Getenv(name))
}

// global returns the value of a name that the code does not define.
func (s *scanner) global(name string) value {
	script := cmp.Or(s.ctx.Script, call.Unknown)
	switch name {
	case "True", "true", "False", "false":
		return boolOf(strings.EqualFold(name, "true"))
	case "__file__":
		return textOf(script)
	case "sys.argv":
		s.spend(len(s.ctx.Args) * itemSize)
		return listOf(append([]string{script}, s.ctx.Args...)...)
	case "process.ppid", "Process.ppid":
		return parentPID(s, nil)
	case "sys.executable":
		return textOf("python3")
	}
	return symbolOf(name)
}

// isEnvironment reports whether v is the table of environment variables.
func isEnvironment(v value) bool {
	return v.kind == symbolValue && (v.text == "os.environ" || v.text == "process.env" || v.text == "ENV")
}
