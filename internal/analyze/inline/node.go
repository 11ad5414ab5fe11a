package inline

import (
	"strings"

	"loopguard/internal/call"
)

var nodeLibrary = library{
	{"fs.writeFile fs.createWriteStream fs.truncate fs.outputFile fs.writeJson Deno.writeFile " +
		"Deno.writeTextFile Deno.create Deno.truncate Bun.write", replaces},
	{"fs.appendFile", appends},
	{"fs.open", openFile},
	{"fs.mkdir fs.ensureDir fs.mkdirp Deno.mkdir", makesDir},
	{"fs.unlink fs.rm fs.rmdir Deno.remove", removeAsAsked},
	{"fs.remove", removesTree},
	{"fs.rename fs.move Deno.rename", moves},
	{"fs.copyFile Deno.copyFile", copies},
	{"fs.cp fs.copy", copiesTree},
	{"fs.symlink Deno.symlink", symlinks},
	{"fs.link Deno.link", links},
	{"fs.chmod Deno.chmod", changeMode},
	{"process.chdir Deno.chdir", changeDir},
	{"child_process.exec Bun.$", runShell},
	{"child_process.spawn child_process.execFile Bun.spawn", spawn},
	{"Deno.Command", func(s *scanner, a arguments) value { return s.runWords(s.texts(a.at(0), a.option("args")), a) }},
	{"process.kill Deno.kill", killPID},
	{"better-sqlite3 sqlite3.Database sqlite.Database bun:sqlite.Database", opensDatabase},
	{"pg.Client pg.Pool postgres mysql.createConnection mysql2.createConnection mysql2/promise.createConnection",
		connects},
	{"@prisma/client.PrismaClient", projectDatabase},

	// These only work out a value.
	{"require import", func(_ *scanner, a arguments) value { return nodeModule(a.at(0).String()) }},
	{"module.createRequire", func(*scanner, arguments) value { return symbolOf("require") }},
	{"Object.entries", entries},
	{"path.join", joinPlainly},
	{"path.resolve", resolve},
	{"path.dirname", dirname},
	{"path.basename", basename},
	{"process.cwd Deno.cwd", workingDir},
	{"os.homedir", homeDir},
	{"os.tmpdir", tempDir},
	{"Deno.makeTempDir Deno.makeTempFile", tempName},
	{"fs.mkdtemp", func(s *scanner, a arguments) value { return s.add(a.at(0), textOf(call.Unknown)) }},
	{"Deno.env.get", getenv},
	{"fs.readdir", listNames},
	{"fs.glob glob.glob glob.sync", glob},
	{"String Number parseInt path.normalize util.promisify url.fileURLToPath Bun.file", identity},
}

func nodeModule(name string) value {
	name = strings.TrimPrefix(name, "node:")
	switch name {
	case "fs/promises", "fs-extra", "graceful-fs":
		name = "fs"
	case "bun":
		name = "Bun"
	}
	return symbolOf(name)
}

func removeAsAsked(s *scanner, a arguments) value {
	if a.option("recursive").isTrue() {
		return s.touch(RemoveTree, a.path())
	}
	return s.touch(Remove, a.path())
}

func spawn(s *scanner, a arguments) value {
	argv := s.texts(a...)
	if shell := a.option("shell"); shell.isTrue() || shell.isText() {
		return runShell(s, append(arguments{textOf(s.join(" ", argv...))}, a...))
	}
	return s.runWords(argv, a)
}

func (s *scanner) nodeImport(c *cursor) {
	n := find(c.ahead(), "from", ";")
	if c.peek().kind == textToken || !c.at(n).is("from") {
		return
	}
	clauses := c.take(n)
	c.next()
	module := nodeModule(c.next().text)
	for _, clause := range commaParts(clauses) {
		if _, alias := cut(clause, "as"); len(alias) > 0 {
			clause = alias
		}
		s.bind(clause, module, s.declare)
	}
}
