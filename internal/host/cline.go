package host

import (
	"strings"

	"loopguard/internal/call"
)

var cline = Host{
	Name:  "cline",
	Title: "Cline",
	Tools: &Tools{
		Edit:  []string{"editor", "apply_patch", "write_to_file", "replace_in_file"},
		Shell: []string{"run_commands", "execute_command"},
		MCP:   ".*__.*",
	},
	OwnDirs: []string{"~/.cline/data"},
	Setup: Setup{
		Programs: []string{"cline"}, Signs: []string{".clinerules", ".cline", "~/.cline", "~/Documents/Cline"},
		Project: ".clinerules/hooks", User: "~/Documents/Cline/Hooks",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Scripts, Events: claudeEvents[:2],
		Step:   "in the extension, switch hooks on in Cline's settings; a denial ends Cline's whole task",
		Sample: `{"hookName":"PreToolUse","taskId":"sample","preToolUse":{"toolName":"editor"}}`,
	},
	detect: func(p object) bool { return p.has("hookName") && p.has("taskId") },
	decode: decodeCline,
	encode: encodeCline,
}

func decodeCline(h *Host, p object) call.Call {
	c := call.Call{Session: p.text("taskId"), Workspaces: p.paths("workspaceRoots")}
	switch p.text("hookName") {
	case "PreToolUse", "tool_call":
		c.Event = call.BeforeTool
		tool := fields(p.get("tool_call", "preToolUse"))
		c.ID = tool.text("id")
		h.Tools.read(&c, tool.text("name", "toolName"), tool.get("input", "parameters"))
		if args := fields(tool.get("input", "parameters")); c.Tool == "use_mcp_tool" {
			c.Actions = mcpActions(args.text("server_name")+"__"+args.text("tool_name"), args.get("arguments"))
		}
	case "UserPromptSubmit", "prompt_submit":
		c.Event = call.Prompt
		if p.text("parent_agent_id") == "" {
			c.Message = clineMessage(p.get("userPromptSubmit").Get("prompt").Str)
		}
	}
	return c
}

// clineMessage looks through the tags that Cline wraps a message in.
func clineMessage(text string) *call.Message {
	m := message(text)
	for m != nil && startsWithAny(text, "<user_", "<task>") {
		var tag string
		tag, text, _ = strings.Cut(text, ">")
		m.Invokes = m.Invokes || strings.Contains(tag, `slash="`+call.Skill+`"`) || startsWithCommand(text)
	}
	return m
}

func encodeCline(_ call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return jsonReply("cancel", "false")
	}
	return jsonReply("cancel", "true", "errorMessage", quote(v.Reason))
}
