package inline

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// A handler stands for a library function: it emits the operations of a call, and returns the call's result.
type handler func(*scanner, arguments) value

func identity(_ *scanner, a arguments) value { return a.at(0) }
func toText(_ *scanner, a arguments) value   { return textOf(a.at(0).String()) }

// parentPID returns the pid of the process that started the code, which may be the agent's host.
func parentPID(s *scanner, _ arguments) value {
	return value{kind: numberValue, text: s.getenv("PPID").String()}
}

// getenv returns an environment variable or, if the variable is known to be empty, the call's default.
func getenv(s *scanner, a arguments) value {
	v := s.getenv(a.at(0).String())
	if v.same(textOf("")) && len(a) > 1 {
		return a.at(1, "default")
	}
	return v
}

// path returns the first argument, under any of the keywords that file functions use for it.
func (a arguments) path() value { return a.at(0, "file", "path", "name", "filename", "files") }

// touch emits one operation for each of the paths, any of which may be a list.
func (s *scanner) touch(kind Kind, paths ...value) value {
	for _, v := range paths {
		if v.kind == numberValue {
			continue // A number is a file descriptor, and no path.
		}
		for _, name := range s.texts(v) {
			if name != "" {
				s.emit(Op{Kind: kind, Path: name})
			}
		}
	}
	return value{}
}

// Each of these handlers acts on the path in its first argument, except removesEach, which acts on every argument.

func replaces(s *scanner, a arguments) value    { return s.touch(Replace, a.path()) }
func appends(s *scanner, a arguments) value     { return s.touch(Append, a.path()) }
func edits(s *scanner, a arguments) value       { return s.touch(Edit, a.path()) }
func makesDir(s *scanner, a arguments) value    { return s.touch(MakeDir, a.path()) }
func removes(s *scanner, a arguments) value     { return s.touch(Remove, a.path()) }
func removesTree(s *scanner, a arguments) value { return s.touch(RemoveTree, a.path()) }
func removesEach(s *scanner, a arguments) value { return s.touch(Remove, a...) }

// transfer emits the standard command that does the same with a source and a destination.
func (s *scanner) transfer(a arguments, command ...string) value {
	if len(a) < 2 {
		return value{}
	}
	paths := s.texts(a.at(0, "src"), a.at(1, "dst", "target"))
	return s.runArgv(slices.Concat(command, []string{"--"}, paths), nil)
}

func moves(s *scanner, a arguments) value      { return s.transfer(a, "mv") }
func copies(s *scanner, a arguments) value     { return s.transfer(a, "cp") }
func copiesTree(s *scanner, a arguments) value { return s.transfer(a, "cp", "-r", "-T") }

func changeMode(s *scanner, a arguments) value {
	mode := strings.TrimPrefix(a.at(1, "mode").String(), "0o")
	return s.runArgv([]string{"chmod", "--", mode, a.path().String()}, nil)
}

// openFile emits the write that the mode of an open call stands for.
func openFile(s *scanner, a arguments) value {
	mode, _, _ := strings.Cut(a.at(1, "mode", "flags").String(), ":") // An encoding may follow, as in "r:utf-8".
	switch {
	case len(mode) > 4: // So long a text is no mode.
	case strings.Contains(mode, "x"):
		s.touch(Create, a.path())
	case strings.Contains(mode, "w"):
		s.touch(Replace, a.path())
	case strings.Contains(mode, "a"):
		s.touch(Append, a.path())
	case strings.Contains(mode, "+"): // The usual use of "r+" is to read the whole file, and write it anew.
		s.touch(Replace, a.path())
	}
	return value{}
}

// changeDir reports the move to the caller, and keeps the scanner's own folder in step for os.getcwd and its like.
func changeDir(s *scanner, a arguments) value {
	dir := a.path().String()
	s.emit(Op{Kind: Chdir, Path: dir})
	s.dir = s.absolute(dir)
	return value{}
}

// startDir returns the folder in which a call starts its command, or "" for the working folder.
func startDir(a arguments) string {
	if dir, ok := a.lookup("cwd", "chdir", "workdir"); ok {
		return dir.String()
	}
	return ""
}

func runShell(s *scanner, a arguments) value {
	return s.runShellText(a.at(0, "command", "cmd", "args").String(), a)
}

// runShellText emits a shell command. The call's options may name the folder that it starts in.
func (s *scanner) runShellText(text string, options arguments) value {
	if text != call.Unknown {
		s.emit(Op{Kind: Shell, Text: text, Dir: startDir(options)})
	}
	return value{}
}

// runArgv is runShellText for a command that no shell reads.
func (s *scanner) runArgv(argv []string, options arguments) value {
	if len(argv) > 0 && argv[0] != call.Unknown {
		s.emit(Op{Kind: Exec, Argv: argv, Dir: startDir(options)})
	}
	return value{}
}

// kill emits the kill command that sends the same signal. The signal may be a number, a text, or signal.SIGTERM.
func (s *scanner) kill(signal value, pids ...string) value {
	name := signal.String()
	if i := strings.LastIndex(signal.text, "SIG"); signal.kind == symbolValue && i >= 0 {
		name = signal.text[i:]
	}
	return s.runArgv(append([]string{"kill", "-s", strings.TrimPrefix(name, "SIG"), "--"}, pids...), nil)
}

// killPID takes the pid first. Node sends SIGTERM when the call names no signal.
func killPID(s *scanner, a arguments) value {
	if len(a) == 1 {
		return s.kill(textOf("TERM"), a[0].String())
	}
	return s.kill(a.at(1), a.at(0).String())
}

// killSignalFirst is kill in Perl and Ruby, where the pids follow the signal.
func killSignalFirst(s *scanner, a arguments) value { return s.kill(a.at(0), s.texts(a.from(1)...)...) }
