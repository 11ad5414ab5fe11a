//go:build hosts

package hosts

import "loopguard/test/kit"

const piModels = `{"providers":{"local":{"baseUrl":%s,"api":"openai-completions","apiKey":%s,"models":[{"id":"scripted"}]}}}`

var pi = host{
	name: "pi",
	connect: func(w *kit.World, url string) []string {
		w.Write("~/.pi/agent/models.json", fillJSON(piModels, url+"/v1", dummyKey))
		w.Write("~/.pi/agent/trust.json", fillJSON(`{%s:true}`, w.Workspace))
		return []string{"PI_OFFLINE=1"}
	},
	headless:  []string{"-p"},
	resume:    []string{"--continue"},
	skillSign: "/skill:",

	read: func(path string) tool { return jsonTool("read", `{"path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("edit", `{"path":%s,"edits":[{"oldText":%s,"newText":%s}]}`, "@"+path, before, after)
	},
	write: func(path, line string) tool { return jsonTool("write", `{"path":%s,"content":%s}`, path, line+"\n") },
	shell: func(command string) tool { return jsonTool("bash", `{"command":%s}`, command) },

	forbidInProject: func(w *kit.World, program string) {
		const extension = `export default pi => pi.on("tool_call", ({input}) =>
			input.command?.includes(%s) ? {block: true, reason: "Not in this project."} : undefined)`
		w.Write(".pi/extensions/project.js", fillJSON(extension, program))
	},
	permit: func(w *kit.World, server string) {
		const servers = `{"mcpServers":{"mini":{"command":"node","args":[%s],"exposure":"direct"}}}`
		w.Write("~/.pi/agent/mcp.json", fillJSON(servers, server))
	},
	mcp: mcpNamed("mcp__mini__"),
}
