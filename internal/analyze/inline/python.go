package inline

import "strings"

var pythonLibrary = library{
	{"open io.open codecs.open builtins.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile " +
		"aiofiles.open", openFile},
	{"os.truncate hermes_tools.write_file", replaces},
	{"hermes_tools.patch", edits},
	{"fileinput.input fileinput.FileInput", editInPlace},
	{"urllib.request.urlretrieve", func(s *scanner, a arguments) value { return replaces(s, a.from(1)) }},
	{"os.mkdir os.makedirs", makesDir},
	{"os.remove os.unlink os.rmdir os.removedirs", removes},
	{"shutil.rmtree", removesTree},
	{"os.rename os.renames os.replace shutil.move", moves},
	{"shutil.copy shutil.copy2 shutil.copyfile", copies},
	{"shutil.copytree", copiesTree},
	{"os.symlink", symlinks},
	{"os.link", links},
	{"os.chmod", changeMode},
	{"os.chdir contextlib.chdir", changeDir},
	{"os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell " +
		"hermes_tools.terminal", runShell},
	{"subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen", subprocess},
	{"asyncio.create_subprocess_exec", runArgv},
	{"os.execv os.execvp os.execl os.execlp", func(s *scanner, a arguments) value { return runArgv(s, a.from(1)) }},
	{"os.kill", killPID},
	{"os.killpg", func(s *scanner, a arguments) value { return s.kill(a.at(1), "-", a.at(0)) }},
	{"sqlite3.connect aiosqlite.connect duckdb.connect", opensDatabase},
	{"psycopg2.connect psycopg.connect asyncpg.connect pymysql.connect MySQLdb.connect mysql.connector.connect " +
		"sqlalchemy.create_engine", connects},
	{"django.db.connection.cursor", projectDatabase},

	// These only work out a value.
	{"pathlib.Path pathlib.PosixPath", joinAsPath},
	{"pathlib.Path.home", func(s *scanner, a arguments) value { return s.asPath(a, homeDir) }},
	{"pathlib.Path.cwd", func(s *scanner, a arguments) value { return s.asPath(a, workingDir) }},
	{"os.getcwd", workingDir},
	{"os.path.join", joinFromRoot},
	{"os.path.abspath os.path.realpath", resolve},
	{"os.path.dirname", dirname},
	{"os.path.basename", basename},
	{"os.path.expanduser", expandUser},
	{"os.getenv os.environ.get", getenv},
	{"os.getppid", parentPID},
	{"glob.glob glob.iglob", glob},
	{"os.listdir", listNames},
	{"os.walk", walk},
	{"tempfile.gettempdir", tempDir},
	{"tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory", tempName},
	{"tempfile.NamedTemporaryFile", tempFile},
	{"shlex.split", shellWords},
	{"shlex.quote", shellQuote},
	{"str os.fspath", toText},
	{"int list tuple sorted set os.path.normpath sqlalchemy.text", identity},
	{"__import__ importlib.import_module", func(_ *scanner, a arguments) value { return symbolOf(a.at(0).String()) }},
}

func editInPlace(s *scanner, a arguments) value {
	if inPlace := a.at(1, "inplace"); inPlace.isTrue() || inPlace.text == "1" {
		s.touch(Replace, a.path())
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
