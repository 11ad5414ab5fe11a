package host

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var codex = Host{
	Name:  "codex",
	Title: "Codex",
	Tools: &Tools{
		Edit:     []string{"apply_patch"},
		Shell:    []string{"Bash", "shell", "exec_command"},
		Optional: []string{"shell", "exec_command"},
		Aliases:  [][2]string{{"apply_patch", "Write"}, {"apply_patch", "Edit"}},
	},
	OwnDirs: []string{"~/.codex/{memories,plans}"},
	Setup: Setup{
		Programs: []string{"codex"}, Signs: []string{".codex", "~/.codex"},
		Project: ".codex/hooks.json", User: "~/.codex/hooks.json", HomeVariable: "CODEX_HOME", HomeDir: "~/.codex",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Root: "hooks", Events: claudeEvents, Entry: typedEntry,
		Step: `start codex in the project, trust the folder, and answer "Hooks need review" with "Trust all and continue"; until then it runs no hook`,
	},
	detect: func(p object) bool { return p.has("turn_id") },
	decode: decodeCodex,
	encode: encodeClaude,
	record: codexRecord,
}

func decodeCodex(h *Host, p object) call.Call {
	c := decodeClaudeShape(h, p)
	if c.Message != nil {
		c.Message.Invokes = mentionsSkill(c.Message.Text)
	}
	if p.has("agent_id") { // a sub-agent's own transcript shows its task as a user's message
		c.Transcript = ""
	}
	if p.get("tool_target_is_remote").Bool() {
		c.Actions = nil
	}
	return c
}

// mentionsSkill finds $NAME as a word, which Codex acts on anywhere in a message.
func mentionsSkill(text string) bool {
	return startsWithCommand(text) || strings.Contains(text, call.Skill) && slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		word, _, _ = strings.Cut(strings.TrimPrefix(word, "["), "](") // the UI may make it a link
		name, mentioned := strings.CutPrefix(strings.TrimRight(word, ".,:;!"), "$")
		return mentioned && isSkill(name)
	})
}

func codexRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "event_msg" {
		return call.Message{}, false
	}
	var text string
	if payload := line.Get("payload"); payload.Get("type").Str == "user_message" {
		text = payload.Get("message").Str
	} else if payload.Get("item.type").Str == "UserMessage" {
		text = joinText(payload.Get("item.content"))
	}
	return call.Message{Text: text, Invokes: mentionsSkill(text), Time: timeOf(line.Get("timestamp"))}, isTyped(text)
}
