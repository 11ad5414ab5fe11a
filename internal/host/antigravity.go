package host

import (
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// antigravity has two matchers before a tool, because its tools have been renamed: one for the names of its step types,
// and one for the names in its documentation.
var antigravity = Host{
	Name:  "antigravity",
	Title: "Antigravity",
	CLI:   "agy",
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
			{Name: "Stop", Kind: call.Stop, Flat: true},
		},
		Step: "trust the folder in Antigravity, and give headless runs --add-dir; " +
			"agy -p /hooks lists what loaded",
		ProjectStep: true,
		Sample:      `{"toolCall":{"name":"write_to_file"}}`,
	},
	detect: func(p rawjson.Object) bool {
		return p.Has("toolCall") || p.Has("conversationId") && p.Has("workspacePaths")
	},
	decode: decodeAntigravity,
	encode: encodeAntigravity,
	record: antigravityRecord,
}

// decodeAntigravity reads the payloads of builds from 1.5, which name their event, and of earlier ones, which do not.
func decodeAntigravity(h *Host, p rawjson.Object) call.Call {
	c := call.Call{
		Session:    p.Text("conversationId"),
		Transcript: fromURI(p.Text("transcriptPath")),
		Dir:        p.Text("cwd"),
		Workspaces: foldersAt(p, "workspacePaths"),
		OwnDirs:    foldersAt(p, "artifactDirectoryPath"),
	}
	// A sub-agent's lastUserInput is empty, and a turn that a background task starts repeats the last one.
	c.Message = typedMessage(InsideTag(p.Text("lastUserInput"), "USER_REQUEST"))
	c.SubAgent = p.Get("lastUserInput").Raw == `""`
	if c.Message != nil {
		c.Message.Repeated = true
	}
	tool := rawjson.Fields(p.Get("toolCall"))
	switch event := p.Text("hookEventName"); {
	case event == "PreToolUse" || event == "" && tool != nil:
		c.Event, c.ID = call.BeforeTool, tool.Text("id")
		h.Tools.decodeTool(&c, tool.Text("name"), tool.Get("args"))
		if args := rawjson.Fields(tool.Get("args")); c.Tool == "call_mcp_tool" {
			name := unquoteJSON(args.Text("ServerName")) + "__" + unquoteJSON(args.Text("ToolName"))
			decodeMCP(&c, name, args.Get("Arguments"))
		}
		// Some builds before 1.5, which name no event, take "allow" as leave to run a command unasked.
		c.SilentPass = event == "" && c.Session != "" && c.Tool == "run_command"
	case event == "PreInvocation" || event == "" && p.Has("invocationNum"):
		c.EventName = "PreInvocation"
		if p.Get("invocationNum").Int() == 0 { // the event comes before each of a turn's requests to the model
			c.Event = call.Prompt
		}
	case event == "Stop" || event == "" && p.Has("terminationReason"):
		c.EventName, c.Message = "Stop", nil
		if p.Get("fullyIdle").Type != gjson.False { // or a background task is still at work, and will wake the agent
			c.Event = call.Stop
		}
	case event != "":
		c.Event = call.AfterTool
	}
	return c
}

// encodeAntigravity answers a tool call with "allow" for a pass, because Antigravity blocks on a reply that it does not
// know.
func encodeAntigravity(c call.Call, v call.Verdict) Reply {
	switch {
	case v.Decision != call.Pass:
		return jsonReply("decision", rawjson.Quote(call.Deny), "reason", rawjson.Quote(v.Reason))
	case c.Event == call.AfterTool || oneOf(c.EventName, "PreInvocation", "Stop"):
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
	r := rawjson.Fields(line)
	// What follows the request is metadata, which can hold a whole skill.
	request := InsideTag(r.Text("content"), "USER_REQUEST")
	return recordedMessage(request, r.Get("created_at"), oneOf(r.Text("source"), "USER_EXPLICIT", ""))
}
