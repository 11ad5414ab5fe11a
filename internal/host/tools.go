package host

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/patch"
	"loopguard/internal/workspace"
)

// Tools names a host's tools by what they do. Any other tool has no effects.
type Tools struct {
	Edit     []string // they take a path or a patch
	Shell    []string
	Python   []string
	Schedule []string
}

// Guarded lists the tools that the hook must see.
func (t *Tools) Guarded() []string { return slices.Concat(t.Edit, t.Shell, t.Python, t.Schedule) }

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
	switch c.Tool = name; {
	case slices.Contains(t.Edit, name):
		c.Actions = edits(unwrap(args))
	case slices.Contains(t.Shell, name):
		readShell(c, unwrap(args))
	case slices.Contains(t.Python, name):
		c.Actions = []call.Action{{Kind: call.Python, Text: unquote(fields(unwrap(args)).text("code", "Script"))}}
	case slices.Contains(t.Schedule, name):
		c.Actions = job(fields(unwrap(args)))
	}
}

func edits(args gjson.Result) []call.Action {
	o := fields(args)
	path := o.text(pathKeys...)
	if text := args.Str + o.text(patchKeys...); (path == "" || o.text("mode") == "patch") && len(patch.Paths(text)) > 0 {
		return []call.Action{{Kind: call.Patch, Text: text}}
	}
	if o.text("command") == "view" { // one tool that both reads and edits
		return nil
	}
	var actions []call.Action
	for _, item := range unwrap(o.get("replacements", "files")).Array() {
		actions = append(actions, editOf(item.Str+fields(item).text(pathKeys...)))
	}
	if path != "" || actions == nil {
		actions = append(actions, editOf(path))
	}
	return actions
}

func editOf(path string) call.Action {
	return call.Action{Kind: call.Edit, Text: fromURI(unquote(path))}
}

func readShell(c *call.Call, args gjson.Result) {
	o := fields(args)
	if dir := fromURI(unquote(o.text(dirKeys...))); dir != "" {
		if len(c.Workspaces) == 0 && c.Dir != "" {
			c.Workspaces = []string{c.Dir}
		}
		if c.Dir != "" {
			dir = workspace.Join(c.Dir, dir)
		}
		c.Dir = dir
	}
	commands := args
	if o != nil {
		commands = o.get(commandKeys...)
	}
	if o.has("commands") {
		commands = unwrap(commands)
	} else if o != nil && commands.IsArray() { // one program with its arguments
		c.Actions = []call.Action{{Kind: call.Shell, Text: quoteWords(commands)}}
		return
	}
	for _, command := range commands.Array() {
		text := command.Str
		if parts := fields(command); parts != nil {
			text = parts.text("command") + " " + quoteWords(parts.get("args"))
		} else if o.has("CommandLine") {
			text = unquote(text)
		}
		c.Actions = append(c.Actions, call.Action{Kind: call.Shell, Text: text})
	}
}

func quoteWords(list gjson.Result) string {
	var words []string
	for _, word := range list.Array() {
		words = append(words, ShellQuote(word.String()))
	}
	return strings.Join(words, " ")
}

// ShellQuote makes text one word for a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func job(o object) []call.Action {
	if action := o.text("action"); action != "" && !slices.Contains([]string{"create", "add", "update", "edit"}, strings.ToLower(action)) {
		return nil
	}
	return []call.Action{{Kind: call.Schedule, Text: unquote(o.text("prompt", "Prompt")), Script: o.text("script")}}
}

// unquote undoes the second JSON encoding that some builds give to argument values.
func unquote(text string) string {
	if len(text) > 1 && text[0] == '"' && gjson.Valid(text) {
		return gjson.Parse(text).Str
	}
	return text
}

// unwrap does so for a list or an object that arrives as a string.
func unwrap(value gjson.Result) gjson.Result {
	const mostBrackets = 100_000 // gjson.Valid recurses, and the payload's own depth check does not look inside strings
	text := value.Str
	if strings.IndexAny(text, "[{") == 0 && strings.Count(text, "[")+strings.Count(text, "{") <= mostBrackets && gjson.Valid(text) {
		return gjson.Parse(text)
	}
	return value
}
