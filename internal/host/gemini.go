package host

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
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
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Root: "hooks", HasMatchers: true,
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
	Headless: &geminiHeadless,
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

func geminiDistrust(i Installed) string {
	asksForTrust := i.JSON("~/.gemini/settings.json").Get("security.folderTrust.enabled").Type != gjson.False
	if i.User || !asksForTrust || os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return ""
	}
	for dir, level := range i.JSON("~/.gemini/trustedFolders.json").Map() {
		if level.Str == "TRUST_FOLDER" && i.isWithin(dir) ||
			level.Str == "TRUST_PARENT" && i.isWithin(filepath.Dir(dir)) {
			return ""
		}
	}
	return folderUntrusted
}
