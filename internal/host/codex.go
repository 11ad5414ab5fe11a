package host

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

const codexWayOut = "run it with escalated permissions (sandbox_permissions: require_escalated)"

// codex is known by the turn_id in its payloads, which are otherwise like Claude Code's.
var codex = Host{
	Name:  "codex",
	Title: "Codex",
	CLI:   "codex",
	Tools: &Tools{
		Edit:     []string{"apply_patch"},
		Shell:    []string{"Bash", "shell", "exec_command"},
		Dialect:  call.Native,
		Wait:     []string{"wait_agent", "write_stdin", "request_user_input"},
		MCP:      "mcp__.*",
		Optional: []string{"shell", "exec_command"},
		Aliases:  [][2]string{{"apply_patch", "Write"}, {"apply_patch", "Edit"}},
	},
	OwnDirs: []string{"~/.codex/{memories,plans}"},
	Setup: Setup{
		Programs: []string{"codex"}, Signs: []string{".codex", "~/.codex"},
		Project: ".codex/hooks.json", User: "~/.codex/hooks.json", HomeVariable: "CODEX_HOME", HomeDir: "~/.codex",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Rejects: Comment | TrailingComma | BOM,
		Root:    "hooks", Entry: typedEntry, HasMatchers: true,
		Events: []Event{
			// A matcher would cost the entry its trust, and save little: Codex reads with the shell.
			{Name: "PreToolUse", Kind: call.BeforeTool, Unmatched: true},
			{Name: "UserPromptSubmit", Kind: call.Prompt},
			{Name: "PostToolUse", Kind: call.AfterTool},
			{Name: "Stop", Kind: call.Stop},
			// Codex gives this event 3 s at most, and warns at each start of an entry that asks for more.
			{Name: "Interrupt", Kind: call.Stop, Entry: `{"type":"command","command":%s,"timeout":3}`},
		},
		Step: `start codex in the project, trust the folder, ` +
			`and answer "Hooks need review" with "Trust all and continue"; until then it runs no hook`,
		Distrust: codexObstacle, HashesEntry: true, WindowsKey: "commandWindows",
	},
	hooksOff: codexHooksOff,
	Sandboxes: []Sandbox{
		{Variable: "CODEX_SANDBOX_NETWORK_DISABLED", Offline: true, WayOut: codexWayOut},
		{Variable: "CODEX_SANDBOX", WayOut: codexWayOut},
	},
	detect: func(p rawjson.Object) bool { return p.Has("turn_id") },
	decode: decodeCodex,
	encode: encodeClaude,
	record: codexRecord,
}

// decodeCodex drops the actions of a tool that runs on another machine, whose paths are not this one's.
func decodeCodex(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	c.CannotWait = c.EventName == "Interrupt" // Codex ends that hook after 3 s
	if c.Message != nil {
		c.Message.Invokes = mentionsSkill(c.Message.Text)
	}
	if p.Has("agent_id") { // a sub-agent's own transcript shows its task as a user's message
		c.Transcript = ""
	}
	if p.Get("tool_target_is_remote").Bool() {
		c.Actions = nil
	}
	return c
}

// mentionsSkill reports whether text invokes the skill in Codex: by the slash command, or by $NAME anywhere in it.
func mentionsSkill(text string) bool {
	isMention := func(word string) bool {
		word, _, _ = strings.Cut(strings.TrimPrefix(word, "["), "](") // the UI may make it a link
		name, mentioned := strings.CutPrefix(strings.TrimRight(word, ".,:;!"), "$")
		return mentioned && isSkill(name)
	}
	return startsWithCommand(text) ||
		strings.Contains(text, call.Skill) && slices.ContainsFunc(strings.Fields(text), isMention)
}

// codexRecord reads a line of Codex's transcript, which has a user's message in either of two forms of event.
func codexRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "event_msg" {
		return call.Message{}, false
	}
	var text string
	if payload := line.Get("payload"); payload.Get("type").Str == "user_message" {
		text = payload.Get("message").Str
	} else if payload.Get("item.type").Str == "UserMessage" {
		text = rawjson.JoinText(payload.Get("item.content"))
	}
	return call.Message{Text: text, Invokes: mentionsSkill(text), Time: timeOf(line.Get("timestamp"))}, isTyped(text)
}
