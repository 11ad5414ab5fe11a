package host

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/analyze/patch"
	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// editActions returns the actions of a tool that edits: one patch, or one edit for each file. A call that names no file
// still counts as an edit.
func editActions(tool string, args gjson.Result) []call.Action {
	o := rawjson.Fields(args)
	path := o.Text(pathKeys...)
	text := args.Str + o.Text(patchKeys...)
	mayBePatch := path == "" || o.Text("mode") == "patch"
	if mayBePatch && len(patch.Paths(text)) > 0 {
		return []call.Action{{Kind: call.Patch, Text: text}}
	}
	if o.Text("command") == "view" {
		// Some hosts have one tool that both reads and edits.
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

// operation tells a tool that replaces or removes a whole file from one that changes a part of it.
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
	return call.Action{Kind: call.Edit, Text: fromURI(unquoteJSON(path))}
}

// shellActions returns the actions of a shell tool. Its arguments may hold one command line, a program with its
// arguments, or a list of either.
func shellActions(args gjson.Result, dialect call.Dialect) []call.Action {
	o, list := rawjson.Fields(args), args
	action := call.Action{Kind: call.Shell, Dir: fromURI(unquoteJSON(o.Text(dirKeys...)))}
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
			action.Text = unquoteJSON(action.Text)
		}
		action.Dialect = dialect
		if strings.HasPrefix(action.Text, "apply_patch <<") { // Codex reads this itself, on any system
			action.Dialect = call.POSIX
		}
		actions = append(actions, action)
	}
	return actions
}

// quoteWords joins a list of arguments into a line for a POSIX shell.
func quoteWords(list gjson.Result) string {
	var words []string
	for word := range rawjson.Items(list) {
		words = append(words, ShellQuote(word.String()))
	}
	return strings.Join(words, " ")
}

// ShellQuote makes text one word for a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// scheduleActions returns the action of a tool that schedules a job, or none if the call only lists or removes jobs.
func scheduleActions(o rawjson.Object) []call.Action {
	if !oneOf(strings.ToLower(o.Text("action")), "", "create", "add", "update", "edit") {
		return nil
	}
	return []call.Action{{Kind: call.Schedule, Text: unquoteJSON(o.Text("prompt", "Prompt")), Script: o.Text("script")}}
}
