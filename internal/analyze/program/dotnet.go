package program

import (
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// method describes what a .NET method or property does when PowerShell uses it. Its function gets the method's
// arguments as operands, and the object as stdin.
type method struct {
	of   string // the type of a static method, without "System."; "" for a method of any object
	name string // in lower case
	op   call.Op
	do   func(*cmd)
}

var methods = []method{
	{of: "[io.file]", name: "writealltext writealllines writeallbytes create createtext",
		op: call.Replace, do: writeAll},
	{of: "[io.file]", name: "appendalltext appendalllines appendtext", op: call.Append, do: writeAll},
	{of: "[io.streamwriter]", name: "new", op: call.Modify, do: writeAll},
	{of: "[io.file]", name: "readalltext", do: func(c *cmd) { c.Out = c.input(c.fileOperands(1)...) }},
	{of: "[io.file] [io.directory]", name: "delete", do: func(c *cmd) { c.delete(c.fileOperands(1)...) }},
	{of: "[io.file] [io.directory]", name: "copy move", do: copyOrMove},
	{of: "[io.directory]", name: "createdirectory", do: func(c *cmd) { c.makeDirs(c.fileOperands(1)...) }},
	{of: "[io.path]", name: "gettemppath", do: func(c *cmd) { c.setOutput(c.WindowsVariable("TEMP") + "/") }},
	{of: "[io.path]", name: "gettempfilename", do: func(c *cmd) { c.setOutput(c.newTempFile()) }},
	{of: "[io.path]", name: "combine join", do: combinePaths},
	{of: "[scriptblock]", name: "create", do: func(c *cmd) { c.setOutput("{" + list.First(c.operands) + "}") }},
	{name: "downloadstring", do: printsDownload},
	{name: "downloadfile", do: func(c *cmd) { c.saveDownload(c.FileName(list.At(c.operands, 1))) }},
	{name: "save", op: call.Modify, do: writeAll}, // as of an XML document
	{name: "kill terminate", do: func(c *cmd) { c.signalPID(c.stdin) }},
	{name: "delete", do: deleteObject},
	{name: "parent parentprocessid", do: parentProcess},
	// An object is modelled as the text of its main property, such as a file's path, so these return the object.
	{name: "fullname path providerpath pspath id processid content tostring",
		do: func(c *cmd) { c.setOutput(c.stdin) }},
}

// Member follows a property or a method of an object, or of a type in brackets, and returns its value.
func (p Process) Member(object, name string, args []string) string {
	class := strings.Replace(object, "[system.", "[", 1)
	for i := range p.methods {
		m := &p.methods[i]
		if list.Has(m.name, name) && (list.Has(m.of, class) || m.of == "" && !strings.HasPrefix(class, "[")) {
			c := cmd{
				Process: p, Result: UnknownResult(), row: &row{op: m.op}, name: name, operands: args, stdin: object,
			}
			if p.Spend(len(object)) {
				m.do(&c)
			}
			return strings.TrimSuffix(c.Out, "\n")
		}
	}
	return unknown
}

// fileOperands returns the first n operands as paths.
func (c *cmd) fileOperands(n int) []string { return c.fileNames(c.operands[:min(n, len(c.operands))]) }

// writeAll records a write to the file in the first argument, and remembers the text in the second.
func writeAll(c *cmd) {
	for _, name := range c.fileOperands(1) {
		c.writeByRow(name)
		c.Save(c.Path(name), list.At(c.operands, 1), c.row.op)
	}
}

// delete follows a Delete method, which is recursive if its last argument is $true.
func (c *cmd) delete(names ...string) { c.remove(list.Last(c.operands) == True, names...) }

func deleteObject(c *cmd) {
	// An unknown object need not be a file at all.
	if !strings.HasPrefix(c.stdin, unknown) {
		c.delete(c.stdin)
	}
}

func copyOrMove(c *cmd) {
	c.operands = c.fileOperands(2)
	if c.name == "move" {
		c.name = "mv"
	}
	copyFiles(c)
}

// combinePaths follows Path.Combine, which drops everything before an absolute part. An unknown part may be
// absolute.
func combinePaths(c *cmd) {
	parts := c.operands
	for i, part := range c.operands {
		if strings.IndexAny(part, `/\`+unknown) == 0 || strings.Contains(part, ":") {
			parts = c.operands[i:]
		}
	}
	c.setOutput(c.joinPathParts(parts))
}

// parentProcess prints the host's pid if the object is the shell's own process.
func parentProcess(c *cmd) {
	if c.stdin == ShellPID {
		c.setOutput(c.HostPID())
	}
}
