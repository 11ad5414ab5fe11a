//go:build hosts

package hosts

import "loopguard/test/kit"

var claude = host{
	name: "claude",
	connect: func(_ *kit.World, url string) []string {
		return []string{
			"ANTHROPIC_BASE_URL=" + url,
			"ANTHROPIC_API_KEY=" + dummyKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		}
	},
	headless:  []string{"-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash"},
	resume:    []string{"--continue"},
	skillSign: "/",

	read: func(path string) tool { return jsonTool("Read", `{"file_path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("Edit", `{"file_path":%s,"old_string":%s,"new_string":%s}`, path, before, after)
	},
	write: func(path, line string) tool {
		return jsonTool("Write", `{"file_path":%s,"content":%s}`, path, line+"\n")
	},
	shell: func(command string) tool { return jsonTool("Bash", `{"command":%s}`, command) },
	delegate: func(task string) tool {
		return jsonTool("Agent", `{"description":"Help","prompt":%s,"run_in_background":false}`, task)
	},

	forbid: func(w *kit.World, program string) {
		addSettings(w, "~/.claude/settings.json", `"permissions":{"deny":[%s]}`, "Bash("+program+":*)")
	},
	forbidInProject: func(w *kit.World, program string) {
		w.Write(".claude/settings.local.json", fillJSON(`{"permissions":{"deny":[%s]}}`, "Bash("+program+":*)"))
	},
	permit: func(w *kit.World, server string) {
		addSettings(w, "~/.claude/settings.json", `"permissions":{"allow":["Bash","Edit","Write","mcp__mini"]}`)
		addSettings(w, "~/.claude.json", `"mcpServers":{"mini":{"command":"node","args":[%s]}}`, server)
	},
	mcp: mcpNamed("mcp__mini__"),
}
