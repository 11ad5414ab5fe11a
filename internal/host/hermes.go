package host

import (
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
)

var hermes = Host{
	Name:  "hermes",
	Title: "Hermes",
	Tools: &Tools{
		Edit:     []string{"write_file", "patch"},
		Shell:    []string{"terminal"},
		Python:   []string{"execute_code"},
		Schedule: []string{"cronjob", "cronjob_manage"},
		MCP:      "mcp_.*",
	},
	OwnDirs: []string{"~/.hermes/{memories,plans}", ".hermes/plans"},
	Setup: Setup{
		Programs: []string{"hermes"}, Signs: []string{"~/.hermes"},
		User: "~/.hermes/config.yaml", HomeVariable: "HERMES_HOME", HomeDir: "~/.hermes",
		UserSkills: "~/.hermes/skills",
		Format:     YAML, Root: "hooks", HasMatchers: true,
		Events: []Event{
			{Name: "pre_tool_call", Kind: call.BeforeTool},
			{Name: "pre_llm_call", Kind: call.Prompt},
		},
		Entry: `{"command":%s,"timeout":300}`,
		Step: "run hermes --accept-hooks once, then restart the gateway from a terminal: " +
			"it skips hooks that were not accepted",
		Distrust: hermesDistrust,
		Sample:   `{"hook_event_name":"pre_tool_call","tool_name":"write_file"}`,
	},
	detect: func(p object) bool {
		return oneOf(p.text("hook_event_name"), "pre_tool_call", "post_tool_call", "pre_llm_call")
	},
	decode: decodeHermes,
	encode: encodeHermes,
}

func decodeHermes(h *Host, p object) call.Call {
	const invoked = `[IMPORTANT: The user has invoked the "` + call.Skill + `" skill`
	extra := fields(p.get("extra"))
	c := call.Call{ID: extra.text("tool_call_id"), Session: p.text("session_id"), Dir: p.text("cwd")}
	switch p.text("hook_event_name") {
	case "pre_tool_call", "":
		c.Event = call.BeforeTool
		h.Tools.read(&c, p.text("tool_name"), p.get("tool_input"))
	case "pre_llm_call":
		c.Event = call.Prompt
		if m := message(joinText(extra.get("user_message"))); m != nil && extra.text("platform") != "subagent" {
			m.Invokes = m.Invokes || startsWithAny(m.Text, invoked)
			c.Message = m
		}
	}
	return c
}

// encodeHermes never asks: some builds drop that reply and run the call.
func encodeHermes(_ call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return Reply{}
	}
	return jsonReply("action", `"block"`, "message", quote(v.Reason))
}

func hermesDistrust(i Installed) string {
	if os.Getenv("HERMES_ACCEPT_HOOKS") == "1" || strings.EqualFold(i.Setting("hooks_auto_accept"), "true") {
		return ""
	}
	approvals := i.JSON("~/.hermes/shell-hooks-allowlist.json").Get("approvals").Array()
	for _, hook := range i.Hooks {
		fits := func(a gjson.Result) bool {
			return a.Get("event").Str == hook.Event && a.Get("command").Str == hook.Command
		}
		if !slices.ContainsFunc(approvals, fits) {
			return "the " + hook.Event + " hook is not trusted yet, so the gateway skips it"
		}
	}
	return ""
}
