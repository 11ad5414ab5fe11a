package host

import (
	_ "embed" // for the extension
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

//go:embed pi.js
var piExtension string

const piHomeVariable = "PI_CODING_AGENT_DIR"

var pi = Host{
	Name:  "pi",
	Title: "pi",
	Tools: &Tools{
		Edit:       []string{"write", "edit"},
		Shell:      []string{"bash"},
		PowerShell: []string{"powershell"},
		MCP:        "mcp__.*",
	},
	Setup: Setup{
		Programs: []string{"pi"}, Signs: []string{".pi", "~/.pi/agent"},
		Project: ".pi/extensions/loopguard.js", User: "~/.pi/agent/extensions/loopguard.js",
		HomeVariable: piHomeVariable, HomeDir: "~/.pi/agent",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Plugin, Source: &piExtension,
		Events: []Event{
			{Name: "tool_call", Kind: call.BeforeTool}, {Name: "input", Kind: call.Prompt},
			{Name: "tool_result", Kind: call.AfterTool},
		},
		Step:        "start pi in the project's root, and trust the folder: until then it skips the extension",
		ProjectStep: true,
		Distrust:    piDistrust,
		Sample:      `{"event":{"type":"tool_call","toolName":"write"},"ctx":{}}`,
	},
	Headless: &piHeadless,
	detect:   func(p object) bool { return p.get("event").IsObject() && p.has("ctx") },
	decode:   decodePi,
	encode:   encodeOpenCode,
}

func decodePi(h *Host, p object) call.Call {
	event, ctx := fields(p.get("event")), fields(p.get("ctx"))
	c := call.Call{EventName: event.text("type"), ID: event.text("toolCallId")}
	c.Event, c.Session, c.Dir = h.Setup.KindOf(c.EventName), ctx.text("session_id"), ctx.text("cwd")
	if c.Event == call.Prompt && event.text("source") != "extension" {
		c.Message = message(event.text("text"))
	}
	if c.Event == call.AfterTool {
		c.TakesNote, c.Result = true, resultText(event.get("content"), event.get("isError"))
	}
	h.Tools.read(&c, event.text("toolName"), event.get("input"))
	if len(c.Actions) == 1 && c.Actions[0].Kind == call.Edit {
		c.Actions[0].Text = strings.TrimPrefix(c.Actions[0].Text, "@") // as pi does
	}
	return c
}

func piHome() string { return folderOf(piHomeVariable, ".pi/agent") }

// piTrusts goes by the nearest folder of which a choice has been saved.
func piTrusts(dir string) bool {
	saved := fields(readSettings(filepath.Join(piHome(), "trust.json")))
	for folder := range workspace.Upward(dir) {
		if saved.has(folder) {
			return saved.get(folder).Bool()
		}
	}
	return readSettings(filepath.Join(piHome(), "settings.json")).Get("defaultProjectTrust").Str == "always"
}

func piDistrust(i Installed) Obstacle {
	if !i.User && !piTrusts(i.Root) {
		return untrustedFolder
	}
	folder := filepath.Dir(filepath.Dir(i.File))
	settings := filepath.Join(folder, "settings.json")
	for entry := range items(readSettings(settings).Get("extensions")) {
		if excludes(entry, i.File) {
			return Obstacle{Why: keptOff(quote(entry.Str), settings), Fix: takeItOut}
		}
	}
	return Obstacle{}
}

// excludes reads an entry of a list in pi's settings: - is before a path, and ! before a glob.
func excludes(entry gjson.Result, file string) bool {
	if !startsWithAny(entry.Str, "-", "!") {
		return false
	}
	folder, name := path.Split(filepath.ToSlash(entry.Str[1:]))
	fits, _ := path.Match(name, filepath.Base(file)) // a bad pattern excludes nothing
	return fits && oneOf(path.Base(folder), ".", "**", "extensions")
}
