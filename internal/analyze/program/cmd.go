package program

import (
	"cmp"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// cmd is one call of a program, as one row sees it. A row's function reads the
// arguments from it, and reports effects and output through it.
type cmd struct {
	Process
	Result
	Given
	row      *row
	name     string
	args     []string
	verb     string   // the last of the row's verbs, as it was called
	operands []string // after the verbs
	dashes   int      // how many arguments there are from "--" on
	stdin    string
}

// chdir moves to the folder that each of the listed options names.
func (c *cmd) chdir(options string) {
	for _, dir := range c.all(options) {
		c.Dir = c.Chdir(dir)
	}
}

// writeLike records the same kind of write for each name, as the command was given it. A lone dash is stdout.
func (c *cmd) writeLike(kind call.Write, names ...string) {
	for _, name := range names {
		if name != "-" {
			c.WriteTo(name, kind)
		}
	}
}

func (c *cmd) write(op call.Op, names ...string) { c.writeLike(call.Write{Op: op}, names...) }

// change writes in the row's own way.
func (c *cmd) change(names ...string) { c.write(cmp.Or(c.row.op, call.Modify), names...) }

// print sets the output of a command that is sure to succeed.
func (c *cmd) print(items ...string) { c.Result = Result{printed(items...), Succeeds} }

// Input is the text of the named files, or stdin when there are none.
func (p Process) Input(files []string, stdin string) string {
	if len(files) == 0 {
		return stdin
	}
	var text strings.Builder
	for _, file := range files {
		switch {
		case file == "-" || file == "/dev/stdin":
			p.Join(&text, stdin)
		case p.Remote:
			p.Join(&text, UnknownLine)
		default:
			p.Join(&text, p.Content(p.Path(file)))
		}
	}
	return text.String()
}

func (c *cmd) input(files ...string) string { return c.Input(files, c.stdin) }

// run follows a program that the command runs.
func (c *cmd) run(argv ...string) {
	defer c.Leave()
	if c.Enter() {
		c.Result = c.Shell.Command(c.Process, argv, c.stdin)
	}
}

// shell follows text that the command hands to a new shell.
func (c *cmd) shell(text string) { c.Result = c.newShell(text, nil, c.stdin) }

// The functions below are what most rows do.

func writesOperands(c *cmd)       { c.change(c.operands...) }
func writesOperandsOrHere(c *cmd) { c.change(orHere(c.operands)...) }
func writesFirst(c *cmd)          { c.change(list.First(c.operands)) }
func writesFirstOrHere(c *cmd)    { c.change(orHere(c.operands)[0]) }
func writesAfterFirst(c *cmd)     { c.change(list.From(c.operands, 1)...) }
func writesLast(c *cmd)           { c.change(list.Last(c.operands)) }
func writesHere(c *cmd)           { c.change(".") }
func runsOperands(c *cmd)         { c.run(c.operands...) }
func runsAfterFirst(c *cmd)       { c.run(list.From(c.operands, 1)...) }

// runsText is for programs that join their operands and hand them to a shell.
func runsText(c *cmd) { c.shell(strings.Join(c.operands, " ")) }
