package host

import (
	"strings"

	"loopguard/internal/call"
)

var hermes = Host{
	Name:  "hermes",
	Title: "Hermes",
	Tools: Tools{
		Edit:     []string{"write_file", "patch"},
		Shell:    []string{"terminal"},
		Python:   []string{"execute_code"},
		Schedule: []string{"cronjob", "cronjob_manage"},
	},
	OwnDirs: []string{"~/.hermes/{memories,plans}", ".hermes/plans"},
	detect: func(p object) bool {
		event := p.text("hook_event_name")
		return event == "pre_tool_call" || event == "post_tool_call" || event == "pre_llm_call"
	},
	decode: decodeHermes,
	encode: encodeHermes,
}

func decodeHermes(h *Host, p object) call.Call {
	extra := fields(p.get("extra"))
	c := call.Call{ID: extra.text("tool_call_id"), Session: p.text("session_id"), Dir: p.text("cwd")}
	switch p.text("hook_event_name") {
	case "pre_tool_call", "":
		c.Event = call.BeforeTool
		h.Tools.read(&c, p.text("tool_name"), p.get("tool_input"))
	case "pre_llm_call":
		c.Event = call.Prompt
		text := strings.TrimSpace(joinText(extra.get("user_message")))
		m := typed(text)
		m.Invokes = m.Invokes || strings.HasPrefix(text, `[IMPORTANT: The user has invoked the "`+call.Skill+`" skill`)
		isNotice := startsWithAny(text, "[IMPORTANT: Background process", "[SYSTEM:")
		if text != "" && !isNotice && extra.text("platform") != "subagent" {
			c.Message = &m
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
