package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
	"loopguard/internal/workspace"
)

// hermes has no project file, so its hook is always the user's. It gives a hook no results.
var hermes = Host{
	Name:  "hermes",
	Title: "Hermes",
	CLI:   "hermes",
	Tools: &Tools{
		Edit:     []string{"write_file", "patch"},
		Shell:    []string{"terminal"},
		Python:   []string{"execute_code"},
		Schedule: []string{"cronjob", "cronjob_manage"},
		Typed:    []string{"process", "process_manage"},
		MCP:      "mcp_.*",
	},
	OwnDirs: []string{"~/.hermes/{memories,plans}", ".hermes/plans"},
	Setup: Setup{
		Programs: []string{"hermes"}, Signs: []string{"~/.hermes"},
		User: "~/.hermes/config.yaml", HomeVariable: "HERMES_HOME", HomeDir: "~/.hermes", WindowsHome: "hermes",
		UserSkills: "~/.hermes/skills",
		Format:     YAML, Root: "hooks", HasMatchers: true,
		Events: []Event{
			{Name: "pre_tool_call", Kind: call.BeforeTool},
			{Name: "pre_llm_call", Kind: call.Prompt},
			{Name: "on_session_end", Kind: call.Stop}, // in spite of its name, it follows each turn
		},
		Entry: `{"command":%s,"timeout":300}`,
		Step: "run hermes --accept-hooks once, then restart the gateway from a terminal: " +
			"it skips hooks that were not accepted",
		Distrust: hermesObstacle, OnWindows: NoShell,
		Sample: `{"hook_event_name":"pre_tool_call","tool_name":"write_file"}`,
	},
	hooksOff: hermesHooksOff,
	detect: func(p rawjson.Object) bool {
		return oneOf(p.Text("hook_event_name"), "pre_tool_call", "post_tool_call", "pre_llm_call", "on_session_end")
	},
	decode: decodeHermes,
	encode: encodeHermes,
}

// decodeHermes also says whether a call can move Hermes's terminal to another folder, which the hook has to follow by
// itself from one call to the next.
func decodeHermes(h *Host, p rawjson.Object) call.Call {
	const invoked = `[IMPORTANT: The user has invoked the "` + call.Skill + `" skill`
	extra := rawjson.Fields(p.Get("extra"))
	c := call.Call{ID: extra.Text("tool_call_id"), Session: p.Text("session_id"), Dir: p.Text("cwd")}
	// The payload has the folder of Hermes itself. Its terminal starts in TERMINAL_CWD, and stays where a cd leaves it.
	if start := os.Getenv("TERMINAL_CWD"); start != "" {
		c.Dir = workspace.Join(c.Dir, start)
	}
	c.KeepsDir = c.Session != ""
	switch p.Text("hook_event_name") {
	case "pre_tool_call", "":
		c.Event = call.BeforeTool
		h.Tools.decodeTool(&c, p.Text("tool_name"), p.Get("tool_input"))
		args := rawjson.Fields(p.Get("tool_input"))
		c.MovesDir = c.Tool == "terminal" && !args.Get("background").Bool() && args.Text("workdir") == ""
	case "pre_llm_call":
		c.Event = call.Prompt
		m := typedMessage(rawjson.JoinText(extra.Get("user_message")))
		if m != nil && extra.Text("platform") != "subagent" {
			m.Invokes = m.Invokes || startsWithAny(m.Text, invoked)
			c.Message = m
		}
	case "on_session_end":
		c.Event, c.SubAgent = call.Stop, extra.Text("platform") == "subagent"
	}
	return c
}

// encodeHermes never asks: some builds drop that reply and run the call.
func encodeHermes(_ call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return Reply{}
	}
	return jsonReply("action", `"block"`, "message", rawjson.Quote(v.Reason))
}

func hermesHome() string { return resolveHome("HERMES_HOME", "~/.hermes", "hermes") }

// hermesVariable returns a variable as Hermes sees it: from its .env file, or else from the environment.
func hermesVariable(name string) string {
	for line := range strings.Lines(settings.ReadText(filepath.Join(hermesHome(), ".env"))) {
		if value, found := strings.CutPrefix(strings.TrimPrefix(line, "export "), name+"="); found {
			return strings.Trim(value, "\"' \n")
		}
	}
	return os.Getenv(name)
}

func hermesHooksOff(Site) string {
	for _, name := range []string{"HERMES_SAFE_MODE", "HERMES_IGNORE_USER_CONFIG"} {
		if isYes(hermesVariable(name)) {
			return name + " keeps the hook off; unset it"
		}
	}
	return ""
}

// hermesAccepts reports whether the user has accepted the hook, or all hooks. Hermes skips any other.
func hermesAccepts(config ast.Node, hook Hook) bool {
	if isYes(yamlText(yamlAt(config, "hooks_auto_accept"))) || isYes(hermesVariable("HERMES_ACCEPT_HOOKS")) {
		return true
	}
	approvals := settings.Read(filepath.Join(hermesHome(), "shell-hooks-allowlist.json")).Get("approvals").Array()
	return slices.ContainsFunc(approvals, func(a gjson.Result) bool {
		return a.Get("event").Str == hook.Event && a.Get("command").Str == hook.Command
	})
}

// hermesObstacle finds a hook that the user has not accepted. The gateway cannot ask, so it skips such a hook.
func hermesObstacle(i Installed) Obstacle {
	for _, hook := range i.Hooks {
		if !hermesAccepts(readYAML(i.File), hook) {
			return Obstacle{Why: "the " + hook.Event + " hook is not trusted yet, so the gateway skips it"}
		}
	}
	return Obstacle{}
}

// AcceptedHermesHook returns the line with which Hermes runs loopguard before each tool, or "" if there is none that
// the user has accepted.
func AcceptedHermesHook() string {
	top := readYAML(filepath.Join(hermesHome(), "config.yaml"))
	entries, _ := yamlAt(yamlAt(top, "hooks"), "pre_tool_call").(*ast.SequenceNode)
	if entries == nil {
		return ""
	}
	for _, entry := range entries.Values {
		hook := Hook{Event: "pre_tool_call", Command: yamlText(yamlAt(entry, "command"))}
		if hermesAccepts(top, hook) && strings.Contains(hook.Command, " hook --host hermes") {
			return hook.Command
		}
	}
	return ""
}

// readYAML returns the top node of a YAML file, or nil if the file cannot be read or parsed.
func readYAML(path string) ast.Node {
	file, err := parser.ParseBytes([]byte(settings.ReadText(path)), 0)
	if err != nil || len(file.Docs) == 0 {
		return nil
	}
	return file.Docs[0].Body
}

// yamlAt returns the value of key in a mapping, or nil.
func yamlAt(node ast.Node, key string) ast.Node {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, member := range mapping.Values {
			if yamlText(member.Key) == key {
				return member.Value
			}
		}
	}
	return nil
}

func yamlText(node ast.Node) string {
	if node == nil {
		return ""
	}
	return node.GetToken().Value
}
