//go:build hosts

package hosts

import "loopguard/test/kit"

const geminiRule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = %s\ndecision = 'deny'\npriority = 100\n"

var gemini = host{
	name: "gemini",
	connect: func(w *kit.World, url string) []string {
		w.Write(
			"~/.gemini/settings.json",
			`{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`,
		)
		w.Write("~/.gemini/trustedFolders.json", fillJSON(`{%s:"TRUST_FOLDER"}`, w.Workspace))
		return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + dummyKey, "GEMINI_MODEL=gemini-2.5-pro"}
	},
	headless:  []string{"--approval-mode", "yolo"},
	resume:    []string{"--resume", "latest"},
	skillSign: "/",

	read: func(path string) tool { return jsonTool("read_file", `{"file_path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool(
			"replace",
			`{"file_path":%s,"old_string":%s,"new_string":%s,"instruction":"Change the line."}`,
			path,
			before,
			after,
		)
	},
	write: func(path, line string) tool {
		return jsonTool("write_file", `{"file_path":%s,"content":%s}`, path, line+"\n")
	},
	shell: describedShell,
	delegate: func(task string) tool {
		return jsonTool("invoke_agent", `{"agent_name":"generalist","prompt":%s}`, task)
	},

	forbid: func(w *kit.World, program string) {
		w.Write("~/.gemini/policies/mine.toml", fillJSON(geminiRule, program))
	},
	forbidInProject: func(w *kit.World, program string) {
		// Gemini reads a project's policies only if its settings name them.
		w.Write(".gemini/settings.json", `{"policyPaths":[".gemini/policies"]}`)
		w.Write(".gemini/policies/project.toml", fillJSON(geminiRule, program))
	},
	permit: func(w *kit.World, server string) {
		w.Write("~/.gemini/policies/mine.toml", "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 999\n")
		addSettings(
			w,
			"~/.gemini/settings.json",
			`"tools":{"allowed":["run_shell_command","replace"]},`+trustedServer,
			server,
		)
	},
	mcp: mcpNamed("mcp_mini_"),
}

// describedShell words each call anew, as models do. The host has a check of its own for calls that are alike to the letter.
func describedShell(command string) tool {
	return jsonTool("run_shell_command", `{"command":%s,"description":%s}`, command, newID("step"))
}
