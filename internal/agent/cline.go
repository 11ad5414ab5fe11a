package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

// Headless, Cline can use a tool only if it approves all that it has, so it is held by the tools that it is given.
var clineDriver = driver{
	Host:      host.Named("cline"),
	TakesHook: true, ReportsCost: true, ShellOrNone: true,
	LoginFix:   "run cline auth",
	AccountFix: "add credit with the provider of its model, or run cline auth for another",

	// Left alone it gives up after three refused calls in a row, before the agent can say what it needs.
	always: []string{"--json", "--auto-approve", "true", "--retries", "10"},
	writer: clineWriter,
	reader: clineReader,
	last: func(l *launch) {
		l.set("CLINE_SESSION_BACKEND_MODE", "local") // its daemon has neither our settings nor the role
		l.add("Do what the text below says.")        // it reads stdin only beside a prompt
	},
	offFlags: []string{"--config", "--data-dir", "--zen", "-z"},
	read:     readCline,
}

func clineWriter(l *launch) {
	l.add("--act")
	if !l.Shell {
		disableClineTools(l, "run_commands")
	}
	if l.Binary == "" {
		return
	}
	// No flag adds a plugin, so it gets a folder of links to all that is the user's, with one more.
	theirs, ours := host.ClineHome(), filepath.Join(l.Private, "home")
	l.check(os.MkdirAll(host.ClineData(), 0o700)) // or it would make that in ours
	plugin := strings.Replace(l.plugin(), `name: "loopguard"`, `name: "loopguard-run"`, 1)
	l.write("home/plugins/loopguard-run.js", plugin)
	// It loads no plugin through a link, but it does load those that a package names.
	yours := rawjson.ListOf(clinePluginsIn(filepath.Join(theirs, "plugins")))
	l.write("home/plugins/yours/package.json", `{"cline":{"plugins":[{"paths":`+yours+`}]}}`)
	l.linkAll(theirs, ours, ".")
	l.set(host.ClineHomeVariable, ours)
}

// clinePluginsIn lists the modules that Cline would load from a folder of plugins.
func clinePluginsIn(folder string) (modules []string) {
	entries, _ := os.ReadDir(folder) // the user may have no such folder
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
		case entry.IsDir() && !workspace.Exists(filepath.Join(path, "plugin.json")): // that is another kind
			modules = append(modules, clinePackage(path)...)
		case entry.Type().IsRegular() && oneOf(filepath.Ext(path), ".js", ".ts"):
			modules = append(modules, path)
		}
	}
	return modules
}

func clinePackage(folder string) (modules []string) {
	manifest := settings.Read(filepath.Join(folder, "package.json"))
	for _, name := range manifest.Get("cline.plugins.#.paths|@flatten").Array() {
		modules = append(modules, workspace.Join(folder, name.Str))
	}
	if modules == nil {
		return clinePluginsIn(folder)
	}
	return modules
}

func clineReader(l *launch) {
	l.add("--plan")
	disableClineTools(l, "run_commands", "editor", "apply_patch", "spawn_agent", "ux_verifier", "team_spawn_teammate")
	l.set("CLINE_MCP_SETTINGS_PATH", l.write("mcp.json", `{"mcpServers":{}}`))
}

func disableClineTools(l *launch, tools ...string) {
	ours := gjson.Parse(rawjson.ObjectOf("disabledTools", rawjson.ListOf(tools)))
	l.set(host.ClineSettingsVariable, l.write("settings.json", rawjson.Merge(settings.Read(host.ClineSettings()), ours)))
}

func readCline(line gjson.Result, s *stream) bool {
	e := rawjson.Fields(line)
	switch kind := e.Text("type"); kind {
	case "agent_event":
		readClineEvent(rawjson.Fields(e.Get("event")), s)
	case "run_result":
		if reason := e.Text("finishReason"); reason != "completed" && s.answer.Failure.Class == "" {
			s.fail(report{message: cmp.Or(e.Text("text"), "it ended: "+reason)})
		}
	default:
		return oneOf(kind, "hook_event", "run_start", "team_event")
	}
	return true
}

func readClineEvent(e rawjson.Object, s *stream) {
	switch e.Text("type") + " " + e.Text("contentType") {
	case "content_start tool":
		s.called(e.Text("toolCallId"), e.Text("toolName"), clineSubject(e.Get("input")))
	case "content_end tool":
		readClineResult(e, s)
	case "content_end text":
		if !e.Has("parentAgentId") { // a sub-agent speaks to its parent
			s.said(e.Text("text"))
		}
	case "usage ":
		s.spend("", e.Get("inputTokens").Int()+e.Get("outputTokens").Int(), e.Get("cost").Float())
		s.answer.Priced = s.answer.Cost > 0
	case "error ":
		r := report{message: e.Get("error").Get("message").Str, detail: e.Text("errorClass")}
		if r.detail == "auth" {
			r.status = 401
		}
		s.fail(r)
	}
}

// clineSubject also reads the tools that take a list.
func clineSubject(input gjson.Result) string {
	var parts []string
	for item := range rawjson.Items(rawjson.Fields(input).Get("commands", "files", "queries")) {
		parts = append(parts, cmp.Or(item.Str, subjectOf(item)))
	}
	return cmp.Or(strings.Join(parts, "; "), subjectOf(input))
}

func readClineResult(e rawjson.Object, s *stream) {
	output := e.Get("output")
	reason := cmp.Or(output.Get("error").Str, output.Get(`#(error!="").error`).Str, e.Text("error"))
	if reason == "" {
		s.returned(e.Text("toolCallId"), Succeeded, "")
		return
	}
	s.erred(e.Text("toolCallId"), reason, containsAny(reason, "rejected before execution", "requires approval"))
}
