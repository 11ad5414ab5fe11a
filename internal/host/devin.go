package host

import (
	"os"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// devin is Devin's command line, and also the agent that Windsurf starts in a new tab.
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
	decode:          decodeClaudeShape,
	encode:          encodeDevin,
}

// detectDevin recognises Devin even at Claude Code's hooks, which it runs. Its payload has no mode and no timestamp,
// and either names one of its own tools or comes with its variable and no transcript.
func detectDevin(p rawjson.Object) bool {
	if !p.Has("hook_event_name") || p.Has("permission_mode") || p.Has("timestamp") {
		return false
	}
	if oneOf(p.Text("tool_name"), "exec", "write", "edit", "write_to_process") {
		return true
	}
	return !p.Has("transcript_path") && os.Getenv("DEVIN_PROJECT_DIR") != ""
}

// encodeDevin gives Devin's own denial and Claude Code's in one reply, since the call may have come by either hook
// file.
func encodeDevin(c call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return encodeClaude(c, v)
	}
	return jsonReply("decision", `"block"`, "reason", rawjson.Quote(v.Reason), "hookSpecificOutput", claudeDecision(v))
}
