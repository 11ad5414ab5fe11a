package host

import (
	"cmp"
	_ "embed" // for the plugin
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

//go:embed opencode.js
var openCodePlugin string

// OpenCode has no command hooks. A plugin sends the arguments of its callbacks.
var opencode = Host{
	Name:  "opencode",
	Title: "OpenCode",
	Tools: &Tools{
		Edit:  []string{"write", "edit", "multiedit", "apply_patch", "patch"},
		Shell: []string{"bash"},
	},
	OwnDirs: []string{"~/.local/share/opencode/plans", ".opencode/plans"},
	Setup: Setup{
		Programs: []string{"opencode"}, Signs: []string{".opencode", "opencode.json*", "~/.config/opencode"},
		Project: ".opencode/plugins/loopguard.js", User: "~/.config/opencode/plugins/loopguard.js",
		HomeVariable: "XDG_CONFIG_HOME", HomeDir: "~/.config",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Plugin, Source: &openCodePlugin,
		Events: []Event{
			{Name: "tool.execute.before", Kind: call.BeforeTool}, {Name: "chat.message", Kind: call.Prompt},
		},
		Sample: `{"input":{"tool":"write"},"output":{"args":{}}}`,
	},
	Headless: Headless{
		Program: "opencode", Preference: 6, Signs: []string{"OPENCODE"},
		Always: []string{"run", "--format", "json"},
		// Its plan agent lets the shell write.
		ReaderEnv: []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny","task":"deny"}`},
		Read:      readOpenCode, ReportsCost: true,
	},
	detect: func(p object) bool { return p.get("input").IsObject() && p.has("output") },
	decode: decodeOpenCode,
	encode: func(_ call.Call, v call.Verdict) Reply { return encodeAntigravity(call.Call{}, v) },
}

func decodeOpenCode(h *Host, p object) call.Call {
	input, output := fields(p.get("input")), fields(p.get("output"))
	c := call.Call{ID: input.text("callID"), Session: input.text("sessionID"), Dir: p.text("directory")}
	if input.has("tool") {
		c.Event = call.BeforeTool
		h.Tools.read(&c, input.text("tool"), output.get("args"))
		return c
	}
	c.Event = call.Prompt
	var typed []string
	for part := range items(output.get("parts")) {
		if text := part.Get("text").Str; text != "" && !part.Get("synthetic").Bool() {
			typed = append(typed, text)
		}
	}
	c.Message = message(strings.Join(typed, "\n"))
	if c.Message != nil {
		c.Message.Invokes = c.Message.Invokes || isSkill(input.text("command")) || expandsSkill(c.Message.Text)
	}
	return c
}

func readOpenCode(event gjson.Result, a *Answer) {
	switch part := event.Get("part"); event.Get("type").Str {
	case "text":
		a.Text = part.Get("text").Str
	case "step_finish":
		a.Cost += part.Get("cost").Float()
		a.Tokens += sum(part.Get("tokens"), "input", "output", "reasoning", "cache.read", "cache.write")
	case "error":
		a.Error = cmp.Or(event.Get("error.data.message").Str, event.Get("error.name").Str)
		a.Limited = event.Get("error.data.statusCode").Int() == 429
	}
}
