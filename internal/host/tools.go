package host

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/patch"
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

// read fills in what the tool call asks for.
func (t *Tools) read(c *call.Call, name string, args gjson.Result) {
	c.Tool = name
	c.Waited = slices.Contains(t.Wait, name) || slices.Contains(t.Schedule, name)
	switch {
	case slices.Contains(t.Edit, name):
		c.Actions = edits(name, rawjson.Unwrap(args))
	case slices.Contains(t.Shell, name):
		c.Actions = commands(rawjson.Unwrap(args), t.Dialect)
	case slices.Contains(t.PowerShell, name):
		c.Actions = commands(rawjson.Unwrap(args), call.PowerShell)
	case slices.Contains(t.Python, name):
		c.Actions = []call.Action{{Kind: call.Python, Text: unquote(rawjson.Fields(rawjson.Unwrap(args)).Text("code", "Script"))}}
	case slices.Contains(t.Schedule, name):
		c.Actions = job(rawjson.Fields(rawjson.Unwrap(args)))
	case slices.Contains(t.Typed, name):
		typed := rawjson.Fields(rawjson.Unwrap(args)).Text("data", "command", "text_input")
		c.Waited = typed == "" // it only looks at the process
		if typed != "" {
			c.Actions = []call.Action{{Kind: call.Shell, Text: typed, Dialect: t.Dialect}}
		}
	case t.isMCP(name):
		c.Actions = mcpActions(name, args)
	}
}

func edits(tool string, args gjson.Result) []call.Action {
	o := rawjson.Fields(args)
	path := o.Text(pathKeys...)
	text := args.Str + o.Text(patchKeys...)
	if (path == "" || o.Text("mode") == "patch") && len(patch.Paths(text)) > 0 {
		return []call.Action{{Kind: call.Patch, Text: text}}
	}
	if o.Text("command") == "view" { // one tool that both reads and edits
		return nil
	}
	var actions []call.Action
	for item := range rawjson.Items(rawjson.Unwrap(o.Get("replacements", "files"))) {
		actions = append(actions, editOf(item.Str+rawjson.Fields(item).Text(pathKeys...)))
	}
	if path != "" || actions == nil {
		actions = append(actions, editOf(path))
	}
	actions[0].Content = args.Raw
	actions[0].Op = operation(tool, o)
	return actions
}

// operation tells the tools that lose all of a file from those that change a part of it.
func operation(tool string, args rawjson.Object) call.Op {
	switch {
	case oneOf(tool, "Write", "write", "write_file", "write_to_file", "write_blob", "Create", "create", "create_file"),
		args.Text("command") == "create":
		return call.Replace
	case tool == "Delete":
		return call.Remove
	}
	return call.Modify
}

func editOf(path string) call.Action {
	return call.Action{Kind: call.Edit, Text: fromURI(unquote(path))}
}

func commands(args gjson.Result, dialect call.Dialect) []call.Action {
	o, list := rawjson.Fields(args), args
	action := call.Action{Kind: call.Shell, Dir: fromURI(unquote(o.Text(dirKeys...)))}
	if o != nil {
		list = o.Get(commandKeys...)
	}
	if o.Has("commands") {
		list = rawjson.Unwrap(list)
	} else if o != nil && list.IsArray() { // one program with its arguments
		action.Text = quoteWords(list)
		return []call.Action{action}
	}
	var actions []call.Action
	for command := range rawjson.Items(list) {
		action.Text = command.Str
		if parts := rawjson.Fields(command); parts != nil {
			action.Text = parts.Text("command") + " " + quoteWords(parts.Get("args"))
		} else if o.Has("CommandLine") {
			action.Text = unquote(action.Text)
		}
		action.Dialect = dialect
		if strings.HasPrefix(action.Text, "apply_patch <<") { // Codex reads this itself, on any system
			action.Dialect = call.POSIX
		}
		actions = append(actions, action)
	}
	return actions
}

func quoteWords(list gjson.Result) string {
	var words []string
	for word := range rawjson.Items(list) {
		words = append(words, ShellQuote(word.String()))
	}
	return strings.Join(words, " ")
}

// ShellQuote makes text one word for a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func job(o rawjson.Object) []call.Action {
	if !oneOf(strings.ToLower(o.Text("action")), "", "create", "add", "update", "edit") {
		return nil
	}
	return []call.Action{{Kind: call.Schedule, Text: unquote(o.Text("prompt", "Prompt")), Script: o.Text("script")}}
}

// unquote undoes the second JSON encoding that some builds give to argument values.
func unquote(text string) string {
	if len(text) > 1 && text[0] == '"' && gjson.Valid(text) {
		return gjson.Parse(text).Str
	}
	return text
}
