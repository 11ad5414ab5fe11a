package host

import (
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var qwen = Host{
	Name:  "qwen",
	Title: "Qwen Code",
	Tools: &Tools{
		Edit:     []string{"write_file", "edit", "notebook_edit", "replace"},
		Shell:    []string{"run_shell_command", "monitor"},
		Schedule: []string{"cron_create", "loop_wakeup"},
		Wait:     []string{"agent", "ask_user_question"},
		MCP:      "mcp__.*",
		Optional: []string{"replace"},
	},
	OwnDirs: []string{"~/.qwen/{tmp,plans,projects,memories,QWEN.md}", ".qwen/{tmp,plans}"},
	Setup: Setup{
		Programs: []string{"qwen"}, Signs: []string{".qwen", "~/.qwen"},
		Project: ".qwen/settings.json", User: "~/.qwen/settings.json",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Root: "hooks", Events: claudeEventsWithFailure, Entry: typedEntry, HasMatchers: true,
		Step:        "start qwen in the project's root: elsewhere it loads no project hook",
		ProjectStep: true,
	},
	Headless: &qwenHeadless,
	detect:   func(p object) bool { return p.has("timestamp") && p.has("permission_mode") },
	decode:   decodeQwen,
	encode:   encodeClaude,
	record:   qwenRecord,
}

func decodeQwen(h *Host, p object) call.Call {
	c := decodeClaudeShape(h, p)
	c.Asking = askingUnless(p, "yolo")
	if m := c.Message; m != nil {
		m.Invokes = m.Invokes || startsWithCommand(p.text("submitted_prompt")) || expandsSkill(m.Text)
	} else if c.Event == call.Prompt {
		c.Event = call.Ignored // the event also follows every tool result, with an empty prompt
	}
	return c
}

func qwenRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" {
		return call.Message{}, false
	}
	provenance := line.Get("provenance").Str
	m, ok := recorded(joinText(line.Get("message.parts")), line.Get("timestamp"), oneOf(provenance, "", "real_user"))
	m.Invokes = m.Invokes || expandsSkill(m.Text)
	return m, ok && !line.Get("isSidechain").Bool()
}
