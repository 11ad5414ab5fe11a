package inline

import "strings"

// pythonLibrary includes hermes_tools, the module through which code that Hermes runs calls that host's tools.
// A bare chdir is listed because `from os import *` is not followed, and a missed move would misplace later writes.
var pythonLibrary = library{
	{"open io.open codecs.open gzip.open tarfile.open zipfile.ZipFile", openFile},
	{"os.truncate hermes_tools.write_file", replaces},
	{"hermes_tools.patch", edits},
	{"fileinput.input fileinput.FileInput", editInPlace},
	{"os.mkdir os.makedirs", makesDir},
	{"os.remove os.unlink os.rmdir", removes},
	{"shutil.rmtree", removesTree},
	{"os.rename os.replace shutil.move", moves},
	{"shutil.copy shutil.copy2 shutil.copyfile", copies},
	{"shutil.copytree", copiesTree},
	{"os.chmod", changeMode},
	{"os.chdir contextlib.chdir chdir", changeDir},
	{"os.system os.popen subprocess.getoutput hermes_tools.terminal", runShell},
	{"subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen", subprocess},
	{"os.kill", killPID},
	{"sqlite3.connect duckdb.connect", opensDatabaseFile},
	{"psycopg2.connect psycopg.connect asyncpg.connect pymysql.connect MySQLdb.connect mysql.connector.connect " +
		"sqlalchemy.create_engine", connectsToServer},
	{"django.db.connection.cursor", projectDatabase},

	// These functions only work out a value.
	{"pathlib.Path", joinAsPath},
	{"pathlib.Path.home", homePath},
	{"pathlib.Path.cwd", workingPath},
	{"os.getcwd", workingDir},
	{"os.path.join", joinAsText},
	{"os.path.abspath os.path.realpath", resolve},
	{"os.path.dirname", dirname},
	{"os.path.expanduser", expandUser},
	{"os.getenv os.environ.get", getenv},
	{"os.getppid", parentPID},
	{"glob.glob glob.iglob", glob},
	{"os.listdir", listNames},
	{"os.walk", walk},
	{"tempfile.gettempdir", tempDir},
	{"tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory", tempName},
	{"str", toText},
	{"int list sorted sqlalchemy.text", identity},
	{"__import__", importModule},
}

// editInPlace is fileinput.input, which rewrites its files only if inplace is set.
func editInPlace(s *scanner, a arguments) value {
	if inPlace := a.at(1, "inplace"); inPlace.isTrue() || inPlace.text == "1" {
		s.touch(Replace, a.path())
	}
	return value{}
}

// subprocess is subprocess.run and its like. Without shell=True, a string is only the name of a program.
func subprocess(s *scanner, a arguments) value {
	command := a.at(0, "args")
	if !a.option("shell").isTrue() {
		return s.runArgv(s.texts(command), a)
	}
	if command.isList() {
		command = command.item(0) // The other items are the shell's own arguments.
	}
	return s.runShellText(command.String(), a)
}

// pythonImport reads an import statement, and declares each name as the symbol that it stands for.
func (s *scanner) pythonImport(c *cursor) {
	isFrom := c.next().is("from")
	names := c.until(";")
	var module []token
	if isFrom {
		module, names = cut(names, "import")
	}
	if len(names) == 1 && names[0].is("(") {
		names = names[0].children
	}
	from := symbolOf(dotted(module))
	for _, item := range commaParts(names) {
		original, alias := cut(item, "as")
		name, local := dotted(original), dotted(alias)
		if local == "" { // `import os.path` declares os.
			name, _, _ = strings.Cut(name, ".")
			local = name
		}
		if isFrom {
			s.declare(local, s.member(from, name))
		} else {
			s.declare(local, symbolOf(name))
		}
	}
}
