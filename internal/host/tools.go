package host

import (
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// Tools names a host's tools by what they do. Any other tool has no effects.
type Tools struct {
	Edit  []string // they take a path or a patch
	Shell []string
	// PowerShell is the tools that always take PowerShell, and Dialect is what those in Shell take.
	PowerShell []string
	Dialect    call.Dialect
	Python     []string
	Schedule   []string
	Typed      []string // they send text to a terminal or a process that is running
	Wait       []string // they wait for a job, another agent or the user
	Other      []string // the host's own decoder reads these
	// MCP is a matcher for the tools of MCP servers: a text that their names hold, with .* beside it.
	MCP string

	// The rest is for checking matchers.
	Optional      []string    // only some builds have these
	Aliases       [][2]string // a tool, and another name by which a matcher may take it
	IgnoreMatcher bool
}

// PathArgument returns the path that a tool's arguments name, or "".
func PathArgument(args rawjson.Object) string { return args.Text(pathKeys...) }

// Hosts spell the same argument in many ways, and change the spelling between
// versions, but no spelling means two things. So one list serves them all.
var (
	pathKeys = []string{
		"file_path", "notebook_path", "path", "filePath", "dirPath", "target_file",
		"TargetFile", "Path", "AbsolutePath", "NotebookPath",
	}
	patchKeys   = []string{"patch", "patchText", "input", "command"}
	commandKeys = []string{"commands", "command", "CommandLine", "command_line", "cmd"}
	dirKeys     = []string{"workdir", "Cwd", "cwd", "working_directory", "dir_path", "directory"}
)

// decodeTool fills in c with the tool's name, and with the actions that its arguments ask for.
func (t *Tools) decodeTool(c *call.Call, name string, args gjson.Result) {
	c.Tool = name
	c.Waited = slices.Contains(t.Wait, name) || slices.Contains(t.Schedule, name)
	switch {
	case slices.Contains(t.Edit, name):
		c.Actions = editActions(name, rawjson.Unwrap(args))
	case slices.Contains(t.Shell, name):
		c.Actions = shellActions(rawjson.Unwrap(args), t.Dialect)
	case slices.Contains(t.PowerShell, name):
		c.Actions = shellActions(rawjson.Unwrap(args), call.PowerShell)
	case slices.Contains(t.Python, name):
		code := rawjson.Fields(rawjson.Unwrap(args)).Text("code", "Script")
		c.Actions = []call.Action{{Kind: call.Python, Text: unquoteJSON(code)}}
	case slices.Contains(t.Schedule, name):
		c.Actions = scheduleActions(rawjson.Fields(rawjson.Unwrap(args)))
	case slices.Contains(t.Typed, name):
		typed := rawjson.Fields(rawjson.Unwrap(args)).Text("data", "command", "text_input")
		c.Waited = typed == "" // it only looks at the process
		if typed != "" {
			c.Actions = []call.Action{{Kind: call.Shell, Text: typed, Dialect: t.Dialect}}
		}
	case t.isMCP(name):
		decodeMCP(c, name, args)
	}
}
