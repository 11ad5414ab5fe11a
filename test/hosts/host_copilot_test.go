//go:build hosts

package hosts

import "loopguard/test/kit"

var copilot = host{
	name: "copilot",
	connect: func(w *kit.World, url string) []string {
		w.Write("~/.copilot/config.json", fillJSON(`{"trustedFolders":[%s]}`, w.Workspace))
		return []string{
			"COPILOT_OFFLINE=true",
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
			"COPILOT_PROVIDER_API_KEY=" + dummyKey,
			"COPILOT_MODEL=gpt-4.1",
		}
	},
	headless:  []string{"-s", "--allow-all-tools"},
	resume:    []string{"--continue"},
	skillSign: "/",

	read: func(path string) tool { return jsonTool("view", `{"path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("edit", `{"path":%s,"old_str":%s,"new_str":%s}`, path, before, after)
	},
	shell: func(command string) tool {
		return jsonTool("bash", `{"command":%s,"description":"Run a command"}`, command)
	},
	delegate: func(task string) tool {
		return jsonTool("task", `{"name":"help","description":"Help","agent_type":"general-purpose","prompt":%s}`, task)
	},

	forbidInProject: func(w *kit.World, program string) {
		const hooks = `{"version":1,"hooks":{"preToolUse":[{"type":"command","bash":%s}]}}`
		w.Write(".github/hooks/project.json", fillJSON(hooks, hookAgainst(program)))
	},
	permit: func(w *kit.World, server string) {
		addSettings(
			w,
			"~/.copilot/mcp-config.json",
			`"mcpServers":{"mini":{"command":"node","args":[%s],"tools":["*"]}}`,
			server,
		)
		w.Env = append(w.Env, "COPILOT_ALLOW_ALL=true")
	},
	mcp: mcpNamed("mini-"),
}
