package inline

import (
	"strings"

	"loopguard/internal/call"
)

// nodeLibrary has no names that end in Sync, because libraryFunction takes that ending off.
var nodeLibrary = library{
	{"fs.writeFile fs.createWriteStream fs.truncate Deno.writeFile Deno.writeTextFile Bun.write", replaces},
	{"fs.appendFile", appends},
	{"fs.open", openFile},
	{"fs.mkdir Deno.mkdir", makesDir},
	{"fs.unlink fs.rm fs.rmdir Deno.remove", removesFileOrTree},
	{"fs.rename Deno.rename", moves},
	{"fs.copyFile", copies},
	{"fs.cp", copiesTree},
	{"fs.chmod", changeMode},
	{"process.chdir Deno.chdir", changeDir},
	{"child_process.exec", runShell},
	{"child_process.spawn child_process.execFile", spawn},
	{"process.kill", killPID},
	{"better-sqlite3 sqlite3.Database sqlite.Database bun:sqlite.Database", opensDatabaseFile},
	{"pg.Client pg.Pool mysql.createConnection mysql2.createConnection mysql2/promise.createConnection",
		connectsToServer},
	{"@prisma/client.PrismaClient", projectDatabase},

	// These functions only work out a value.
	{"require import", importModule},
	{"Object.entries", entries},
	{"path.join", joinPlainly},
	{"path.resolve", resolve},
	{"path.dirname", dirname},
	{"process.cwd", workingDir},
	{"os.homedir", homeDir},
	{"os.tmpdir", tempDir},
	{"fs.mkdtemp", withRandomSuffix},
	{"fs.readdir", listNames},
	{"fs.glob glob.glob glob.sync", glob},
	{"String Number", identity},
}

func importModule(_ *scanner, a arguments) value { return moduleOf(a.at(0).String()) }

// moduleOf returns the symbol for a module, under the name that the library uses for it.
func moduleOf(name string) value {
	name = strings.TrimPrefix(name, "node:")
	if name == "fs/promises" || name == "fs-extra" {
		name = "fs"
	}
	return symbolOf(name)
}

// withRandomSuffix is fs.mkdtemp, which adds random characters to the prefix that it is given.
func withRandomSuffix(_ *scanner, a arguments) value { return textOf(a.at(0).String() + call.Unknown) }

func removesFileOrTree(s *scanner, a arguments) value {
	if a.option("recursive").isTrue() {
		return removesTree(s, a)
	}
	return removes(s, a)
}

// spawn runs a program with its arguments. With the option shell, Node joins them unquoted into one shell line.
func spawn(s *scanner, a arguments) value {
	argv := s.texts(a...)
	if shell := a.option("shell"); shell.isTrue() || shell.isText() {
		return s.runShellText(s.join(" ", argv...), a)
	}
	return s.runArgv(argv, a)
}

// nodeImport reads `import names from "module"`, and declares each name as the symbol that it stands for.
func (s *scanner) nodeImport(c *cursor) {
	c.next()
	n := find(c.ahead(), "from", ";")
	if c.peek().kind == textToken || !c.at(n).is("from") { // `import "module"` declares nothing.
		return
	}
	clauses := c.take(n)
	c.next()
	module := moduleOf(c.next().text)
	// A clause is a name, `* as name`, or names in braces, which bind takes from the module's members.
	for _, clause := range commaParts(clauses) {
		if _, alias := cut(clause, "as"); len(alias) > 0 {
			clause = alias
		}
		s.bind(clause, module, s.declare)
	}
}
