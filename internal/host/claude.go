package host

import (
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var claude = Host{
	Name:  "claude",
	Title: "Claude Code",
	Tools: Tools{
		Edit:     []string{"Write", "Edit", "MultiEdit", "NotebookEdit"},
		Shell:    []string{"Bash", "Monitor"},
		Schedule: []string{"CronCreate", "ScheduleWakeup"},
	},
	OwnDirs: []string{"~/.claude/{plans,projects,todos,tasks,agent-memory}", ".claude/{plans,agent-memory,agent-memory-local}"},
	decode:  decodeClaude,
	encode:  encodeClaude,
	record:  claudeRecord,
}

func decodeClaude(h *Host, p object) call.Call {
	c := decodeClaudeShape(h, p)
	// cwd follows the agent's cd, perhaps out of the project.
	if project := os.Getenv("CLAUDE_PROJECT_DIR"); project != "" {
		c.Workspaces = []string{project}
	}
	return c
}

// decodeClaudeShape reads the payload that Claude Code defined and many hosts copy.
func decodeClaudeShape(h *Host, p object) call.Call {
	c := call.Call{
		ID:         p.text("tool_use_id"),
		Session:    p.text("session_id"),
		Transcript: p.text("transcript_path"),
		Dir:        p.text("cwd"),
	}
	switch p.text("hook_event_name") {
	case "PreToolUse", "":
		c.Event = call.BeforeTool
		h.Tools.read(&c, p.text("tool_name"), p.get("tool_input"))
	case "UserPromptSubmit", "UserPromptExpansion":
		c.Event = call.Prompt
		// With agent_id, the prompt is a sub-agent's task.
		if m, ok := claudeMessage(p.text("prompt")); ok && !p.has("agent_id") {
			c.Message = &m
		}
	}
	return c
}

func encodeClaude(_ call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return Reply{}
	}
	return jsonReply("hookSpecificOutput", jsonObject(
		"hookEventName", `"PreToolUse"`,
		"permissionDecision", quote(v.Decision),
		"permissionDecisionReason", quote(v.Reason)))
}

func claudeRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" || line.Get("message.content.0.type").Str == "tool_result" {
		return call.Message{}, false
	}
	r := fields(line)
	origin := r.get("origin").Get("kind").Str
	if r.get("isMeta").Bool() || r.get("isSidechain").Bool() || r.get("isCompactSummary").Bool() ||
		origin != "" && origin != "human" {
		return call.Message{}, false
	}
	m, ok := claudeMessage(joinText(r.get("message").Get("content")))
	m.Time = timeOf(r.get("timestamp"))
	return m, ok
}

// claudeMessage reports false for the texts that Claude Code sends in the user's name.
func claudeMessage(text string) (call.Message, bool) {
	m := typed(text)
	if startsWithAny(text, "<command-message>", "<command-name>") {
		name, _ := between(text, "command-name")
		m.Invokes = isSkill(strings.TrimPrefix(name, "/"))
	}
	return m, text != "" && !startsWithAny(text, "<task-notification>", "<system-reminder>", "<local-command-",
		"<bash-stdout>", "<bash-stderr>", "<teammate-message", "[Request interrupted by user")
}
