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
	OptionList
	row        *row
	name       string
	args       []string
	verb       string   // the last of the row's verbs, as it was called
	operands   []string // after the verbs
	fromDashes int      // how many arguments there are from "--" on
	stdin      string
}

// chdir moves to the folder that each of the listed options names.
func (c *cmd) chdir(options string) {
	for _, dir := range c.All(options) {
		c.Dir = c.Chdir(dir)
	}
}

// writeAs records a copy of the write for each name. It skips a lone dash, which means stdout.
func (c *cmd) writeAs(kind call.Write, names ...string) {
	for _, name := range names {
		if name != "-" {
			c.WriteTo(name, kind)
		}
	}
}

func (c *cmd) write(op call.Op, names ...string) { c.writeAs(call.Write{Op: op}, names...) }

// writeByRow records a write to each name with the row's op, or with call.Modify if the row has none.
func (c *cmd) writeByRow(names ...string) { c.write(cmp.Or(c.row.op, call.Modify), names...) }

// setOutput says that the command succeeds, and prints each item on a line.
func (c *cmd) setOutput(items ...string) { c.Result = Result{asLines(items...), Succeeds} }

// Input returns the text of the named files, or stdin if there are none. A file on disk is not read yet: see
// Content.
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

// runInShell follows text that the command hands to a new shell.
func (c *cmd) runInShell(text string) { c.Result = c.newShell(text, nil, c.stdin) }

// The functions below are the do functions of most rows. "First" and "Last" refer to the operands after the verbs,
// and "Here" is the working folder, which stands in when the files that a program changes are not known.

func writesOperands(c *cmd)       { c.writeByRow(c.operands...) }
func writesOperandsOrHere(c *cmd) { c.writeByRow(orDot(c.operands)...) }
func writesFirst(c *cmd)          { c.writeByRow(list.First(c.operands)) }
func writesFirstOrHere(c *cmd)    { c.writeByRow(orDot(c.operands)[0]) }
func writesAfterFirst(c *cmd)     { c.writeByRow(list.From(c.operands, 1)...) }
func writesLast(c *cmd)           { c.writeByRow(list.Last(c.operands)) }
func writesHere(c *cmd)           { c.writeByRow(".") }
func runsOperands(c *cmd)         { c.run(c.operands...) }
func runsAfterFirst(c *cmd)       { c.run(list.From(c.operands, 1)...) }

// runsText joins the operands and follows them as shell text, as watch does.
func runsText(c *cmd) { c.runInShell(strings.Join(c.operands, " ")) }
