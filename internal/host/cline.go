package host

import (
	"cmp"
	_ "embed" // for the plugin
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

//go:embed cline.js
var clinePlugin string

const (
	clineHomeVariable     = "CLINE_DIR"
	clineSettingsVariable = "CLINE_GLOBAL_SETTINGS_PATH"
	clineSample           = `{"hookName":"PreToolUse","taskId":"sample","preToolUse":{"toolName":"editor"}}`
)

// Cline's hook files can only end the whole task, and lose the reason. A plugin can skip one call.
var cline = Host{
	Name:  "cline",
	Title: "Cline",
	Tools: &Tools{
		Edit:    []string{"editor", "apply_patch", "write_to_file", "replace_in_file"},
		Shell:   []string{"run_commands", "execute_command"},
		Dialect: call.Native,
		Wait:    []string{"spawn_agent", "ask_question", "team_run_task", "team_await_runs"},
		MCP:     ".*__.*",
	},
	OwnDirs: []string{"~/.cline/data"},
	Setup: Setup{
		Programs: []string{"cline"}, Signs: []string{".clinerules", ".cline", "~/.cline", "~/Documents/Cline"},
		Project: ".cline/plugins/loopguard.js", User: "~/.cline/plugins/loopguard.js",
		HomeVariable: clineHomeVariable, HomeDir: "~/.cline",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Plugin, Source: &clinePlugin,
		Events: []Event{
			{Name: "tool_call", Kind: call.BeforeTool}, {Name: "prompt_submit", Kind: call.Prompt},
			{Name: "tool_result", Kind: call.AfterTool},
		},
		Distrust: clineDistrust, Sample: clineSample,
	},
	Former: &Setup{
		Project: ".clinerules/hooks", User: "~/Documents/Cline/Hooks",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Scripts, Events: claudeEvents[:2], Sample: clineSample,
	},
	Headless: &clineHeadless,
	detect:   func(p object) bool { return p.has("hookName") && p.has("taskId") },
	decode:   decodeCline,
	encode:   encodeCline,
}

func decodeCline(h *Host, p object) call.Call {
	c := call.Call{Session: p.text("taskId"), Workspaces: p.paths("workspaceRoots")}
	c.SubAgent, c.Agent = p.text("parent_agent_id") != "", p.text("agent_id")
	c.Hurried = p.has("plugin") // Cline gives one 3 s, and then runs the call
	switch p.text("hookName") {
	case "PreToolUse", "tool_call":
		c.Event = call.BeforeTool
	case "tool_result":
		c.Event, c.TakesNote, c.Result = call.AfterTool, true, resultText(p.get("result"))
	case "UserPromptSubmit", "prompt_submit":
		c.Event = call.Prompt
		if !c.SubAgent {
			c.Message = clineMessage(joinText(p.get("userPromptSubmit").Get("prompt")))
		}
	}
	tool := fields(p.get("tool_call", "preToolUse"))
	c.ID = tool.text("id")
	h.Tools.read(&c, tool.text("name", "toolName"), tool.get("input", "parameters"))
	if args := fields(tool.get("input", "parameters")); c.Tool == "use_mcp_tool" {
		c.Actions = mcpActions(args.text("server_name")+"__"+args.text("tool_name"), args.get("arguments"))
	}
	return c
}

// clineMessage looks through the tags that Cline wraps a message in.
func clineMessage(text string) *call.Message {
	m := message(text)
	for m != nil && startsWithAny(text, "<user_", "<task>") {
		var tag string
		tag, text, _ = strings.Cut(text, ">")
		m.Text, _, _ = strings.Cut(text, "</user_") // so that an answer to a request is seen as one
		m.Invokes = m.Invokes || strings.Contains(tag, `slash="`+call.Skill+`"`) || startsWithCommand(text)
	}
	return m
}

func clineHome() string { return folderOf(clineHomeVariable, ".cline") }

func clineData() string {
	return cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(clineHome(), "data"))
}

func clineSettings() string {
	return cmp.Or(os.Getenv(clineSettingsVariable), filepath.Join(clineData(), "settings", "global-settings.json"))
}

func clineDistrust(i Installed) Obstacle {
	if _, err := os.Readlink(i.File); err == nil {
		return Obstacle{
			Why: "it is a link, and Cline loads no plugin through one",
			Fix: "put the file itself in its place",
		}
	}
	for plugin := range items(readSettings(clineSettings()).Get("disabledPlugins")) {
		if workspace.Resolve(plugin.Str) == workspace.Resolve(i.File) {
			return Obstacle{Why: keptOff("disabledPlugins", clineSettings()), Fix: takeItOut}
		}
	}
	return Obstacle{}
}

func encodeCline(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return jsonReply("note", quote(v.Note))
	}
	if v.Decision == call.Pass {
		return jsonReply("cancel", "false")
	}
	return jsonReply("cancel", "true", "errorMessage", quote(v.Reason))
}
