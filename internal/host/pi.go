package host

import (
	_ "embed" // for the extension
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

//go:embed pi.js
var piExtension string

const piHomeVariable = "PI_CODING_AGENT_DIR"

// pi has no command hooks. Its extension sends the hook each event, with a little of the event's context.
var pi = Host{
	Name:  "pi",
	Title: "pi",
	CLI:   "pi",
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
			{Name: "tool_result", Kind: call.AfterTool}, {Name: "agent_end", Kind: call.Stop},
		},
		Step:        "start pi in the project's root, and trust the folder: until then it skips the extension",
		ProjectStep: true, StartFolderOnly: true,
		Distrust: piObstacle,
		Sample:   `{"event":{"type":"tool_call","toolName":"write"},"ctx":{}}`,
	},
	detect: func(p rawjson.Object) bool { return p.Get("event").IsObject() && p.Has("ctx") },
	decode: decodePi,
	encode: encodeOpenCode,
}

// decodePi does not take a prompt that another extension has sent for the user's.
func decodePi(h *Host, p rawjson.Object) call.Call {
	event, ctx := rawjson.Fields(p.Get("event")), rawjson.Fields(p.Get("ctx"))
	c := call.Call{EventName: event.Text("type"), ID: event.Text("toolCallId")}
	c.Event = h.Setup.KindOf(c.EventName)
	c.Session, c.Dir = ctx.Text("session_id"), ctx.Text("cwd")
	if c.Event == call.Prompt && event.Text("source") != "extension" {
		c.Message = typedMessage(event.Text("text"))
	}
	if c.Event == call.AfterTool {
		c.TakesNote, c.Result = true, resultText(event.Get("content"), event.Get("isError"))
	}
	h.Tools.decodeTool(&c, event.Text("toolName"), event.Get("input"))
	if len(c.Actions) == 1 && c.Actions[0].Kind == call.Edit {
		c.Actions[0].Text = strings.TrimPrefix(c.Actions[0].Text, "@") // as pi does
	}
	return c
}

func piHome() string { return homeFolder(piHomeVariable, ".pi/agent") }

// PiTrusts reports whether pi trusts dir, by the nearest folder for which the user has saved a choice.
func PiTrusts(dir string) bool {
	saved := rawjson.Fields(settings.Read(filepath.Join(piHome(), "trust.json")))
	for folder := range workspace.Upward(dir) {
		if saved.Has(folder) {
			return saved.Get(folder).Bool()
		}
	}
	return settings.Read(filepath.Join(piHome(), "settings.json")).Get("defaultProjectTrust").Str == "always"
}

// piObstacle finds a project that is not trusted, and an extension that the settings beside it exclude.
func piObstacle(i Installed) Obstacle {
	if !i.User && !PiTrusts(i.Root) {
		return untrustedFolder
	}
	folder := filepath.Dir(filepath.Dir(i.File))
	file := filepath.Join(folder, "settings.json")
	for entry := range rawjson.Items(settings.Read(file).Get("extensions")) {
		if piExcludes(entry, i.File) {
			return Obstacle{Why: keptOff(rawjson.Quote(entry.Str), file), Fix: takeItOut}
		}
	}
	return Obstacle{}
}

// piExcludes reports whether an entry in pi's list of extensions excludes file. A - excludes a path, and a ! a glob.
func piExcludes(entry gjson.Result, file string) bool {
	if !startsWithAny(entry.Str, "-", "!") {
		return false
	}
	folder, name := path.Split(filepath.ToSlash(entry.Str[1:]))
	fits, _ := path.Match(name, filepath.Base(file)) // a bad pattern excludes nothing
	return fits && oneOf(path.Base(folder), ".", "**", "extensions")
}
