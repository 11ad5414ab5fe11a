package host

import (
	_ "embed" // for the plugin
	"strings"

	"loopguard/internal/call"
)

//go:embed opencode.js
var openCodePlugin string

var openCodeEvents = []Event{
	{Name: "tool.execute.before", Kind: call.BeforeTool}, {Name: "chat.message", Kind: call.Prompt},
	{Name: "tool.execute.after", Kind: call.AfterTool},
}

const openCodeSample = `{"input":{"tool":"write"},"output":{"args":{}}}`

// OpenCode has no command hooks. A plugin sends the arguments of its callbacks.
var opencode = Host{
	Name:  "opencode",
	Title: "OpenCode",
	Tools: &Tools{
		Edit:  []string{"write", "edit", "multiedit", "apply_patch", "patch"},
		Shell: []string{"bash"},
		Wait:  []string{"task", "question"},
		MCP:   ".*_.*",
	},
	OwnDirs: []string{"~/.local/share/opencode/plans", ".opencode/plans"},
	Setup: Setup{
		Programs: []string{"opencode"}, Signs: []string{".opencode", "opencode.json*", "~/.config/opencode"},
		Project: ".opencode/plugins/loopguard.js", User: "~/.config/opencode/plugins/loopguard.js",
		HomeVariable: "XDG_CONFIG_HOME", HomeDir: "~/.config",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Plugin, Source: &openCodePlugin,
		Events: openCodeEvents, Sample: openCodeSample,
		Distrust: func(i Installed) Obstacle { return projectOffBy("OPENCODE_DISABLE_PROJECT_CONFIG", i) },
	},
	offVariables: []string{"OPENCODE_PURE"},
	Headless:     &openCodeHeadless,
	detect:       func(p object) bool { return p.get("input").IsObject() && p.has("output") },
	decode:       decodeOpenCode,
	encode:       encodeOpenCode,
}

func decodeOpenCode(h *Host, p object) call.Call {
	input, output := fields(p.get("input")), fields(p.get("output"))
	c := call.Call{ID: input.text("callID"), Session: input.text("sessionID"), Dir: p.text("directory")}
	c.SubAgent = p.get("subAgent").Bool()
	if input.has("args") && !output.has("args") {
		c.Event, c.TakesNote = call.AfterTool, true
		c.Result = resultText(p.get("output"))
		h.Tools.read(&c, input.text("tool"), input.get("args"))
		return c
	}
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
	c.Message = message(unquote(strings.Join(typed, "\n"))) // "run" puts an argument in quotes
	if c.Message != nil {
		c.Message.Invokes = c.Message.Invokes || isSkill(input.text("command")) || expandsSkill(c.Message.Text)
	}
	return c
}

func encodeOpenCode(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return jsonReply("note", quote(v.Note))
	}
	return encodeAntigravity(call.Call{}, v)
}
