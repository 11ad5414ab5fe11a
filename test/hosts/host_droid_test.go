//go:build hosts

package hosts

import "loopguard/test/kit"

const droidSettings = `{"sessionDefaultSettings":{"model":"custom:scripted-0"},"customModels":[{"model":"scripted",
	"id":"custom:scripted-0","displayName":"scripted","baseUrl":%s,"apiKey":%s,"provider":"generic-chat-completion-api"}]}`

var droid = host{
	name: "droid",
	connect: func(w *kit.World, url string) []string {
		w.Write("~/.factory/settings.json", fillJSON(droidSettings, url+"/v1", dummyKey))
		return nil
	},
	headless:  []string{"exec", "--auto", "high"},
	skillSign: "/",

	read: func(path string) tool { return jsonTool("Read", `{"file_path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("Edit", `{"file_path":%s,"old_str":%s,"new_str":%s}`, path, before, after)
	},
	write: func(path, line string) tool {
		return jsonTool("Create", `{"file_path":%s,"content":%s}`, path, line+"\n")
	},
	shell: func(command string) tool {
		const input = `{"command":%s,"summary":%s,"riskLevel":"medium","riskLevelReason":"It may write."}`
		return jsonTool("Execute", input, command, newID("step"))
	},
	delegate: func(task string) tool {
		return jsonTool("Task", `{"subagent_type":"worker","description":"Help","prompt":%s,"await":true}`, task)
	},

	forbidInProject: func(w *kit.World, program string) {
		w.Write(".factory/settings.json", fillJSON(`{"commandBlocklist":[%s]}`, program))
	},
	permit: func(w *kit.World, server string) {
		w.Write("~/.factory/mcp.json", fillJSON(`{"mcpServers":{"mini":{"type":"stdio","command":"node","args":[%s]}}}`, server))
	},
	mcp: mcpNamed("mini___"),
}
