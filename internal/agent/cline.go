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

// clineDriver limits Cline by the tools that it is given, because headless it can use a tool only if it approves all of
// them.
var clineDriver = driver{
	Host:      host.Named("cline"),
	takesHook: true, reportsCost: true, shellOrNone: true,
	loginFix:   "run cline auth",
	accountFix: "add credit with the provider of its model, or run cline auth for another",

	projectSettings: []string{".cline/plugins", ".cline/hooks", ".clinerules/hooks", ".clineignore"},

	// By default Cline gives up after three refused calls in a row, before the agent can say what it needs.
	args:        []string{"--json", "--auto-approve", "true", "--retries", "10"},
	setUpWriter: clineWriter,
	setUpReader: clineReader,
	setUpLast: func(l *launch) {
		// Cline's daemon would have neither this run's settings nor its role.
		l.setEnv("CLINE_SESSION_BACKEND_MODE", "local")
		// Cline reads stdin only if it is given a prompt too.
		l.addArgs("Do what the text below says.")
	},
	hookOffFlags: []string{"--config", "--data-dir", "--zen", "-z"},
	readEvent:    readCline,
}

// clineWriter gives the hook as a plugin under a name of its own, since the user may have installed the usual one too.
func clineWriter(l *launch) {
	l.addArgs("--act")
	if !l.hasShell {
		disableClineTools(l, "run_commands")
	}
	if l.binary == "" {
		return
	}
	// No flag adds a plugin, so Cline gets a home with the hook's plugin and links to all that is the user's.
	theirs, ours := host.ClineHome(), filepath.Join(l.privateDir, "home")
	// Without a data folder to link to, Cline would make one in the run's home, and lose it.
	l.addError(os.MkdirAll(host.ClineData(), 0o700))
	plugin := strings.Replace(l.plugin(), `name: "loopguard"`, `name: "loopguard-run"`, 1)
	l.writePrivate("home/plugins/loopguard-run.js", plugin)
	// Cline loads no plugin through a link, so the user's plugins are named in a package instead.
	yours := rawjson.ListOf(clinePluginsIn(filepath.Join(theirs, "plugins")))
	l.writePrivate("home/plugins/yours/package.json", `{"cline":{"plugins":[{"paths":`+yours+`}]}}`)
	l.linkAll(theirs, ours, ".")
	l.setEnv(host.ClineHomeVariable, ours)
}

// clinePluginsIn lists the modules that Cline would load from a folder of plugins.
func clinePluginsIn(folder string) (modules []string) {
	entries, _ := os.ReadDir(folder) // the user may have no such folder
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
		case entry.IsDir() && !workspace.Exists(filepath.Join(path, "plugin.json")): // plugin.json marks another kind
			modules = append(modules, clinePackage(path)...)
		case entry.Type().IsRegular() && oneOf(filepath.Ext(path), ".js", ".ts"):
			modules = append(modules, path)
		}
	}
	return modules
}

// clinePackage lists the modules that a folder's package.json names as plugins, or else those in the folder.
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

// clineReader takes away each tool that could write, whether by itself, through another agent or through an MCP server.
func clineReader(l *launch) {
	l.addArgs("--plan")
	disableClineTools(l, "run_commands", "editor", "apply_patch", "spawn_agent", "ux_verifier", "team_spawn_teammate")
	l.setEnv("CLINE_MCP_SETTINGS_PATH", l.writePrivate("mcp.json", `{"mcpServers":{}}`))
}

// disableClineTools points Cline at a copy of the user's settings in which the tools are disabled too.
func disableClineTools(l *launch, tools ...string) {
	ours := gjson.Parse(rawjson.ObjectOf("disabledTools", rawjson.ListOf(tools)))
	merged := rawjson.Merge(settings.Read(host.ClineSettings()), ours)
	l.setEnv(host.ClineSettingsVariable, l.writePrivate("settings.json", merged))
}

// readCline reads a line of Cline's stream. The final result counts as a failure only if no error has said more.
func readCline(line gjson.Result, s *stream) bool {
	e := rawjson.Fields(line)
	switch kind := e.Text("type"); kind {
	case "agent_event":
		readClineEvent(rawjson.Fields(e.Get("event")), s)
	case "run_result":
		if reason := e.Text("finishReason"); reason != "completed" && s.answer.Failure.Class == "" {
			s.fail(errorReport{message: cmp.Or(e.Text("text"), "it ended: "+reason)})
		}
	default:
		return oneOf(kind, "hook_event", "run_start", "team_event")
	}
	return true
}

// readClineEvent reads the event inside an agent_event. Cline gives no HTTP status, so a bad login is made a 401 here.
func readClineEvent(e rawjson.Object, s *stream) {
	switch e.Text("type") + " " + e.Text("contentType") {
	case "content_start tool":
		s.startCall(e.Text("toolCallId"), e.Text("toolName"), clineSubject(e.Get("input")))
	case "content_end tool":
		readClineResult(e, s)
	case "content_end text":
		if !e.Has("parentAgentId") { // a sub-agent's words are not the answer
			s.addMessage(e.Text("text"))
		}
	case "usage ":
		s.addUsage("", e.Get("inputTokens").Int()+e.Get("outputTokens").Int(), e.Get("cost").Float())
		s.answer.Priced = s.answer.Cost > 0
	case "error ":
		r := errorReport{message: e.Get("error").Get("message").Str, detail: e.Text("errorClass")}
		if r.detail == "auth" {
			r.status = 401
		}
		s.fail(r)
	}
}

// clineSubject is subjectOf for Cline, some of whose tools take a list of commands, files or queries.
func clineSubject(input gjson.Result) string {
	var parts []string
	for item := range rawjson.Items(rawjson.Fields(input).Get("commands", "files", "queries")) {
		parts = append(parts, cmp.Or(item.Str, subjectOf(item)))
	}
	return cmp.Or(strings.Join(parts, "; "), subjectOf(input))
}

// readClineResult ends a call. Its error may be on the event, on the output, or on one item of a tool that takes a
// list.
func readClineResult(e rawjson.Object, s *stream) {
	output := e.Get("output")
	reason := cmp.Or(output.Get("error").Str, output.Get(`#(error!="").error`).Str, e.Text("error"))
	if reason == "" {
		s.endCall(e.Text("toolCallId"), Succeeded, "")
		return
	}
	refused := containsAny(reason, "rejected before execution", "requires approval")
	s.endCallWithError(e.Text("toolCallId"), reason, refused)
}
