package inline

import "strings"

var perlLibrary = library{
	{"open", perlOpen},
	{"write_file", replaces},
	{"append_file", appends},
	{"mkdir", makesDir},
	{"make_path mkpath", makesDirs},
	{"unlink rmdir", removesEach},
	{"remove_tree rmtree", removesTrees},
	{"rename move mv", moves},
	{"copy cp", copies},
	{"symlink", symlinks},
	{"link", links},
	{"chmod", changeModeOf},
	{"chdir", changeDir},
	{"system exec", runEither},
	{"kill", killWith},
	{"getppid", parentPID},
	{"cwd getcwd", workingDir},
	{"tempdir", tempName},
	{"File::Spec.catfile File::Spec.catdir", joinPlainly},
	{"glob", glob},
	{"sprintf", printf},
	{"shift", shift},
	{"join", joinWith},
}

// perlModules need no `use`, since a one-liner loads its modules with -M.
var perlModules = []string{"CORE::", "File::Copy::", "File::Path::", "File::Slurp::", "File::Temp::", "Cwd::"}

func perlOpen(s *scanner, a arguments) value {
	mode := strings.TrimSpace(s.text(a.from(1)))
	target := a.at(2)
	switch {
	case len(a) > 2 && (strings.HasPrefix(mode, "|-") || strings.HasPrefix(mode, "-|")):
		return runEither(s, a.from(2))
	case len(a) == 2 && (strings.HasPrefix(mode, "|") || strings.HasSuffix(mode, "|")):
		return runShell(s, arguments{textOf(strings.Trim(mode, "| "))})
	case len(a) == 2:
		target = textOf(strings.TrimLeft(mode, "+<> "))
	}
	duplicates := strings.HasPrefix(strings.TrimLeft(mode, "+<>"), "&")
	switch {
	case duplicates || target.text == "-":
	case strings.HasPrefix(mode, "+<"):
		s.touch(Edit, target)
	case strings.HasPrefix(strings.TrimPrefix(mode, "+"), ">>"):
		s.touch(Append, target)
	case strings.HasPrefix(mode, ">") || strings.HasPrefix(mode, "+"):
		s.touch(Replace, target)
	}
	return value{}
}

func shift(s *scanner, a arguments) value {
	if len(a) > 0 {
		return value{}
	}
	name := "@ARGV"
	if s.variable("@_") != nil {
		name = "@_"
	}
	list := s.lookup(name)
	s.assign(name, sliceList(s, arguments{list, textOf("1")}))
	return list.item(0)
}

func (s *scanner) perlName(t token, c *cursor) value {
	name, next := t.text, c.peek()
	switch {
	case name[0] == '$' && next.is("["):
		return s.lookup("@" + name[1:])
	case name[0] == '$' && next.is("{") && !next.spaced:
		return s.lookup("%" + name[1:])
	case !isLetter(name[0]), next.is("->"):
		return s.lookup(name)
	case t.isKeyword():
		return value{}
	case next.is("=>"), isConstant(name) && !next.is("(") && !strings.Contains(name, "::") && s.variable(name) == nil:
		return s.bareword(name, next)
	}
	return s.call(s.lookup(name), s.arguments(c))
}

// bareword is a key or a signal's name. Any other may be a constant or a handle.
func (s *scanner) bareword(name string, next token) value {
	if next.is("=>") {
		return textOf(name)
	}
	return s.global(name)
}

// perlModifier reads `statement for list`.
func (s *scanner) perlModifier(c *cursor) bool {
	n := find(c.ahead(), "for", "foreach", ";")
	if !c.at(n).is("for", "foreach") || n == 0 || c.at(n-1).is("{") {
		return false
	}
	body := c.take(n)
	c.next()
	s.each(s.evaluate(c.until(";")), func(item value) {
		s.inScope(s.scope, func() {
			s.declare("$_", item)
			if len(body) == 1 && body[0].kind == nameToken {
				s.call(s.lookup(body[0].text), arguments{item})
			} else {
				s.branch(func() { s.run(body) })
			}
		})
	})
	return true
}
