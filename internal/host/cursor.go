package host

import (
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

const cursorPass = `{"permission":"allow"}`

// cursor prints a pass even when the binary is missing, because Cursor may take silence for a denial.
var cursor = Host{
	Name:  "cursor",
	Title: "Cursor",
	Tools: &Tools{
		Edit:     []string{"Write", "Delete", "StrReplace", "EditNotebook"},
		Shell:    []string{"Shell"},
		Dialect:  call.Native,
		Wait:     []string{"Task", "Await"},
		MCP:      "MCP:.*",
		Optional: []string{"StrReplace", "EditNotebook"},
	},
	OwnDirs: []string{"~/.cursor/{plans,projects}", ".cursor/plans"},
	Setup: Setup{
		Programs: []string{"cursor", "cursor-agent"}, Signs: []string{".cursor", "~/.cursor"},
		Project: ".cursor/hooks.json", User: "~/.cursor/hooks.json",
		Skills: sharedSkills, UserSkills: "~/.cursor/skills",
		Format: Flat, Root: "hooks", Versioned: true, HasMatchers: true,
		Events: []Event{
			{Name: "preToolUse", Kind: call.BeforeTool}, {Name: "beforeSubmitPrompt", Kind: call.Prompt},
			{Name: "postToolUse", Kind: call.AfterTool}, {Name: "stop", Kind: call.Stop},
		},
		Entry:   `{"command":%s,"timeout":300}`,
		Missing: cursorPass,
	},
	detect: func(p rawjson.Object) bool {
		return p.Has("cursor_version") || p.Has("conversation_id") && p.Has("workspace_roots")
	},
	decode: decodeCursor,
	encode: encodeCursor,
	record: cursorRecord,
}

// decodeCursor also reads beforeShellExecution, which names no tool and has the command at the top level.
func decodeCursor(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	c.Session, c.Workspaces = p.Text("conversation_id", "session_id"), foldersAt(p, "workspace_roots")
	if p.Text("hook_event_name") == "beforeShellExecution" {
		c.Event, c.Tool = call.BeforeTool, "Shell"
		c.Actions = []call.Action{{Kind: call.Shell, Text: p.Text("command"), Dialect: h.Tools.Dialect}}
	}
	return c
}

// encodeCursor never asks, because Cursor does not enforce an ask. A pass is "allow", which skips none of Cursor's
// prompts, whereas silence may block the call.
func encodeCursor(c call.Call, v call.Verdict) Reply {
	switch {
	case v.Decision != call.Pass:
		reason := rawjson.Quote(v.Reason)
		return jsonReply("permission", rawjson.Quote(call.Deny), "user_message", reason, "agent_message", reason)
	case c.Event == call.Prompt:
		return jsonReply("continue", "true")
	case hasNote(c, v):
		return jsonReply("additional_context", rawjson.Quote(v.Note))
	case c.Event == call.AfterTool || c.Event == call.Stop:
		return jsonReply()
	}
	return Reply{Stdout: cursorPass + "\n"}
}

func cursorRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("role").Str != "user" {
		return call.Message{}, false
	}
	text := InsideTag(rawjson.JoinText(line.Get("message.content")), "user_query")
	return recordedMessage(text, line.Get("timestamp"), true)
}
