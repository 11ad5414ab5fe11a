package inline

import (
	"strings"

	"loopguard/internal/call"
)

func nodeCall(name string) handler {
	name = strings.TrimSuffix(strings.Replace(name, "fs.promises.", "fs.", 1), "Sync")
	switch name {
	case "fs.writeFile", "fs.appendFile", "fs.createWriteStream", "fs.truncate", "fs.outputFile", "fs.writeJson",
		"Deno.writeFile", "Deno.writeTextFile", "Deno.create", "Deno.truncate", "Bun.write":
		return onPath(Write)
	case "fs.open":
		return openFile
	case "fs.mkdir", "fs.ensureDir", "fs.mkdirp", "Deno.mkdir":
		return onPath(MakeDir)
	case "fs.unlink", "fs.rm", "fs.rmdir", "Deno.remove":
		return removeAsAsked
	case "fs.remove":
		return onPath(RemoveTree)
	case "fs.rename", "fs.move", "Deno.rename":
		return onPair("mv")
	case "fs.copyFile", "Deno.copyFile":
		return onPair("cp")
	case "fs.cp", "fs.copy":
		return onPair("cp", "-r", "-T")
	case "fs.symlink", "Deno.symlink":
		return onPair("ln", "-s")
	case "fs.link", "Deno.link":
		return onPair("ln")
	case "fs.chmod", "Deno.chmod":
		return changeMode
	case "process.chdir", "Deno.chdir":
		return changeDir
	case "child_process.exec", "Bun.$":
		return runShell
	case "child_process.spawn", "child_process.execFile", "Bun.spawn":
		return spawn
	case "Deno.Command":
		return func(s *scanner, a arguments) value { return s.runWords(s.texts(a.at(0), a.option("args")), a) }
	case "process.kill", "Deno.kill":
		return killPID
	}
	return nodeValue(name)
}

// nodeValue lists the functions that only work out a value.
func nodeValue(name string) handler {
	switch name {
	case "require", "import":
		return func(_ *scanner, a arguments) value { return nodeModule(a.at(0).String()) }
	case "module.createRequire":
		return func(*scanner, arguments) value { return symbolOf("require") }
	case "Object.entries":
		return entries
	case "path.join":
		return joinPlainly
	case "path.resolve":
		return resolve
	case "path.dirname":
		return dirname
	case "path.basename":
		return basename
	case "process.cwd", "Deno.cwd":
		return workingDir
	case "os.homedir":
		return homeDir
	case "os.tmpdir":
		return tempDir
	case "Deno.makeTempDir", "Deno.makeTempFile":
		return tempName
	case "fs.mkdtemp":
		return func(s *scanner, a arguments) value { return s.add(a.at(0), textOf(call.Unknown)) }
	case "Deno.env.get":
		return getenv
	case "fs.readdir":
		return listNames
	case "fs.glob", "glob.glob", "glob.sync":
		return glob
	case "String", "Number", "parseInt", "path.normalize", "util.promisify", "url.fileURLToPath", "Bun.file":
		return identity
	}
	return nil
}

func nodeModule(name string) value {
	switch name = strings.TrimPrefix(name, "node:"); name {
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
