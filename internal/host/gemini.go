package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

const (
	GeminiHomeVariable  = "GEMINI_CLI_HOME"
	GeminiTrustVariable = "GEMINI_CLI_TRUST_WORKSPACE"
)

var gemini = Host{
	Name:  "gemini",
	Title: "Gemini CLI",
	CLI:   "gemini",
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
		HomeVariable: GeminiHomeVariable, HomeDir: "~",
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
	offVariables: []string{"GEMINI_SANDBOX"},
	hooksOff:     geminiHooksOff,
	detect: func(p rawjson.Object) bool {
		return oneOf(p.Text("hook_event_name"), "BeforeTool", "AfterTool", "BeforeAgent")
	},
	decode: decodeGemini,
	encode: encodeGemini,
	record: geminiRecord,
}

func decodeGemini(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	c.TakesNote = c.TakesNote && !p.Get("tool_response").Get("error").Exists() // it drops one that follows an error
	// The UI turns /NAME into a call of this tool, and then sends the rest of the line as the prompt.
	if c.Event == call.BeforeTool && c.Tool == "activate_skill" && isSkill(p.Get("tool_input").Get("name").Str) {
		c.LoadsSkill = timeOf(p.Get("timestamp"))
	}
	if c.Message != nil {
		c.Message.Time = timeOf(p.Get("timestamp"))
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
	return jsonReply("decision", rawjson.Quote(call.Deny), "reason", rawjson.Quote(v.Reason))
}

func geminiRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" || line.Get("content.0.functionResponse").Exists() {
		return call.Message{}, false
	}
	text := rawjson.JoinText(line.Get("content"))
	shown := cmp.Or(rawjson.JoinText(line.Get("displayContent")), text)
	m, ok := recorded(shown, line.Get("timestamp"), true)
	m.Text = text
	return m, ok
}

// GeminiHome is the folder that holds .gemini.
func GeminiHome() string { return folderOf(GeminiHomeVariable, "") }

func GeminiSettings(dir string) []string {
	return []string{
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json"),
		filepath.Join(dir, ".gemini", "settings.json"), filepath.Join(GeminiHome(), ".gemini", "settings.json"),
	}
}

func geminiFolders() gjson.Result {
	usual := filepath.Join(GeminiHome(), ".gemini", "trustedFolders.json")
	return settings.Read(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), usual))
}

func geminiHooksOff(s Site) string {
	files := GeminiSettings(s.Dir)
	if value, file := settings.Find("hooksConfig.enabled", files...); value.Type == gjson.False {
		return SwitchedOff("hooksConfig.enabled", file)
	}
	if value, file := settings.Find("tools.sandbox", files...); isOn(value) { // from a container it cannot reach the binary
		return SwitchedOff("tools.sandbox", file)
	}
	return ""
}

func geminiDistrust(i Installed) Obstacle {
	files := GeminiSettings(i.Root)
	for _, file := range files {
		for name := range rawjson.Items(settings.Read(file).Get("hooksConfig.disabled")) {
			if slices.ContainsFunc(i.Hooks, func(hook Hook) bool { return hook.Command == name.Str }) {
				return Obstacle{Why: keptOff("hooksConfig.disabled", file), Fix: takeItOut}
			}
		}
	}
	asks, _ := settings.Find("security.folderTrust.enabled", files[0], files[2]) // a project cannot vouch for itself
	isTrusted, isChosen := folderRule(geminiFolders(), i.Root)
	// In a folder that is not trusted it skips the user's hooks too. Until the user has chosen, it does not start.
	if asks.Type == gjson.False || os.Getenv(GeminiTrustVariable) == "true" || isTrusted || i.User && !isChosen {
		return Obstacle{}
	}
	return untrustedFolder
}

// GeminiTrusts reports whether the user has told Gemini CLI to trust dir.
func GeminiTrusts(dir string) bool {
	isTrusted, _ := folderRule(geminiFolders(), dir)
	return isTrusted
}
