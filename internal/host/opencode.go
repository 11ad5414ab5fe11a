package host

import (
	_ "embed" // for the plugin
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

//go:embed opencode.js
var openCodePlugin string

var openCodeEvents = []Event{
	{Name: "tool.execute.before", Kind: call.BeforeTool}, {Name: "chat.message", Kind: call.Prompt},
	{Name: "tool.execute.after", Kind: call.AfterTool}, {Name: "session.idle", Kind: call.Stop},
}

const openCodeSample = `{"input":{"tool":"write"},"output":{"args":{}}}`

// opencode has no command hooks. Its plugin sends the hook the arguments of each callback, as input and output.
var opencode = Host{
	Name:  "opencode",
	Title: "OpenCode",
	CLI:   "opencode",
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
	detect:       func(p rawjson.Object) bool { return p.Get("input").IsObject() && p.Has("output") },
	decode:       decodeOpenCode,
	encode:       encodeOpenCode,
}

// decodeOpenCode tells the events apart by where a tool's arguments are: in the output before it runs, and in the input
// after.
func decodeOpenCode(h *Host, p rawjson.Object) call.Call {
	input, output := rawjson.Fields(p.Get("input")), rawjson.Fields(p.Get("output"))
	c := call.Call{ID: input.Text("callID"), Session: input.Text("sessionID"), Dir: p.Text("directory")}
	c.SubAgent = p.Get("subAgent").Bool()
	// A sub-agent has a session of its own, but acts for the user of its parent's.
	if parent := p.Text("parentSession"); parent != "" {
		c.Agent, c.Session = c.Session, parent
	}
	if input.Text("event") == "session.idle" {
		c.Event = call.Stop
		return c
	}
	if input.Has("args") && !output.Has("args") {
		c.Event, c.TakesNote = call.AfterTool, true
		c.Result = resultText(p.Get("output"))
		h.Tools.decodeTool(&c, input.Text("tool"), input.Get("args"))
		return c
	}
	if input.Has("tool") {
		c.Event = call.BeforeTool
		h.Tools.decodeTool(&c, input.Text("tool"), output.Get("args"))
		return c
	}
	c.Event = call.Prompt
	if c.SubAgent { // the message is its task, which the user did not type
		return c
	}
	var typed []string
	for part := range rawjson.Items(output.Get("parts")) {
		if text := part.Get("text").Str; text != "" && !part.Get("synthetic").Bool() {
			typed = append(typed, text)
		}
	}
	c.Message = typedMessage(unquoteJSON(strings.Join(typed, "\n"))) // "run" puts an argument in quotes
	if c.Message != nil {
		c.Message.Invokes = c.Message.Invokes || isSkill(input.Text("command")) || expandsSkill(c.Message.Text)
	}
	return c
}

// encodeOpenCode answers the plugins of OpenCode, Kilo and pi, which read Antigravity's form of decision, or a note.
func encodeOpenCode(c call.Call, v call.Verdict) Reply {
	if hasNote(c, v) {
		return jsonReply("note", rawjson.Quote(v.Note))
	}
	return encodeAntigravity(call.Call{}, v)
}
