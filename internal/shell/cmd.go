package shell

import (
	"strings"

	"loopguard/internal/call"
)

// cmd is one call of a program, as one row sees it. A row's function reads the
// arguments from it, and reports effects and output through it.
type cmd struct {
	a        *Analyser
	sc       *scope
	row      *row
	name     string
	args     []string
	options  []option
	verb     string   // the last of the row's verbs, as it was called
	operands []string // after the verbs
	dashes   int      // how many arguments there are from "--" on
	dir      string
	stdin    string
	result
}

func (c *cmd) path(name string) string { return locate(c.dir, name) }

// write records a write to a path as the command was given it. A lone dash is stdout.
func (c *cmd) write(w call.Write) {
	if w.Path != "-" {
		w.Path = c.path(w.Path)
		c.a.write(c.sc, w)
	}
}

// writeAll records the same kind of write for each name.
func (c *cmd) writeAll(names []string, kind call.Write) {
	for _, kind.Path = range names {
		c.write(kind)
	}
}

// print sets the output of a command that is sure to succeed.
func (c *cmd) print(items ...string) { c.result = result{printed(items...), succeeds} }

// input is the text of the named files, or stdin when there are none.
func (c *cmd) input(files []string) string {
	if len(files) == 0 {
		return c.stdin
	}
	var text strings.Builder
	for _, file := range files {
		if file == "-" || file == "/dev/stdin" {
			c.a.join(&text, c.stdin)
		} else if c.sc.remote {
			c.a.join(&text, unknownLine)
		} else {
			c.a.join(&text, c.a.content(c.path(file)))
		}
	}
	return text.String()
}

// process is the scope of a process that the command starts.
func (c *cmd) process() *scope {
	sc := c.sc.child()
	sc.dir = c.dir
	return sc
}

// run follows a program that the command runs.
func (c *cmd) run(argv ...string) { c.runIn(c.process(), argv) }

func (c *cmd) runIn(sc *scope, argv []string) {
	defer c.a.leave()
	if c.a.enter() {
		c.result = c.a.exec(sc, argv, c.stdin)
	}
}

// shell follows text that the command hands to a new shell.
func (c *cmd) shell(text string) { c.result = c.a.newShell(c.process(), text, nil, c.stdin) }

// The functions below are what most rows do.

func writesOperands(c *cmd) { c.writeAll(c.operands, call.Write{}) }

func writesOperandsOrHere(c *cmd) { c.writeAll(orHere(c.operands), call.Write{}) }

func writesAfterFirst(c *cmd) { c.writeAll(from(c.operands, 1), call.Write{}) }

func writesFirstOrHere(c *cmd) { c.write(call.Write{Path: orHere(c.operands)[0]}) }

func writesLast(c *cmd) { c.write(call.Write{Path: last(c.operands)}) }

func writesHere(c *cmd) { c.write(call.Write{Path: "."}) }

func runsOperands(c *cmd) { c.run(c.operands...) }

func runsAfterFirst(c *cmd) { c.run(from(c.operands, 1)...) }

// runsText is for programs that join their operands and hand them to a shell.
func runsText(c *cmd) { c.shell(strings.Join(c.operands, " ")) }

func printsNothing(c *cmd) { c.out = "" }
