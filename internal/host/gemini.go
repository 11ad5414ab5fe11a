package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

const (
	geminiHomeVariable  = "GEMINI_CLI_HOME"
	geminiTrustVariable = "GEMINI_CLI_TRUST_WORKSPACE"
)

var gemini = Host{
	Name:  "gemini",
	Title: "Gemini CLI",
	Tools: &Tools{
		Edit:    []string{"write_file", "replace"},
		Shell:   []string{"run_shell_command"},
		Dialect: call.Native,
		Wait:    []string{"invoke_agent", "ask_user", "read_background_output"},
		Other:   []string{"activate_skill"},
		MCP:     "mcp_.*",
	},
	OwnDirs: []string{"~/.gemini/{tmp,GEMINI.md}", ".gemini/plans"},
	Setup: Setup{
		Programs: []string{"gemini"}, Signs: []string{".gemini", "~/.gemini"},
		Project: ".gemini/settings.json", User: "~/.gemini/settings.json",
		HomeVariable: geminiHomeVariable, HomeDir: "~",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Rejects: TrailingComma | BOM,
		Root:    "hooks", HasMatchers: true,
		Events: []Event{
			{Name: "BeforeTool", Kind: call.BeforeTool}, {Name: "BeforeAgent", Kind: call.Prompt},
			{Name: "AfterTool", Kind: call.AfterTool},
		},
		Entry: `{"type":"command","command":%s,"timeout":300000}`,
		Step: "trust the folder when gemini asks, and start it in the project's root: " +
			"elsewhere it loads no project hook",
		ProjectStep: true,
		Distrust:    geminiDistrust,
	},
	Headless:     &geminiHeadless,
	offVariables: []string{"GEMINI_SANDBOX"},
	hooksOff:     geminiHooksOff,
	detect: func(p object) bool {
		return oneOf(p.text("hook_event_name"), "BeforeTool", "AfterTool", "BeforeAgent")
	},
	decode: decodeGemini,
	encode: encodeGemini,
	record: geminiRecord,
}

func decodeGemini(h *Host, p object) call.Call {
	c := decodeClaudeShape(h, p)
	c.TakesNote = c.TakesNote && !p.get("tool_response").Get("error").Exists() // it drops one that follows an error
	// The UI turns /NAME into a call of this tool, and then sends the rest of the line as the prompt.
	if c.Event == call.BeforeTool && c.Tool == "activate_skill" && isSkill(p.get("tool_input").Get("name").Str) {
		c.LoadsSkill = timeOf(p.get("timestamp"))
	}
	if c.Message != nil {
		c.Message.Time = timeOf(p.get("timestamp"))
	}
	return c
}

// encodeGemini never asks: a headless session would hang on it.
func encodeGemini(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return noteReply(c, v)
	}
	if v.Decision == call.Pass {
		return Reply{}
	}
	return jsonReply("decision", quote(call.Deny), "reason", quote(v.Reason))
}

func geminiRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" || line.Get("content.0.functionResponse").Exists() {
		return call.Message{}, false
	}
	text := joinText(line.Get("content"))
	shown := cmp.Or(joinText(line.Get("displayContent")), text)
	m, ok := recorded(shown, line.Get("timestamp"), true)
	m.Text = text
	return m, ok
}

// geminiHome is the folder that holds .gemini.
func geminiHome() string { return folderOf(geminiHomeVariable, "") }

func geminiSettings(dir string) []string {
	return []string{
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json"),
		filepath.Join(dir, ".gemini", "settings.json"), filepath.Join(geminiHome(), ".gemini", "settings.json"),
	}
}

func geminiFolders() gjson.Result {
	usual := filepath.Join(geminiHome(), ".gemini", "trustedFolders.json")
	return readSettings(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), usual))
}

func geminiHooksOff(s Site) string {
	files := geminiSettings(s.Dir)
	if value, file := setting("hooksConfig.enabled", files...); value.Type == gjson.False {
		return switchedOff("hooksConfig.enabled", file)
	}
	if value, file := setting("tools.sandbox", files...); isOn(value) { // from a container it cannot reach the binary
		return switchedOff("tools.sandbox", file)
	}
	return ""
}

func geminiDistrust(i Installed) Obstacle {
	files := geminiSettings(i.Root)
	for _, file := range files {
		for name := range items(readSettings(file).Get("hooksConfig.disabled")) {
			if slices.ContainsFunc(i.Hooks, func(hook Hook) bool { return hook.Command == name.Str }) {
				return Obstacle{Why: keptOff("hooksConfig.disabled", file), Fix: takeItOut}
			}
		}
	}
	asks, _ := setting("security.folderTrust.enabled", files[0], files[2]) // a project cannot vouch for itself
	isTrusted, isChosen := folderRule(geminiFolders(), i.Root)
	// In a folder that is not trusted it skips the user's hooks too. Until the user has chosen, it does not start.
	if asks.Type == gjson.False || os.Getenv(geminiTrustVariable) == "true" || isTrusted || i.User && !isChosen {
		return Obstacle{}
	}
	return untrustedFolder
}
