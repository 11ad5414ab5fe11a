package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

// copilot has a hook file of loopguard's own, since it reads every file in its hooks folders.
var copilot = Host{
	Name:  "copilot",
	Title: "Copilot CLI",
	CLI:   "copilot",
	Tools: &Tools{
		Edit:       []string{"create", "edit", "apply_patch", "str_replace_editor"},
		Shell:      []string{"bash"},
		PowerShell: []string{"powershell"},
		Wait:       []string{"task", "read_bash", "read_powershell", "read_agent", "ask_user"},
		MCP:        ".*-.*",
		Optional:   []string{"str_replace_editor"},
	},
	OwnDirs: []string{"~/.copilot/session-state"},
	Setup: Setup{
		Programs: []string{"copilot"}, Signs: []string{"~/.copilot"},
		Project: ".github/hooks/loopguard.json", User: "~/.copilot/hooks/loopguard.json",
		HomeVariable: "COPILOT_HOME", HomeDir: "~/.copilot",
		SandboxSettings: "~/.copilot/settings.json", Transcripts: "~/.copilot/session-state",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Rejects: Comment | TrailingComma | BOM,
		Format:  Flat, Root: "hooks", Versioned: true, HasMatchers: true,
		Events: []Event{
			{Name: "preToolUse", Kind: call.BeforeTool}, {Name: "userPromptSubmitted", Kind: call.Prompt},
			{Name: "postToolUse", Kind: call.AfterTool}, {Name: "postToolUseFailure", Kind: call.AfterTool},
			{Name: "agentStop", Kind: call.Stop},
		},
		Entry:       `{"type":"command","bash":%s,"timeoutSec":300}`,
		Step:        "trust the folder when copilot asks: until then it skips the project's hooks",
		ProjectStep: true,
		Distrust:    copilotObstacle,
		WindowsKey:  "powershell",
		Sample:      `{"sessionId":"sample","toolName":"create","toolArgs":{}}`,
	},
	runsClaudeHooks: true,
	// The second form of payload is what Copilot sends to a hook that was written for Claude Code.
	detect: func(p rawjson.Object) bool {
		return p.Has("sessionId") || p.Has("timestamp") && p.Has("hook_event_name")
	},
	decode: decodeCopilot,
	encode: encodeCopilot,
	record: copilotRecord,

	isStopReason: isCopilotStopReason,
}

// decodeCopilot reads Copilot's own payloads, which name no event, and those that it sends to Claude Code's hooks.
func decodeCopilot(h *Host, p rawjson.Object) call.Call {
	c := call.Call{Dir: p.Text("cwd"), Session: p.Text("sessionId")}
	switch {
	case p.Has("hook_event_name"):
		c = decodeClaudeShape(h, p)
	case p.Has("toolName"):
		c.Event = call.BeforeTool
		if p.Has("toolResult") || p.Has("error") {
			c.Event, c.TakesNote = call.AfterTool, true
			c.Result = resultText(p.Get("toolResult"), p.Get("error"))
		}
		h.Tools.decodeTool(&c, p.Text("toolName"), p.Get("toolArgs"))
	case p.Has("stopReason"):
		c.Event = call.Stop
	case p.Has("prompt"):
		c.Event, c.Message = call.Prompt, typedMessage(p.Text("prompt"))
	}
	c.Asking = call.AskIsSafe
	// A sub-agent has a session of its own, but acts for the user of its parent's.
	if parent := p.Text("parentAgentId", "parent_agent_id"); parent != "" {
		c.Agent, c.SubAgent = c.Session, true
		c.Session, c.Message = parent, nil
	}
	if m := c.Message; m != nil && strings.HasPrefix(m.Text, "The user explicitly invoked") {
		m.Invokes = strings.Contains(m.Text, `<skill-context name="`+call.Skill+`">`)
	}
	if c.Transcript == "" && filepath.IsLocal(c.Session) {
		home := cmp.Or(os.Getenv(h.Setup.HomeVariable), h.Setup.HomeDir)
		c.Transcript = home + "/session-state/" + c.Session + "/events.jsonl"
	}
	return c
}

func encodeCopilot(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return jsonReply("additionalContext", rawjson.Quote(v.Note))
	}
	if v.Decision == call.Pass {
		return Reply{}
	}
	return jsonReply(
		"permissionDecision", rawjson.Quote(v.Decision),
		"permissionDecisionReason", rawjson.Quote(v.Reason))
}

// copilotRecord reads a line of Copilot's or VS Code's transcript. A message with an agentId is a sub-agent's task.
func copilotRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user.message" || line.Get("agentId").Exists() {
		return call.Message{}, false
	}
	source := line.Get("data.source").Str
	return recordedMessage(line.Get("data.content").Str, line.Get("timestamp"), source == "" || source == "user")
}

// copilotObstacle finds disableAllHooks in any file that Copilot reads, and a project folder that it does not trust.
func copilotObstacle(i Installed) Obstacle {
	home := copilotHome()
	files := []string{filepath.Join(home, "settings.json"), filepath.Join(home, "config.json")}
	for _, folder := range []string{".claude", ".github/copilot"} {
		stem := filepath.Join(i.Root, folder, "settings")
		files = slices.Insert(files, 0, stem+".local.json", stem+".json")
	}
	// Copilot's help says that this stops all hooks, though headless it heeds only a project's setting. Go by the help,
	// so that doctor's "ok" is always true.
	if off, file := settings.Find("disableAllHooks", files...); off.Bool() {
		return Obstacle{Why: keptOff("disableAllHooks", file), Fix: takeItOut}
	}
	if i.User || CopilotTrusts(i.Root) {
		return Obstacle{}
	}
	return untrustedFolder
}

func copilotHome() string { return homeFolder("COPILOT_HOME", ".copilot") }

// CopilotTrusts reports whether the user has told Copilot to trust dir, or a folder above it.
func CopilotTrusts(dir string) bool {
	holdsDir := func(folder gjson.Result) bool {
		return filepath.IsAbs(folder.Str) && workspace.Contains(workspace.Resolve(folder.Str), dir)
	}
	folders := settings.Read(filepath.Join(copilotHome(), "config.json")).Get("trustedFolders")
	return slices.ContainsFunc(folders.Array(), holdsDir)
}
