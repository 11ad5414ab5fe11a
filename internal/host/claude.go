package host

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

var claudeTools = Tools{
	Edit:       []string{"Write", "Edit", "MultiEdit", "NotebookEdit"},
	Shell:      []string{"Bash", "Monitor"},
	PowerShell: []string{"PowerShell"},
	Schedule:   []string{"CronCreate", "ScheduleWakeup"},
	Wait:       []string{"Agent", "TaskOutput", "AskUserQuestion"},
	MCP:        "mcp__.*",
	Optional:   []string{"MultiEdit"},
}

// claude has no detect, because other hosts copy its payload: one that no other host claims is Claude Code's.
var claude = Host{
	Name:  "claude",
	Title: "Claude Code",
	CLI:   "claude",
	Tools: &claudeTools,
	Setup: Setup{
		Programs: []string{"claude"}, Signs: []string{".claude", "~/.claude"},
		Project: ".claude/settings.json", User: "~/.claude/settings.json",
		Also:         []string{".claude/settings.local.json"},
		HomeVariable: "CLAUDE_CONFIG_DIR", HomeDir: "~/.claude",
		Skills: ".claude/skills", UserSkills: "~/.claude/skills",
		Rejects: Comment | TrailingComma,
		Root:    "hooks", Events: claudeEventsWithFailure, Entry: typedEntry, HasMatchers: true, OnWindows: GitBash,
		Step:        "restart claude, in the project's root: elsewhere it loads no project hook",
		ProjectStep: true, StartFolderOnly: true,
	},
	OwnDirs: []string{
		"~/.claude/{plans,projects,todos,tasks,agent-memory}", ".claude/{plans,agent-memory,agent-memory-local}",
	},
	Sandboxes: []Sandbox{{
		Variable: "SANDBOX_RUNTIME",
		WayOut:   "run it with dangerouslyDisableSandbox, or add run_loop to sandbox.excludedCommands",
	}},
	offVariables:    []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"},
	hooksOff:        claudeHooksOff,
	projectVariable: "CLAUDE_PROJECT_DIR",
	decode:          decodeClaude,
	encode:          encodeClaude,
	record:          claudeRecord,
}

// claudeHooksOff finds a setting that switches the hook off. The disableAllHooks of a project's shared file does not
// count, since the settings that a run is given outrank it.
func claudeHooksOff(s Site) string {
	managed := []string{
		"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json",
	}
	if only, file := settings.Find("allowManagedHooksOnly", managed...); only.Bool() {
		return SwitchedOff("allowManagedHooksOnly", file)
	}
	project, user := filepath.Join(workspace.Root(s.Dir), ".claude"), filepath.Join(ClaudeHome(), "settings.json")
	local, shared := filepath.Join(project, "settings.local.json"), filepath.Join(project, "settings.json")
	if off, file := settings.Find("disableAllHooks", append(managed, local, user)...); off.Bool() {
		return SwitchedOff("disableAllHooks", file)
	}
	const variable = "env.LOOPGUARD_OFF"
	if off, file := settings.Find(variable, append(managed, local, shared, user)...); off.String() == "1" {
		return SwitchedOff(variable, file)
	}
	return ""
}

func decodeClaude(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	c.Asking = askingUnless(p, "bypassPermissions", "dontAsk")
	return c
}

// askingUnless says whether a host that can show an ask may be sent one. In the given permission modes, the user has
// said not to be asked.
func askingUnless(p rawjson.Object, modes ...string) call.Asking {
	if oneOf(p.Text("permission_mode"), modes...) {
		return call.AskIfChosen
	}
	return call.AskIsSafe
}

// decodeClaudeShape reads the payload that Claude Code defined and many hosts copy.
func decodeClaudeShape(h *Host, p rawjson.Object) call.Call {
	c := call.Call{
		EventName:  p.Text("hook_event_name", "hookEventName"),
		ID:         p.Text("tool_use_id"),
		Session:    p.Text("session_id", "sessionId"),
		Transcript: p.Text("transcript_path"),
		Dir:        p.Text("cwd"),
		SubAgent:   p.Has("agent_id"),
		Agent:      p.Text("agent_id"),
	}
	// cwd follows the agent's cd, perhaps out of the project, so the host's variable is better where it has one.
	if project := os.Getenv(h.projectVariable); project != "" {
		c.Workspaces = []string{project}
	}
	switch c.EventName {
	case "PreToolUse", "preToolUse", "BeforeTool", "":
		c.Event = call.BeforeTool
	case "PostToolUse", "PostToolUseFailure", "postToolUse", "AfterTool":
		c.Event, c.TakesNote = call.AfterTool, true
		c.Result = resultText(p.Get("tool_response", "tool_result", "tool_output"), p.Get("error"))
	case "UserPromptSubmit", "UserPromptExpansion", "BeforeAgent", "beforeSubmitPrompt":
		c.Event = call.Prompt
		if !p.Has("agent_id") { // or it is a sub-agent's task
			c.Message = typedMessage(p.Text("prompt"))
		}
	case "Stop", "StopFailure", "Interrupt", "AfterAgent", "stop":
		if !hasSubAgentAtWork(p) {
			c.Event = call.Stop
		}
	}
	h.Tools.decodeTool(&c, p.Text("tool_name"), p.Get("tool_input"))
	// Hosts that run Claude Code's hooks give their tools its names.
	if c.Actions == nil && !c.Waited && !h.Tools.isMCP(c.Tool) {
		claudeTools.decodeTool(&c, c.Tool, p.Get("tool_input"))
	}
	return c
}

// hasSubAgentAtWork reports whether the agent has stopped only to wait for a sub-agent in the background. That
// sub-agent's edits belong to the turn, and the host sends another stop after them. A background command does not
// count, since a server never ends.
func hasSubAgentAtWork(stop rawjson.Object) bool {
	for task := range rawjson.Items(stop.Get("background_tasks")) {
		if task.Get("agent_type").Str != "" && task.Get("status").Str == "running" {
			return true
		}
	}
	return false
}

// encodeClaude says nothing for a pass, since an "allow" would skip the user's own permission prompts.
func encodeClaude(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return noteReply(c, v)
	}
	if v.Decision == call.Pass {
		return Reply{}
	}
	return jsonReply("hookSpecificOutput", claudeDecision(v))
}

func claudeDecision(v call.Verdict) string {
	return rawjson.ObjectOf(
		"hookEventName", `"PreToolUse"`,
		"permissionDecision", rawjson.Quote(v.Decision),
		"permissionDecisionReason", rawjson.Quote(v.Reason))
}

// claudeRecord reads a line of Claude Code's transcript, in which tool results are user messages too.
func claudeRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" || line.Get("message.content.0.type").Str == "tool_result" {
		return call.Message{}, false
	}
	r := rawjson.Fields(line)
	if isWrittenByClaude(r) {
		return call.Message{}, false
	}
	m, ok := recordedMessage(rawjson.JoinText(r.Get("message").Get("content")), r.Get("timestamp"), true)
	if startsWithAny(m.Text, "<command-message>", "<command-name>") {
		m.Invokes = isSkill(strings.TrimPrefix(InsideTag(m.Text, "command-name"), "/"))
	}
	return m, ok
}

// isWrittenByClaude reports whether a record of type "user" is Claude Code's own: a note, a summary or a
// sub-agent's task.
func isWrittenByClaude(record rawjson.Object) bool {
	if !oneOf(record.Get("origin").Get("kind").Str, "", "human") {
		return true
	}
	return record.Get("isMeta").Bool() || record.Get("isSidechain").Bool() || record.Get("isCompactSummary").Bool()
}

// ClaudeHome returns the folder that holds Claude Code's settings and transcripts.
func ClaudeHome() string { return homeFolder("CLAUDE_CONFIG_DIR", ".claude") }
