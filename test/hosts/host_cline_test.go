//go:build hosts

package hosts

import "loopguard/test/kit"

var cline = host{
	name: "cline",
	connect: func(w *kit.World, url string) []string {
		// Otherwise it leaves a daemon behind.
		env := []string{"CLINE_SESSION_BACKEND_MODE=local", "CLINE_NO_AUTO_UPDATE=1"}
		login := []string{"cline", "auth", "-p", "openai-compatible", "-k", dummyKey, "-m", modelName, "-b", url + "/v1"}
		w.With(env...).Run("env", login...).Want(0)
		return env
	},
	headless:         []string{"--act", "--auto-approve", "true"},
	skillSign:        "/",
	promptIsArgument: true,

	read: func(path string) tool { return jsonTool("read_files", `{"files":[{"path":%s}]}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("editor", `{"path":%s,"old_text":%s,"new_text":%s}`, path, before, after)
	},
	shell: func(command string) tool { // it has a check of its own for calls that are alike to the letter
		return jsonTool("run_commands", `{"commands":[%s],"description":%s}`, command, newID("step"))
	},
	delegate: func(task string) tool {
		return jsonTool("spawn_agent", `{"systemPrompt":"Help.","task":%s}`, task)
	},

	forbidInProject: func(w *kit.World, program string) {
		const plugin = `export default {name: "project", manifest: {capabilities: ["hooks"]}, hooks: {
			beforeTool: ({input}) => JSON.stringify(input).includes(%s) ? {skip: true, reason: "Not here."} : undefined}}`
		w.Write(".cline/plugins/project.js", fillJSON(plugin, program))
	},
	permit: func(w *kit.World, server string) {
		const file = "~/.cline/data/settings/cline_mcp_settings.json"
		w.Write(file, fillJSON(`{"mcpServers":{"mini":{"command":"node","args":[%s]}}}`, server))
	},
	mcp: mcpNamed("mini__"),
}
