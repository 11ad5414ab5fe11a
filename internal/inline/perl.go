package inline

import "strings"

// perlCall needs no `use`, since a one-liner loads its modules with -M.
func perlCall(name string) handler {
	for _, module := range [...]string{"CORE::", "File::Copy::", "File::Path::", "File::Slurp::", "File::Temp::", "Cwd::"} {
		name = strings.TrimPrefix(name, module)
	}
	switch name {
	case "open":
		return perlOpen
	case "write_file", "append_file":
		return onPath(Write)
	case "mkdir":
		return onPath(MakeDir)
	case "make_path", "mkpath":
		return onEveryPath(MakeDir)
	case "unlink", "rmdir":
		return onEveryPath(Remove)
	case "remove_tree", "rmtree":
		return onEveryPath(RemoveTree)
	case "rename", "move", "mv":
		return onPair("mv")
	case "copy", "cp":
		return onPair("cp")
	case "symlink":
		return onPair("ln", "-s")
	case "link":
		return onPair("ln")
	case "chmod":
		return changeModeOf
	case "chdir":
		return changeDir
	case "system", "exec":
		return runEither
	case "kill":
		return killWith
	case "getppid":
		return parentPID
	case "cwd", "getcwd":
		return workingDir
	case "tempdir":
		return tempName
	case "File::Spec.catfile", "File::Spec.catdir":
		return joinPlainly
	case "glob":
		return glob
	case "sprintf":
		return printf
	case "shift":
		return shift
	case "join":
		return joinWith
	}
	return nil
}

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
	if (strings.HasPrefix(mode, ">") || strings.HasPrefix(mode, "+")) && !duplicates && target.text != "-" {
		s.touch(Write, target)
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
