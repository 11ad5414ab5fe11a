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

// row says what a program does when it is called in a certain way. Every row
// that fits a call applies. Lists are words with spaces between them.
type row struct {
	name  string // the programs
	verbs string // the leading operands, such as "mod tidy|vendor"; "*" is any one

	values  string // options that take a value; with "?" after it, only an attached one
	oneDash bool   // options are words after one dash, not clusters of letters
	stop    bool   // options end at the first operand
	raw     bool   // the arguments are no options at all
	// anywhere lets a program outside a bin folder fit too. Otherwise ./install is a project's script.
	anywhere bool

	when   string // the row fits only with one of these options
	unless string // and with none of these
	except string // and not when the operand after the verbs is one of these

	dir    string     // options whose value is the folder to work in
	out    string     // options whose value is a file that is written
	op     call.Op    // how it writes; by default it replaces the files of out, and edits any others
	danger call.Key   // what it destroys
	makes  kind       // what its first operand names, which is new
	takes  kind       // what its operands name; there is no danger if they are all disposable
	do     func(*cmd) // whatever else it does
}

// Exec follows one program with its arguments.
func (p Process) Exec(argv []string, stdin string) Result {
	result := UnknownResult()
	if len(argv) == 0 || !p.Spend(16*len(argv)) {
		return result
	}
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
	listed := false
	for _, row := range p.rowsFor(name) {
		if !installed && !row.anywhere {
			continue
		}
		listed = true
		c := cmd{Process: p, Result: result, row: row, name: name, args: argv[1:], stdin: stdin}
		if c.fits() {
			c.apply()
			result = c.Result
		}
	}
	if installed && p.IsAgent(name) {
		p.prompt(stdin)
		p.prompt(argv[1:]...)
	} else if !listed && strings.Contains(argv[0], "/") {
		return p.runFile(argv, stdin)
	}
	return result
}

// programName is the name under which a program is listed, and whether it is run as installed tools are.
func programName(word string) (name string, installed bool) {
	dir, name := path.Split(word)
	name, isExe := strings.CutSuffix(strings.ToLower(name), ".exe")
	name = strings.TrimSuffix(name, ".cmd") // as npm's programs are on Windows
	if bare := strings.TrimRight(name, "0123456789."); list.Has("python pypy pip perl ruby php", bare) {
		name = bare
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
	if c.name == "cargo" && strings.HasPrefix(list.First(c.operands), "+") { // a toolchain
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

// asksForHelp is wary of -h and -V, which to chown, shutdown or sort mean something else.
func (c *cmd) asksForHelp() bool {
	isAlone := len(c.operands) == 0 && len(c.args) == len(strings.Fields(c.row.verbs))+1
	if last := list.Last(c.args); isAlone && list.Has("-h -V -? --version -version", last) {
		return len(last) > 2 || !list.Has("shutdown halt poweroff reboot sort ls ps", c.name)
	}
	shortIsHelp := (c.row.verbs != "" || c.row.danger != "") && !c.row.takesValue("-h")
	return c.Has("--help -help") || shortIsHelp && c.Has("-h")
}

func isVerb(choices, word string) bool {
	return choices == "*" || list.Has(choices, strings.ToLower(word))
}

func (c *cmd) apply() {
	c.chdir(c.row.dir)
	c.write(cmp.Or(c.row.op, call.Replace), c.all(c.row.out)...)
	if c.row.makes != "" {
		c.made(c.row.makes, list.First(c.operands))
	}
	if c.row.danger != "" && !c.areDisposable(c.row.takes, c.operands) {
		c.Destroy(c.row.danger)
	}
	if c.row.do != nil {
		c.row.do(c)
	}
}
