package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
	"loopguard/internal/sys/paths"
)

// row describes what a program does when it is called in a certain way. Every row that fits a call applies, so a
// program may have several. Each list in a row is a string of words with spaces between them.
type row struct {
	name  string // the programs that the row is for
	verbs string // the leading operands, such as "mod tidy|vendor"; "*" matches any operand

	// These fields say how the arguments are parsed.
	values  string // options that take a value; "-i?" takes one only if it is attached, as in -i.bak
	oneDash bool   // options are words after one dash, not clusters of letters
	stop    bool   // options end at the first operand
	raw     bool   // nothing is parsed, and every argument is an operand

	// These fields say which calls the row fits.
	anywhere bool   // it fits a program outside a bin folder too; otherwise ./install is a project's script
	when     string // it fits only with one of these options
	unless   string // it does not fit with any of these options
	except   string // it does not fit if the operand after the verbs is one of these

	// These fields say what a call that fits does.
	dir    string     // options whose value is the folder to work in
	out    string     // options whose value is a file that is written
	op     call.Op    // how files are written; by default those of out are replaced, and others modified
	danger call.Key   // the danger that the call is recorded as
	makes  kind       // the kind of resource that the call creates, named by its first operand
	takes  kind       // the kind of resource that its operands name; disposable ones are no danger
	do     func(*cmd) // records any other effects, and sets the output
}

// Exec follows one program with its arguments, by applying each of its rows that fits. A program that has no row,
// and is named by a path, is followed as a script.
func (p Process) Exec(argv []string, stdin string) Result {
	result := UnknownResult()
	if len(argv) == 0 || !p.Spend(16*len(argv)) {
		return result
	}
	// An init script does the same as the service command.
	if service, ok := strings.CutPrefix(argv[0], "/etc/init.d/"); ok {
		argv = append([]string{"service", service}, argv[1:]...)
	}
	if p.Paths.Windows {
		argv = append([]string{p.Paths.Slash(argv[0])}, argv[1:]...)
	}
	p.By = p.Note(argv)
	if p.originOf(argv[0]).download {
		p.Destroy(call.DownloadRun)
	}
	name, installed := programName(argv[0])
	hasRow := false
	for _, row := range p.rowsFor(name) {
		if !installed && !row.anywhere {
			continue
		}
		hasRow = true
		c := cmd{Process: p, Result: result, row: row, name: name, args: argv[1:], stdin: stdin}
		if c.fits() {
			c.apply()
			result = c.Result
		}
	}
	if installed && p.IsAgent(name) {
		p.checkPrompt(stdin)
		p.checkPrompt(argv[1:]...)
	} else if !hasRow && strings.Contains(argv[0], "/") {
		return p.runFile(argv, stdin)
	}
	return result
}

// gnuTools are the programs that Homebrew installs with a g before their names, such as grm and gsed.
const gnuTools = "rm cp mv ln dd rmdir mkdir touch tee install truncate shred unlink chmod chown chgrp sort split " +
	"sed tar find xargs env nice nohup timeout stdbuf time kill cat echo printf"

// programName returns the name under which the tables list a program: python for /usr/bin/python3.12. It also
// reports whether the word looks like an installed program, and not like one of the project's scripts.
func programName(word string) (name string, installed bool) {
	dir, name := path.Split(word)
	name, isExe := strings.CutSuffix(strings.ToLower(name), ".exe")
	name = strings.TrimSuffix(name, ".cmd") // as npm's programs are on Windows
	if bare := strings.TrimRight(name, "0123456789."); list.Has("python pypy pip perl ruby php", bare) {
		name = bare
	}
	if tool, isPrefixed := strings.CutPrefix(name, "g"); isPrefixed && list.Has(gnuTools, tool) {
		name = tool
	}
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	if dir == "" && strings.HasPrefix(name, "create-") {
		name = scaffolder
	}
	folder := path.Base(dir)
	// Windows gives each program a folder of its own.
	inOwnFolder := isExe && paths.Volume(dir) != ""
	return name, dir == "" || inOwnFolder || list.Has("bin sbin .bin shims Scripts", folder) || folder == unknown
}

// rowsFor returns the rows of a program. It scans the tables once for each name, since an index would have to be
// built on every run of the hook.
func (a *Analysis) rowsFor(name string) []*row {
	rows, ok := a.rows[name]
	if ok || !a.Spend(1<<10) {
		return rows
	}
	for _, table := range a.tables {
		for i := range table {
			if list.Has(table[i].name, name) {
				rows = append(rows, &table[i])
			}
		}
	}
	a.rows[name] = rows
	return rows
}

// fits parses the arguments as the row describes them, and reports whether the row applies.
func (c *cmd) fits() bool {
	if c.row.raw {
		c.operands = c.args
		return true
	}
	// Most of a program's rows are for other verbs, and need no parsing.
	firstVerb, _, _ := strings.Cut(c.row.verbs, " ")
	if firstVerb != "" && !slices.ContainsFunc(c.args, func(arg string) bool { return isVerb(firstVerb, arg) }) {
		return false
	}
	c.parse()
	// "cargo +nightly fmt" names a toolchain before the verb.
	if c.name == "cargo" && strings.HasPrefix(list.First(c.operands), "+") {
		c.operands = c.operands[1:]
	}
	for verb := range strings.FieldsSeq(c.row.verbs) {
		if len(c.operands) == 0 || !isVerb(verb, c.operands[0]) {
			return false
		}
		c.verb = strings.ToLower(c.operands[0])
		c.operands = c.operands[1:]
	}
	excluded := c.asksForHelp() || c.Has(c.row.unless) || list.Has(c.row.except, list.First(c.operands))
	return !excluded && (c.row.when == "" || c.Has(c.row.when))
}

// asksForHelp reports whether the call only prints its help or its version. It is wary of -h and -V, which mean
// something else to chown, shutdown or sort.
func (c *cmd) asksForHelp() bool {
	isAlone := len(c.operands) == 0 && len(c.args) == len(strings.Fields(c.row.verbs))+1
	if last := list.Last(c.args); isAlone && list.Has("-h -V -? --version -version", last) {
		return len(last) > 2 || !list.Has("shutdown halt poweroff reboot sort ls ps", c.name)
	}
	// -h is taken for help only after a verb or in a dangerous command, and only if it takes no value such as a
	// host.
	shortIsHelp := (c.row.verbs != "" || c.row.danger != "") && !c.row.takesValue("-h")
	return c.Has("--help -help") || shortIsHelp && c.Has("-h")
}

// isVerb reports whether word is one of the choices, in any case. The choice "*" matches every word.
func isVerb(choices, word string) bool {
	return choices == "*" || list.Has(choices, strings.ToLower(word))
}

// apply records the effects that the row's fields describe, and then calls its function.
func (c *cmd) apply() {
	c.chdir(c.row.dir)
	c.write(cmp.Or(c.row.op, call.Replace), c.All(c.row.out)...)
	if c.row.makes != "" {
		c.noteCreated(c.row.makes, list.First(c.operands))
	}
	if c.row.danger != "" && !c.areDisposable(c.row.takes, c.operands) {
		c.Destroy(c.row.danger)
	}
	if c.row.do != nil {
		c.row.do(c)
	}
}
