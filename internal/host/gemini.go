package host

import (
	"cmp"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var gemini = Host{
	Name:  "gemini",
	Title: "Gemini CLI",
	Tools: &Tools{
		Edit:  []string{"write_file", "replace"},
		Shell: []string{"run_shell_command"},
	},
	OwnDirs: []string{"~/.gemini/{tmp,GEMINI.md}", ".gemini/plans"},
	Setup: Setup{
		Programs: []string{"gemini"}, Signs: []string{".gemini", "~/.gemini"},
		Project: ".gemini/settings.json", User: "~/.gemini/settings.json",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Root:        "hooks",
		Events:      []Event{{Name: "BeforeTool", Kind: call.BeforeTool}, {Name: "BeforeAgent", Kind: call.Prompt}},
		Entry:       `{"type":"command","command":%s,"timeout":300000}`,
		Step:        "trust the folder when gemini asks, and start it in the project's root: elsewhere it loads no project hook",
		ProjectStep: true,
	},
	detect: func(p object) bool {
		return oneOf(p.text("hook_event_name"), "BeforeTool", "AfterTool", "BeforeAgent")
	},
	decode: decodeGemini,
	encode: encodeGemini,
	record: geminiRecord,
}

func decodeGemini(h *Host, p object) call.Call {
	c := decodeClaudeShape(h, p)
	// The UI turns /NAME into a call of this tool, and then sends the rest of the line as the prompt.
	if c.Tool == "activate_skill" && isSkill(p.get("tool_input").Get("name").Str) {
		c.LoadsSkill = timeOf(p.get("timestamp"))
	}
	if c.Message != nil {
		c.Message.Time = timeOf(p.get("timestamp"))
	}
	return c
}

// encodeGemini never asks: a headless session would hang on it.
func encodeGemini(_ call.Call, v call.Verdict) Reply {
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
	return call.Message{Text: text, Invokes: startsWithCommand(shown), Time: timeOf(line.Get("timestamp"))}, isTyped(shown)
}
