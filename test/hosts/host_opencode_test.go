//go:build hosts

package hosts

import "loopguard/test/kit"

const opencodeSettings = `{"model":"local/scripted","provider":{"local":{
	"npm":"@ai-sdk/openai-compatible","models":{"scripted":{}},"options":{"baseURL":%s,"apiKey":%s}}}}`

// opencodeRule has a $schema, which OpenCode would otherwise write into the file.
const opencodeRule = `{"$schema":"https://opencode.ai/config.json","permission":{"bash":{%s:"deny"}}}`

var opencode = host{
	name: "opencode",
	connect: func(w *kit.World, url string) []string {
		w.Write("~/.config/opencode/opencode.json", fillJSON(opencodeSettings, url+"/v1", dummyKey))
		// OpenCode fetches packages for any plugin, and retries for a minute unless npm is told that it is offline.
		return []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"}
	},
	headless:  []string{"run"},
	resume:    []string{"--continue"},
	skillFlag: "--command",

	read: func(path string) tool { return jsonTool("read", `{"filePath":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("edit", `{"filePath":%s,"oldString":%s,"newString":%s}`, path, before, after)
	},
	write: func(path, line string) tool {
		return jsonTool("write", `{"filePath":%s,"content":%s}`, path, line+"\n")
	},
	shell: func(command string) tool {
		return jsonTool("bash", `{"command":%s,"description":"Run a command"}`, command)
	},
	delegate: func(task string) tool {
		return jsonTool("task", `{"description":"Help","subagent_type":"general","prompt":%s}`, task)
	},

	forbid: func(w *kit.World, program string) {
		w.Env = append(w.Env, fillJSON(`OPENCODE_CONFIG_CONTENT={"permission":{"bash":{%s:"deny"}}}`, program+" *"))
	},
	forbidInProject: func(w *kit.World, program string) {
		w.Write("opencode.json", fillJSON(opencodeRule, program+" *"))
	},
	permit: func(w *kit.World, server string) {
		const allowed = `"permission":"allow","agent":{"build":{"permission":{"edit":"allow","bash":"allow"}}},`
		addSettings(
			w,
			"~/.config/opencode/opencode.json",
			allowed+`"mcp":{"mini":{"type":"local","command":["node",%s]}}`,
			server,
		)
	},
	mcp: mcpNamed("mini_"),
}
