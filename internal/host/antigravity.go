package host

import (
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var antigravity = Host{
	Name:  "antigravity",
	Title: "Antigravity",
	Tools: &Tools{
		Edit: []string{
			"file_change", "edit_notebook", "write_blob", // named after step types
			"write_to_file", "replace_file_content", "multi_replace_file_content", "notebook_edit", // as documented
			"write_file", "edit_file", // from 1.5
		},
		Shell:    []string{"run_command"},
		Dialect:  call.Native,
		Python:   []string{"run_workflow"},
		Schedule: []string{"schedule"},
		Other:    []string{"call_mcp_tool"},
	},
	OwnDirs: []string{"~/.gemini/antigravity*/{brain,knowledge}"},
	Setup: Setup{
		Programs: []string{"agy", "antigravity"}, Signs: []string{".agents/hooks.json", "~/.gemini/antigravity*"},
		Project: ".agents/hooks.json", User: "~/.gemini/config/hooks.json",
		Skills: sharedSkills, UserSkills: "~/.gemini/antigravity-cli/skills",
		Root: "mam-loop-delegation-guard", NamesHooks: true, Entry: typedEntry, OnWindows: Cmd,
		Rejects: Comment | TrailingComma,
		Events: []Event{
			{Name: "PreToolUse", Kind: call.BeforeTool, Matchers: []string{
				"file_change|edit_notebook|write_blob",
				"write_to_file|replace_file_content|multi_replace_file_content|notebook_edit|write_file|edit_file|" +
					"run_command|run_workflow|schedule|call_mcp_tool",
			}},
			{Name: "PreInvocation", Kind: call.Prompt, Flat: true},
		},
		Step: "trust the folder in Antigravity, and give headless runs --add-dir; " +
			"agy -p /hooks lists what loaded",
		ProjectStep: true,
		Sample:      `{"toolCall":{"name":"write_to_file"}}`,
	},
	// Its plan mode stops edits, but only the hook stops a reviewer's commands.
	Headless: &Headless{
		Program: "agy", Preference: 7, Signs: []string{"ANTIGRAVITY_CONVERSATION_ID", "ANTIGRAVITY_AGENT"},
		Unnarrowed: "as far as Antigravity's own settings allow",
		LoginFix:   "start agy, and sign in",

		// At its own time limit some builds exit 0 with half an answer, so that is put beyond run_loop's.
		always: []string{"--print-timeout", "168h"},
		// Without the mode, a write may land in a scratch folder and be reported as done.
		writer: func(l *Launch) { l.add("--mode", "accept-edits") },
		reader: func(l *Launch) { l.add("--mode", "plan") },
		last:   func(l *Launch) { l.add("--add-dir", l.Dir, "-p", l.Prompt) },
	},
	detect: func(p object) bool {
		return p.has("toolCall") || p.has("conversationId") && p.has("workspacePaths")
	},
	decode: decodeAntigravity,
	encode: encodeAntigravity,
	record: antigravityRecord,
}

func decodeAntigravity(h *Host, p object) call.Call {
	c := call.Call{
		Session:    p.text("conversationId"),
		Transcript: fromURI(p.text("transcriptPath")),
		Dir:        p.text("cwd"),
		Workspaces: p.paths("workspacePaths"),
		OwnDirs:    p.paths("artifactDirectoryPath"),
	}
	// A sub-agent's lastUserInput is empty, and a turn that a background task starts repeats the last one.
	c.Message = message(inside(p.text("lastUserInput"), "USER_REQUEST"))
	if c.Message != nil {
		c.Message.Repeated = true
	}
	tool := fields(p.get("toolCall"))
	switch event := p.text("hookEventName"); {
	case event == "PreToolUse" || event == "" && tool != nil:
		c.Event, c.ID = call.BeforeTool, tool.text("id")
		h.Tools.read(&c, tool.text("name"), tool.get("args"))
		if args := fields(tool.get("args")); c.Tool == "call_mcp_tool" {
			name := unquote(args.text("ServerName")) + "__" + unquote(args.text("ToolName"))
			c.Actions = mcpActions(name, args.get("Arguments"))
		}
		// Some builds before 1.5, which name no event, take "allow" as leave to run a command unasked.
		c.SilentPass = event == "" && c.Session != "" && c.Tool == "run_command"
	case event == "PreInvocation" || event == "" && p.has("invocationNum"):
		c.Event = call.Prompt
	case event != "":
		c.Event = call.AfterTool
	}
	return c
}

func encodeAntigravity(c call.Call, v call.Verdict) Reply {
	switch {
	case v.Decision != call.Pass:
		return jsonReply("decision", quote(call.Deny), "reason", quote(v.Reason))
	case c.Event == call.Prompt || c.Event == call.AfterTool:
		return jsonReply()
	case c.SilentPass:
		return Reply{}
	}
	return jsonReply("decision", `"allow"`)
}

func antigravityRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "USER_INPUT" {
		return call.Message{}, false
	}
	r := fields(line)
	// What follows the request is metadata, which can hold a whole skill.
	request := inside(r.text("content"), "USER_REQUEST")
	return recorded(request, r.get("created_at"), oneOf(r.text("source"), "USER_EXPLICIT", ""))
}
