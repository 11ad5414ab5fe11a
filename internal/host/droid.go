package host

import (
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var droid = Host{
	Name:  "droid",
	Title: "Factory Droid",
	Tools: &Tools{
		Edit:  []string{"Create", "Edit", "MultiEdit", "ApplyPatch"},
		Shell: []string{"Execute"},
		Wait:  []string{"Task", "AskUser"},
		MCP:   ".*__.*",
	},
	OwnDirs: []string{"~/.factory/{specs,docs,memories.md}", ".factory/{docs,memories.md}"},
	Setup: Setup{
		Programs: []string{"droid"}, Signs: []string{".factory", "~/.factory"},
		// Creating hooks.json would switch off the hooks in settings.json.
		Project: ".factory/settings.json", User: "~/.factory/settings.json", Preferred: "hooks.json",
		Skills: ".factory/skills", UserSkills: "~/.factory/skills",
		Root: "hooks", Events: claudeEvents, Entry: typedEntry, HasMatchers: true,
		Step: "restart droid, or review the change under /hooks",
	},
	detect: func(p object) bool {
		return oneOf(p.text("permission_mode"), "off", "spec", "auto-low", "auto-medium", "auto-high")
	},
	decode: decodeDocumented,
	encode: encodeClaude,
	record: droidRecord,
}

func droidRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "message" || line.Get("message.role").Str != "user" {
		return call.Message{}, false
	}
	var text string
	for part := range items(line.Get("message.content")) {
		if part := part.Str + part.Get("text").Str; isTyped(part) { // reminders come as parts of the same message
			text += part
		}
	}
	return recorded(text, line.Get("timestamp"), true)
}
