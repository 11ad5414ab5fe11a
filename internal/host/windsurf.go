package host

import (
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
)

// windsurf has an event for each kind of tool, so the names of its events stand for its tools.
var windsurf = Host{
	Name:  "windsurf",
	Title: "Windsurf",
	Tools: &Tools{
		Edit:    []string{"pre_write_code"},
		Shell:   []string{"pre_run_command"},
		Dialect: call.Native,
		Other:   []string{"pre_mcp_tool_use"},
	},
	OwnDirs: []string{"~/.codeium/windsurf/{memories,brain}", "~/.windsurf/plans", ".windsurf/plans"},
	Setup: Setup{
		Programs: []string{"windsurf"}, Signs: []string{".windsurf", ".devin", "~/.codeium/windsurf"},
		Project: ".windsurf/hooks.json", User: "~/.codeium/windsurf/hooks.json",
		Preferred: []string{".devin/hooks.json"}, YieldsIfEmpty: true,
		Also: []string{"~/.codeium/hooks.json"}, Brings: "devin", WindowsKey: "powershell", DeniesByStatus: true,
		Skills: ".windsurf/skills", UserSkills: "~/.codeium/windsurf/skills",
		Format: Flat, Root: "hooks",
		Events: []Event{
			{Name: "pre_write_code", Kind: call.BeforeTool}, {Name: "pre_run_command", Kind: call.BeforeTool},
			{Name: "pre_mcp_tool_use", Kind: call.BeforeTool}, {Name: "pre_user_prompt", Kind: call.Prompt},
			{Name: "post_cascade_response", Kind: call.Stop},
		},
		Entry:  `{"command":%s}`,
		Sample: `{"agent_action_name":"pre_write_code","tool_info":{}}`,
	},
	detect: func(p rawjson.Object) bool { return p.Has("agent_action_name") },
	decode: decodeWindsurf,
	encode: encodeWindsurf,
}

func decodeWindsurf(h *Host, p rawjson.Object) call.Call {
	c := call.Call{Session: p.Text("trajectory_id")}
	switch event := p.Text("agent_action_name"); {
	case event == "pre_user_prompt":
		c.Event, c.Message = call.Prompt, typedMessage(p.Get("tool_info").Get("user_prompt").Str)
	case event == "post_cascade_response":
		c.Event = call.Stop
	case strings.HasPrefix(event, "pre_"):
		c.Event = call.BeforeTool
		h.Tools.decodeTool(&c, event, p.Get("tool_info"))
		if info := rawjson.Fields(p.Get("tool_info")); event == "pre_mcp_tool_use" {
			name := info.Text("mcp_server_name") + "__" + info.Text("mcp_tool_name")
			decodeMCP(&c, name, info.Get("mcp_tool_arguments"))
		}
	}
	return c
}

// encodeWindsurf denies by exit status 2 and a reason on stderr, because Windsurf never reads stdout.
func encodeWindsurf(_ call.Call, v call.Verdict) Reply {
	if v.Decision == call.Pass {
		return Reply{}
	}
	return Reply{Stderr: v.Reason + "\n", Exit: 2}
}
