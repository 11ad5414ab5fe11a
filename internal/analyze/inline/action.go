package inline

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// A handler does for the scanner what a library function would do, and gives its result.
type handler func(*scanner, arguments) value

func nothing(*scanner, arguments) value      { return value{} }
func identity(_ *scanner, a arguments) value { return a.at(0) }
func toText(_ *scanner, a arguments) value   { return textOf(a.at(0).String()) }
func parentPID(s *scanner, _ arguments) value {
	return value{kind: numberValue, text: s.getenv("PPID").String()}
}

func getenv(s *scanner, a arguments) value {
	v := s.getenv(a.at(0).String())
	if v.same(textOf("")) && len(a) > 1 {
		return a.at(1, "default")
	}
	return v
}

func (a arguments) path() value { return a.at(0, "file", "path", "name", "filename", "files") }

func (s *scanner) touch(kind Kind, paths ...value) value {
	for _, v := range paths {
		if v.kind == numberValue {
			continue // a file descriptor, or a mode
		}
		for _, name := range s.texts(v) {
			if name != "" {
				s.emit(Op{Kind: kind, Path: name})
			}
		}
	}
	return value{}
}

// onPath acts on the first argument, which may be a list.
func (s *scanner) onPath(kind Kind, a arguments) value {
	if len(a) == 0 {
		return value{}
	}
	return s.touch(kind, a.path())
}

func replaces(s *scanner, a arguments) value     { return s.onPath(Replace, a) }
func appends(s *scanner, a arguments) value      { return s.onPath(Append, a) }
func edits(s *scanner, a arguments) value        { return s.onPath(Edit, a) }
func makesDir(s *scanner, a arguments) value     { return s.onPath(MakeDir, a) }
func removes(s *scanner, a arguments) value      { return s.onPath(Remove, a) }
func removesTree(s *scanner, a arguments) value  { return s.onPath(RemoveTree, a) }
func makesDirs(s *scanner, a arguments) value    { return s.touch(MakeDir, a...) }
func removesEach(s *scanner, a arguments) value  { return s.touch(Remove, a...) }
func removesTrees(s *scanner, a arguments) value { return s.touch(RemoveTree, a...) }

func (s *scanner) exec(argv ...[]string) value {
	s.emit(Op{Kind: Exec, Argv: slices.Concat(argv...)})
	return value{}
}

// onPair runs a command on a source and a destination.
func (s *scanner) onPair(a arguments, command ...string) value {
	if len(a) < 2 {
		return value{}
	}
	return s.exec(command, []string{"--"}, s.texts(a.at(0, "src"), a.at(1, "dst", "target")))
}

func moves(s *scanner, a arguments) value      { return s.onPair(a, "mv") }
func copies(s *scanner, a arguments) value     { return s.onPair(a, "cp") }
func copiesTree(s *scanner, a arguments) value { return s.onPair(a, "cp", "-r", "-T") }
func symlinks(s *scanner, a arguments) value   { return s.onPair(a, "ln", "-s") }
func links(s *scanner, a arguments) value      { return s.onPair(a, "ln") }

func changeMode(s *scanner, a arguments) value {
	return changeModeOf(s, arguments{a.at(1, "mode"), a.path()})
}

// changeModeOf takes the mode first.
func changeModeOf(s *scanner, a arguments) value {
	return s.exec([]string{"chmod", "--", strings.TrimPrefix(a.at(0).String(), "0o")}, s.texts(a.from(1)...))
}

func openFile(s *scanner, a arguments) value {
	mode, _, _ := strings.Cut(a.at(1, "mode", "flags").String(), ":")
	switch {
	case len(mode) > 4:
	case strings.Contains(mode, "x"):
		s.touch(Create, a.path())
	case strings.Contains(mode, "w"):
		s.touch(Replace, a.path())
	case strings.Contains(mode, "a"):
		s.touch(Append, a.path())
	case strings.Contains(mode, "+"): // the usual use is to read it all, and write it anew
		s.touch(Replace, a.path())
	}
	return value{}
}

func changeDir(s *scanner, a arguments) value {
	dir := a.path().String()
	s.emit(Op{Kind: Chdir, Path: dir})
	s.dir = s.absolute(dir)
	return value{}
}

// dirOf is the folder in which a call starts its command.
func dirOf(a arguments) string {
	if dir := a.option("cwd", "chdir", "workdir"); dir.kind != unknownValue {
		return dir.String()
	}
	named := func(v value) bool { return v.key == "cwd" || v.key == "chdir" || v.key == "workdir" }
	for _, v := range a {
		if named(v) || v.kind == recordValue && slices.ContainsFunc(v.items[:min(len(v.items), itemSize)], named) {
			return call.Unknown
		}
	}
	return ""
}

func runShell(s *scanner, a arguments) value {
	if text := a.at(0, "command", "cmd", "args").String(); text != call.Unknown {
		s.emit(Op{Kind: Shell, Text: text, Dir: dirOf(a)})
	}
	return value{}
}

func (s *scanner) runWords(argv []string, a arguments) value {
	if len(argv) > 0 && argv[0] != call.Unknown {
		s.emit(Op{Kind: Exec, Argv: argv, Dir: dirOf(a)})
	}
	return value{}
}

func runArgv(s *scanner, a arguments) value { return s.runWords(s.texts(a...), a) }

// runEither is system in Perl and Ruby: one text goes to a shell, and several do not.
func runEither(s *scanner, a arguments) value {
	argv := s.texts(a...)
	if len(argv) == 1 && argv[0] != call.Unknown {
		s.emit(Op{Kind: Shell, Text: argv[0], Dir: dirOf(a)})
		return value{}
	}
	return s.runWords(argv, a)
}

func (s *scanner) kill(signal value, prefix string, pids ...value) value {
	name := signal.String()
	if signal.kind == symbolValue && strings.Contains(signal.text, "SIG") {
		name = signal.text[strings.LastIndex(signal.text, "SIG"):]
	}
	if bare, group := strings.CutPrefix(name, "-"); group {
		name, prefix = bare, "-"
	}
	argv := []string{"kill", "-s", strings.TrimPrefix(name, "SIG"), "--"}
	for _, pid := range s.texts(pids...) {
		argv = append(argv, s.join("", prefix, pid))
	}
	return s.exec(argv)
}

func killPID(s *scanner, a arguments) value {
	if len(a) == 1 {
		return s.kill(textOf("TERM"), "", a[0])
	}
	return s.kill(a.at(1), "", a.at(0))
}

func killWith(s *scanner, a arguments) value { return s.kill(a.at(0), "", a.from(1)...) }

func shellQuote(s *scanner, a arguments) value {
	return textOf(s.join("", "'", strings.ReplaceAll(s.text(a), "'", `'\''`), "'"))
}

// shellWords splits as a shell does, with quotes but no expansion.
func shellWords(s *scanner, a arguments) value {
	l := lexer{lang: Ruby, src: a.at(0).String()}
	if !s.spend(len(l.src) * itemSize) {
		return value{}
	}
	var words []string
	var word []byte
	for started := false; l.pos <= len(l.src); {
		switch next := l.take(1); next {
		case "", " ", "\t", "\n":
			if started {
				words, word, started = append(words, string(word)), nil, false
			}
			if next == "" {
				l.pos++
			}
		case `"`, "'":
			word, started = append(word, l.text(stringToken, quoting{close: next, raw: true}).text...), true
		case `\`:
			word, started = append(word, l.take(1)...), true
		default:
			word, started = append(word, next...), true
		}
	}
	return listOf(words...)
}
