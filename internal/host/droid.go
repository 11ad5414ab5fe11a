package host

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/workspace"
)

const droidHomeVariable = "FACTORY_HOME_OVERRIDE"

// droid is known by the names of its permission modes, since its payloads are otherwise like Claude Code's.
var droid = Host{
	Name:  "droid",
	Title: "Factory Droid",
	CLI:   "droid",
	Tools: &Tools{
		Edit:    []string{"Create", "Edit", "MultiEdit", "ApplyPatch"},
		Shell:   []string{"Execute"},
		Dialect: call.Native,
		Wait:    []string{"Task", "AskUser"},
		MCP:     ".*__.*",
	},
	OwnDirs: []string{"~/.factory/{specs,docs,memories.md}", ".factory/{docs,memories.md}"},
	Setup: Setup{
		Programs: []string{"droid"}, Signs: []string{".factory", "~/.factory"},
		// Creating hooks.json would switch off the hooks in settings.json.
		Project: ".factory/settings.json", User: "~/.factory/settings.json",
		Preferred: []string{".factory/hooks.json", "~/.factory/hooks.json"}, BareFile: "hooks.json",
		HomeVariable: droidHomeVariable, HomeDir: "~",
		Skills: ".factory/skills", UserSkills: "~/.factory/skills",
		Rejects: TrailingComma | BOM,
		Root:    "hooks", Events: claudeEvents, Entry: typedEntry, HasMatchers: true,
		Step: "restart droid, or review the change under /hooks",
	},
	hooksOff: droidHooksOff,
	detect: func(p rawjson.Object) bool {
		return oneOf(p.Text("permission_mode"), "off", "spec", "auto-low", "auto-medium", "auto-high")
	},
	// This decoder never lets the hook ask, since Droid would run the command.
	decode: decodeClaudeShape,
	encode: encodeClaude,
	record: droidRecord,
}

// droidRecord reads a line of Droid's transcript, in which one message may hold reminders beside what the user typed.
func droidRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "message" || line.Get("message.role").Str != "user" {
		return call.Message{}, false
	}
	var text string
	invokes := false
	for part := range rawjson.Items(line.Get("message.content")) {
		part := part.Str + part.Get("text").Str
		// A skill that the user has chosen stands before the rest of the line, in place of the command.
		if notice, rest, found := strings.Cut(part, "</system-notification>"); found {
			invokes = invokes || strings.Contains(notice, "user has selected") && isSkill(InsideTag(notice, "name"))
			part = strings.TrimSpace(rest)
		}
		if isTyped(part) { // reminders come as parts of the same message
			text += part
		}
	}
	m, ok := recordedMessage(text, line.Get("timestamp"), true)
	m.Invokes = m.Invokes || invokes
	return m, ok || invokes
}

// droidHooksOff finds hooksDisabled in the project's or the user's files, at the top or among the hooks.
func droidHooksOff(s Site) string {
	for _, dir := range []string{workspace.Root(s.Dir), DroidHome()} {
		in := func(name string) string { return filepath.Join(dir, ".factory", name) }
		files := []string{in("settings.local.json"), in("settings.json"), in("hooks.json")}
		if why := cmp.Or(offByAny("hooksDisabled", files...), offByAny("hooks.hooksDisabled", files...)); why != "" {
			return why
		}
	}
	return ""
}

// DroidHome returns the folder that holds .factory.
func DroidHome() string { return homeFolder(droidHomeVariable, "") }
