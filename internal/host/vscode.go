package host

import (
	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

var vscodeTools = Tools{
	Edit: []string{
		"create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file",
		"edit_notebook_file", "apply_patch", "create_directory", "editFiles",
	},
	Shell:         []string{"run_in_terminal", "runTerminalCommand"},
	Dialect:       call.Native,
	Typed:         []string{"send_to_terminal"},
	Wait:          []string{"runSubagent", "get_terminal_output", "await_terminal"},
	MCP:           "mcp_.*",
	IgnoreMatcher: true,
}

// vscode reads the same hooks folders as Copilot CLI, so its file has a name of its own. It ignores matchers.
var vscode = Host{
	Name:  "vscode",
	Title: "VS Code",
	Tools: &vscodeTools,
	Setup: Setup{
		Programs: []string{"code", "code-insiders"}, Signs: []string{"~/.vscode*/extensions/github.copilot*"},
		Project: ".github/hooks/loopguard-vscode.json", User: "~/.copilot/hooks/loopguard-vscode.json",
		Skills: sharedSkills, UserSkills: "~/.copilot/skills",
		Format: Flat, Root: "hooks", Events: claudeEvents, Entry: typedEntry, WindowsKey: "windows",
	},
	runsClaudeHooks: true,
	detect:          detectVSCode,
	decode:          decodeVSCode,
	encode:          encodeClaude,
	record:          copilotRecord,
}

// detectVSCode tells VS Code from Copilot CLI, which sends the same shape with other tools and no transcript.
func detectVSCode(p rawjson.Object) bool {
	if p.Has("hookEventName") && p.Has("sessionId") {
		return true
	}
	if !p.Has("timestamp") || !p.Has("hook_event_name") {
		return false
	}
	if p.Has("stop_reason") { // only the end of a turn comes from Copilot CLI with a transcript
		return false
	}
	return p.Has("transcript_path") || oneOf(p.Text("tool_name"), vscodeTools.usedAt(call.BeforeTool)...)
}

// decodeVSCode asks only if the user has chosen that, because VS Code's ask is documented but has not been tested.
func decodeVSCode(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	c.Asking = call.AskIfChosen
	return c
}
