package host

import (
	"os"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// Devin is the command line, and the agent that Windsurf starts in a new tab.
var devin = Host{
	Name:  "devin",
	Title: "Devin Local",
	Tools: &Tools{
		Edit:  []string{"write", "edit", "apply_patch", "notebook_edit"},
		Shell: []string{"exec"},
		Typed: []string{"write_to_process"},
		Wait:  []string{"get_output", "run_subagent", "read_subagent"},
		MCP:   "mcp__.*",
	},
	OwnDirs: []string{"~/.devin/plans", ".devin/plans"},
	Setup: Setup{
		Programs: []string{"devin"}, Signs: []string{".devin", "~/.config/devin", ".windsurf", "~/.codeium/windsurf"},
		Project: ".devin/hooks.v1.json", User: "~/.config/devin/config.json", BareFile: "hooks.v1.json",
		HomeVariable: "XDG_CONFIG_HOME", HomeDir: "~/.config",
		Skills: sharedSkills, UserSkills: "~/.config/devin/skills",
		Root: "hooks", Events: claudeEvents, Entry: typedEntry, HasMatchers: true,
	},
	projectVariable: "DEVIN_PROJECT_DIR",
	detect:          detectDevin,
	decode:          decodeDevin,
	encode:          encodeDevin,
}

// detectDevin has to know it at Claude Code's hooks too, which it runs. It sends no transcript and no mode.
func detectDevin(p rawjson.Object) bool {
	isOwnTool := oneOf(p.Text("tool_name"), "exec", "write", "edit", "write_to_process")
	return p.Has("hook_event_name") && !p.Has("permission_mode") && !p.Has("timestamp") &&
		(isOwnTool || !p.Has("transcript_path") && os.Getenv("DEVIN_PROJECT_DIR") != "")
}

func decodeDevin(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	if project := os.Getenv(h.projectVariable); project != "" {
		c.Workspaces = []string{project}
	}
	return c
}

// encodeDevin gives its own denial and Claude Code's in one, as either hook file may have been the way in.
func encodeDevin(c call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return encodeClaude(c, v)
	}
	return jsonReply("decision", `"block"`, "reason", rawjson.Quote(v.Reason), "hookSpecificOutput", claudeDecision(v))
}
