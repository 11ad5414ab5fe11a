package shell

import (
	"path"
	"slices"
	"strings"

	"loopguard/internal/call"
)

// row says what a program does when it is called in a certain way. Every row
// that fits a call applies. Lists are words with spaces between them.
type row struct {
	name  string // the programs
	verbs string // the leading operands, such as "mod tidy|vendor"; "*" is any one

	values  string // options that take a value; with "?" after it, only an attached one
	oneDash bool   // options are words after one dash, not clusters of letters
	stop    bool   // options end at the first operand
	raw     bool   // the arguments are no options at all
	// anywhere lets a program outside a bin folder fit too. Otherwise ./install is a project's script, not the tool.
	anywhere bool

	when   string // the row fits only with one of these options
	unless string // and with none of these

	dir    string     // options whose value is the folder to work in
	out    string     // options whose value is a file that is written
	danger call.Key   // what it destroys
	do     func(*cmd) // whatever else it does
}

// exec follows one program with its arguments.
func (a *Analyser) exec(sc *scope, argv []string, stdin string) result {
	if len(argv) == 0 || !a.spend(16*len(argv)) {
		return unknownResult
	}
	if service, ok := strings.CutPrefix(argv[0], "/etc/init.d/"); ok {
		argv = append([]string{"service", service}, argv[1:]...)
	}
	name, installed := programName(argv[0])
	defer a.noteCommand(sc, argv)()
	if a.originOf(argv[0]).download {
		a.destroy(sc, call.DownloadRun, "")
	}
	r, listed := unknownResult, false
	for _, row := range a.rowsFor(name) {
		if !installed && !row.anywhere {
			continue
		}
		listed = true
		c := cmd{a: a, sc: sc, row: row, name: name, args: argv[1:], dir: sc.dir, stdin: stdin, result: r}
		if c.fits() {
			c.apply()
			r = c.result
		}
	}
	if !listed && strings.Contains(argv[0], "/") {
		return a.runFile(sc, argv, stdin)
	}
	return r
}

// noteCommand makes argv the command that effects are put down to, until the function that it returns is called.
func (a *Analyser) noteCommand(sc *scope, argv []string) (done func()) {
	outer := sc.command
	words := []string{path.Base(argv[0])}
	if subcommand, ok := strings.CutPrefix(argv[0], "git-"); ok { // so that "git push" is found behind git's own options
		words = []string{"git", subcommand}
	}
	sc.command = &call.Command{Words: append(words, argv[1:]...), By: outer}
	if !sc.inProject {
		a.Effects.Commands = append(a.Effects.Commands, sc.command)
	}
	return func() { sc.command = outer }
}

// programName is the name under which a program is listed, and whether it is run as installed tools are.
func programName(word string) (name string, installed bool) {
	dir, name := path.Split(word)
	name = strings.TrimSuffix(strings.ToLower(name), ".exe")
	if bare := strings.TrimRight(name, "0123456789."); inList("python pypy pip perl ruby php", bare) {
		name = bare
	}
	if strings.HasPrefix(name, "mkfs.") {
		name = "mkfs"
	}
	folder := path.Base(dir)
	return name, dir == "" || inList("bin sbin .bin shims Scripts", folder) || folder == unknown
}

func (a *Analyser) rowsFor(name string) []*row {
	rows, ok := a.rows[name]
	if ok || !a.spend(1<<10) {
		return rows
	}
	for _, table := range a.tables {
		for i := range table {
			if inList(table[i].name, name) {
				rows = append(rows, &table[i])
			}
		}
	}
	if a.rows == nil {
		a.rows = map[string][]*row{}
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
	if first, _, _ := strings.Cut(c.row.verbs, " "); first != "" && !slices.ContainsFunc(c.args, func(arg string) bool { return isVerb(first, arg) }) {
		return false
	}
	c.parse()
	if c.name == "cargo" && strings.HasPrefix(first(c.operands), "+") { // a toolchain
		c.operands = c.operands[1:]
	}
	for verb := range strings.FieldsSeq(c.row.verbs) {
		if len(c.operands) == 0 || !isVerb(verb, c.operands[0]) {
			return false
		}
		c.verb, c.operands = strings.ToLower(c.operands[0]), c.operands[1:]
	}
	return !c.asksForHelp() && !c.has(c.row.unless) && (c.row.when == "" || c.has(c.row.when))
}

// asksForHelp takes -h for help only in tools with subcommands: to chown or shutdown it means something else.
func (c *cmd) asksForHelp() bool {
	return c.has("--help -help") || c.row.verbs != "" && c.has("-h") && !c.row.takesValue("-h") ||
		len(c.args) == 1 && inList("--version -version", c.args[0])
}

func isVerb(choices, word string) bool {
	return choices == "*" || inList(choices, strings.ToLower(word))
}

func (c *cmd) apply() {
	for _, dir := range c.all(c.row.dir) {
		c.dir = chdir(c.dir, dir)
	}
	for _, file := range c.all(c.row.out) {
		c.write(call.Write{Path: file})
	}
	if c.row.danger != "" {
		c.destroy(c.row.danger, "")
	}
	if c.row.do != nil {
		c.row.do(c)
	}
}
