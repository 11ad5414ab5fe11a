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
)

// These variables move the folder that holds .gemini, and make Gemini trust the workspace.
const (
	GeminiHomeVariable  = "GEMINI_CLI_HOME"
	GeminiTrustVariable = "GEMINI_CLI_TRUST_WORKSPACE"
)

// gemini sends Claude Code's payload under its own names for the events. Its timeout is in milliseconds.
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
			{Name: "AfterTool", Kind: call.AfterTool}, {Name: "AfterAgent", Kind: call.Stop},
		},
		Entry: `{"type":"command","command":%s,"timeout":300000}`,
		Step: "trust the folder when gemini asks, and start it in the project's root: " +
			"elsewhere it loads no project hook",
		ProjectStep: true, StartFolderOnly: true,
		Distrust: geminiObstacle,
	},
	offVariables: []string{"GEMINI_SANDBOX"},
	hooksOff:     geminiHooksOff,
	detect: func(p rawjson.Object) bool {
		return oneOf(p.Text("hook_event_name"), "BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent")
	},
	decode: decodeGemini,
	encode: encodeGemini,
	record: geminiRecord,

	isStopReason: isGeminiStopReason,
}

func decodeGemini(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	// Gemini drops a note that follows an error.
	c.TakesNote = c.TakesNote && !p.Get("tool_response").Get("error").Exists()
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

// geminiRecord reads a line of Gemini's transcript. What the user typed is in displayContent, if the two differ.
func geminiRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" || line.Get("content.0.functionResponse").Exists() {
		return call.Message{}, false
	}
	text, _, _ := strings.Cut(rawjson.JoinText(line.Get("content")), "<hook_context>") // What follows is a hook's.
	shown := cmp.Or(rawjson.JoinText(line.Get("displayContent")), text)
	m, ok := recordedMessage(shown, line.Get("timestamp"), true)
	m.Text = text
	return m, ok
}

// GeminiHome returns the folder that holds .gemini.
func GeminiHome() string { return homeFolder(GeminiHomeVariable, "") }

// GeminiSettings lists Gemini's settings files in order of precedence: the system's, the project's and the user's.
func GeminiSettings(dir string) []string {
	return []string{
		cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), "/etc/gemini-cli/settings.json"),
		filepath.Join(dir, ".gemini", "settings.json"), filepath.Join(GeminiHome(), ".gemini", "settings.json"),
	}
}

// geminiFolders reads the user's choices of which folders to trust.
func geminiFolders() gjson.Result {
	usual := filepath.Join(GeminiHome(), ".gemini", "trustedFolders.json")
	return settings.Read(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), usual))
}

// geminiHooksOff finds the setting that switches hooks off, or the one that puts Gemini in a container.
func geminiHooksOff(s Site) string {
	files := GeminiSettings(s.Dir)
	if value, file := settings.Find("hooksConfig.enabled", files...); value.Type == gjson.False {
		return SwitchedOff("hooksConfig.enabled", file)
	}
	if value, file := settings.Find("tools.sandbox", files...); isOn(value) {
		// From inside its container, Gemini cannot reach the binary.
		return SwitchedOff("tools.sandbox", file)
	}
	return ""
}

// geminiObstacle finds a hook that is disabled by name, and a folder that is not trusted.
func geminiObstacle(i Installed) Obstacle {
	files := GeminiSettings(i.Root)
	for _, file := range files {
		for name := range rawjson.Items(settings.Read(file).Get("hooksConfig.disabled")) {
			if slices.ContainsFunc(i.Hooks, func(hook Hook) bool { return hook.Command == name.Str }) {
				return Obstacle{Why: keptOff("hooksConfig.disabled", file), Fix: takeItOut}
			}
		}
	}
	// Gemini skips the user's hooks too in a distrusted folder. In an undecided one it does not start at all.
	_, isChosen := folderRule(geminiFolders(), i.Root)
	if isUsersAndUndecided := i.User && !isChosen; isUsersAndUndecided || GeminiTrusts(i.Root) {
		return Obstacle{}
	}
	return untrustedFolder
}

// GeminiTrusts reports whether Gemini CLI trusts dir: by a variable, because folder trust is off, or by the user's
// choice for that folder.
func GeminiTrusts(dir string) bool {
	if value := os.Getenv(GeminiTrustVariable); oneOf(value, "true", "false") {
		return value == "true"
	}
	files := GeminiSettings(dir)
	system, user := files[0], files[2] // a project's own file cannot switch folder trust off
	asks, _ := settings.Find("security.folderTrust.enabled", system, user)
	isTrusted, _ := folderRule(geminiFolders(), dir)
	return asks.Type == gjson.False || isTrusted
}
