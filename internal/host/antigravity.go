package host

import (
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var antigravity = Host{
	Name:  "antigravity",
	Title: "Antigravity",
	Tools: Tools{
		Edit: []string{
			"file_change", "edit_notebook", "write_blob", // named after step types
			"write_to_file", "replace_file_content", "multi_replace_file_content", "notebook_edit", // as documented
			"write_file", "edit_file", // from 1.5
		},
		Shell:    []string{"run_command"},
		Python:   []string{"run_workflow"},
		Schedule: []string{"schedule"},
	},
	OwnDirs: []string{"~/.gemini/antigravity*/{brain,knowledge}"},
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
	if text := p.text("lastUserInput"); text != "" {
		m := antigravityMessage(text)
		m.Repeated = true
		c.Message = &m
	}
	tool := fields(p.get("toolCall"))
	switch event := p.text("hookEventName"); {
	case event == "PreToolUse" || event == "" && tool != nil:
		c.Event, c.ID = call.BeforeTool, tool.text("id")
		h.Tools.read(&c, tool.text("name"), tool.get("args"))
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
	m := antigravityMessage(r.text("content"))
	m.Time = timeOf(r.get("created_at"))
	return m, r.text("source") == "USER_EXPLICIT" || !r.has("source")
}

// antigravityMessage leaves out the metadata, which can hold a whole skill.
func antigravityMessage(text string) call.Message {
	if request, ok := between(text, "USER_REQUEST"); ok {
		text = request
	}
	return typed(text)
}
