package inline

import "strings"

func pythonCall(name string) handler {
	switch name {
	case "open", "io.open", "codecs.open", "builtins.open", "gzip.open", "bz2.open", "lzma.open", "tarfile.open",
		"zipfile.ZipFile", "aiofiles.open":
		return openFile
	case "os.truncate", "hermes_tools.write_file", "hermes_tools.patch":
		return onPath(Write)
	case "fileinput.input", "fileinput.FileInput":
		return editInPlace
	case "urllib.request.urlretrieve":
		return func(s *scanner, a arguments) value { return onPath(Write)(s, a.from(1)) }
	case "os.mkdir", "os.makedirs":
		return onPath(MakeDir)
	case "os.remove", "os.unlink", "os.rmdir", "os.removedirs":
		return onPath(Remove)
	case "shutil.rmtree":
		return onPath(RemoveTree)
	case "os.rename", "os.renames", "os.replace", "shutil.move":
		return onPair("mv")
	case "shutil.copy", "shutil.copy2", "shutil.copyfile":
		return onPair("cp")
	case "shutil.copytree":
		return onPair("cp", "-r", "-T")
	case "os.symlink":
		return onPair("ln", "-s")
	case "os.link":
		return onPair("ln")
	case "os.chmod":
		return changeMode
	case "os.chdir":
		return changeDir
	case "os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput",
		"asyncio.create_subprocess_shell", "hermes_tools.terminal":
		return runShell
	case "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen":
		return subprocess
	case "asyncio.create_subprocess_exec":
		return runArgv
	case "os.execv", "os.execvp", "os.execl", "os.execlp":
		return func(s *scanner, a arguments) value { return runArgv(s, a.from(1)) }
	case "os.kill":
		return killPID
	case "os.killpg":
		return func(s *scanner, a arguments) value { return s.kill(a.at(1), "-", a.at(0)) }
	}
	return pythonValue(name)
}

// pythonValue lists the functions that only work out a value.
func pythonValue(name string) handler {
	switch name {
	case "pathlib.Path", "pathlib.PosixPath":
		return joinAsPath
	case "pathlib.Path.home":
		return asPath(homeDir)
	case "pathlib.Path.cwd":
		return asPath(workingDir)
	case "os.getcwd":
		return workingDir
	case "os.path.join":
		return joinFromRoot
	case "os.path.abspath", "os.path.realpath":
		return resolve
	case "os.path.dirname":
		return dirname
	case "os.path.basename":
		return basename
	case "os.path.expanduser":
		return expandUser
	case "os.getenv", "os.environ.get":
		return getenv
	case "os.getppid":
		return parentPID
	case "glob.glob", "glob.iglob":
		return glob
	case "os.listdir":
		return listNames
	case "os.walk":
		return walk
	case "tempfile.gettempdir":
		return tempDir
	case "tempfile.mkdtemp", "tempfile.mktemp", "tempfile.TemporaryDirectory":
		return tempName
	case "tempfile.NamedTemporaryFile":
		return tempFile
	case "shlex.split":
		return shellWords
	case "shlex.quote":
		return shellQuote
	case "str", "os.fspath":
		return toText
	case "int", "list", "tuple", "sorted", "set", "os.path.normpath":
		return identity
	case "__import__", "importlib.import_module":
		return func(_ *scanner, a arguments) value { return symbolOf(a.at(0).String()) }
	}
	return nil
}

func editInPlace(s *scanner, a arguments) value {
	if inPlace := a.at(1, "inplace"); inPlace.isTrue() || inPlace.text == "1" {
		s.touch(Write, a.path())
	}
	return value{}
}

func subprocess(s *scanner, a arguments) value {
	command := a.at(0, "args")
	if !a.option("shell").isTrue() {
		return s.runWords(s.texts(command), a)
	}
	if command.isList() {
		command = command.item(0) // the rest are the shell's own arguments
	}
	return runShell(s, append(arguments{command}, a...))
}

func (s *scanner) pythonImport(keyword token, names []token) {
	s.steps += len(names)
	var from value
	if keyword.is("from") {
		var module []token
		module, names = cut(names, "import")
		from = symbolOf(dotted(module))
	}
	if len(names) == 1 && names[0].is("(") {
		names = names[0].kids
	}
	for _, item := range commaParts(names) {
		original, alias := cut(item, "as")
		name, local := dotted(original), dotted(alias)
		if local == "" {
			name, _, _ = strings.Cut(name, ".")
			local = name
		}
		switch {
		case name == "*":
			s.include(from.text)
		case keyword.is("from"):
			s.declare(local, s.member(from, name))
		default:
			s.declare(local, symbolOf(name))
		}
	}
}
