package host

import (
	"cmp"
	_ "embed" // for the plugin
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

//go:embed cline.js
var clinePlugin string

// Cline takes the places of its home folder and its settings from these variables.
const (
	ClineHomeVariable     = "CLINE_DIR"
	ClineSettingsVariable = "CLINE_GLOBAL_SETTINGS_PATH"
)

const clineSample = `{"hookName":"PreToolUse","taskId":"sample","preToolUse":{"toolName":"editor"}}`

// cline is guarded by a plugin, which can skip one call. Its hook files could only end the whole task, and would lose
// the reason.
var cline = Host{
	Name:  "cline",
	Title: "Cline",
	CLI:   "cline",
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
		HomeVariable: ClineHomeVariable, HomeDir: "~/.cline",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Plugin, Source: &clinePlugin,
		Events: []Event{
			{Name: "tool_call", Kind: call.BeforeTool}, {Name: "prompt_submit", Kind: call.Prompt},
			{Name: "tool_result", Kind: call.AfterTool}, {Name: "agent_end", Kind: call.Stop},
		},
		Obsolete: []string{
			".clinerules/hooks/PreToolUse", ".clinerules/hooks/UserPromptSubmit",
			"~/Documents/Cline/Hooks/PreToolUse", "~/Documents/Cline/Hooks/UserPromptSubmit",
		},
		Distrust: clineObstacle, Sample: clineSample,
	},
	detect: func(p rawjson.Object) bool { return p.Has("hookName") && p.Has("taskId") },
	decode: decodeCline,
	encode: encodeCline,
}

// decodeCline reads what the plugin sends, and also the payload that Cline gives a hook file, which has other names for
// the same events.
func decodeCline(h *Host, p rawjson.Object) call.Call {
	c := call.Call{Session: p.Text("taskId"), Workspaces: foldersAt(p, "workspaceRoots")}
	c.SubAgent, c.Agent = p.Text("parent_agent_id") != "", p.Text("agent_id")
	// Cline gives a plugin 3 s, and then runs the call.
	c.CannotWait = p.Has("plugin")
	switch p.Text("hookName") {
	case "PreToolUse", "tool_call":
		c.Event = call.BeforeTool
	case "tool_result":
		c.Event, c.TakesNote, c.Result = call.AfterTool, true, resultText(p.Get("result"))
	case "agent_end":
		c.Event = call.Stop
	case "UserPromptSubmit", "prompt_submit":
		c.Event = call.Prompt
		if !c.SubAgent {
			c.Message = clineMessage(rawjson.JoinText(p.Get("userPromptSubmit").Get("prompt")))
		}
	}
	tool := rawjson.Fields(p.Get("tool_call", "preToolUse"))
	c.ID = tool.Text("id")
	h.Tools.decodeTool(&c, tool.Text("name", "toolName"), tool.Get("input", "parameters"))
	if args := rawjson.Fields(tool.Get("input", "parameters")); c.Tool == "use_mcp_tool" {
		decodeMCP(&c, args.Text("server_name")+"__"+args.Text("tool_name"), args.Get("arguments"))
	}
	return c
}

// clineMessage returns the user's message without the tags that Cline wraps it in.
func clineMessage(text string) *call.Message {
	m := typedMessage(text)
	for m != nil && startsWithAny(text, "<user_", "<task>") {
		var tag string
		tag, text, _ = strings.Cut(text, ">")
		m.Text, _, _ = strings.Cut(text, "</user_") // so that an answer to a request is seen as one
		m.Invokes = m.Invokes || strings.Contains(tag, `slash="`+call.Skill+`"`) || startsWithCommand(text)
	}
	return m
}

// ClineHome returns the folder that holds Cline's plugins and, by default, its data.
func ClineHome() string { return homeFolder(ClineHomeVariable, ".cline") }

// ClineData returns the folder that holds Cline's settings and sessions.
func ClineData() string {
	return cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(ClineHome(), "data"))
}

// ClineSettings returns the path of Cline's global settings.
func ClineSettings() string {
	return cmp.Or(os.Getenv(ClineSettingsVariable), filepath.Join(ClineData(), "settings", "global-settings.json"))
}

// clineObstacle finds a plugin that Cline would not load: a link, or one that the user has disabled.
func clineObstacle(i Installed) Obstacle {
	if _, err := os.Readlink(i.File); err == nil {
		return Obstacle{
			Why: "it is a link, and Cline loads no plugin through one",
			Fix: "put the file itself in its place",
		}
	}
	for plugin := range rawjson.Items(settings.Read(ClineSettings()).Get("disabledPlugins")) {
		if workspace.Resolve(plugin.Str) == workspace.Resolve(i.File) {
			return Obstacle{Why: keptOff("disabledPlugins", ClineSettings()), Fix: takeItOut}
		}
	}
	return Obstacle{}
}

func encodeCline(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return jsonReply("note", rawjson.Quote(v.Note))
	}
	if v.Decision == call.Pass {
		return jsonReply("cancel", "false")
	}
	return jsonReply("cancel", "true", "errorMessage", rawjson.Quote(v.Reason))
}
