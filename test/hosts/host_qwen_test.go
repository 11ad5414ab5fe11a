//go:build hosts

package hosts

import (
	"strings"

	"loopguard/test/kit"
)

var qwen = host{
	name: "qwen",
	connect: func(w *kit.World, url string) []string {
		w.Write(
			"~/.qwen/settings.json",
			`{"security":{"auth":{"selectedType":"openai"}},"privacy":{"usageStatisticsEnabled":false}}`,
		)
		return []string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=" + dummyKey, "OPENAI_MODEL=" + modelName}
	},
	headless:  []string{"--approval-mode", "yolo"},
	resume:    []string{"--continue"},
	skillSign: "/",

	read: func(path string) tool { return jsonTool("read_file", `{"file_path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("edit", `{"file_path":%s,"old_string":%s,"new_string":%s}`, path, before, after)
	},
	write: func(path, line string) tool {
		return jsonTool("write_file", `{"file_path":%s,"content":%s}`, path, line+"\n")
	},
	shell: describedShell,
	delegate: func(task string) tool {
		return jsonTool(
			"agent",
			`{"description":"Help","subagent_type":"general-purpose","prompt":%s,"run_in_background":false}`,
			task,
		)
	},

	forbid: func(w *kit.World, program string) {
		addSettings(w, "~/.qwen/settings.json", `"permissions":{"deny":[%s]}`, "Bash("+program+" *)")
	},
	forbidInProject: func(w *kit.World, program string) {
		// Folder trust is off until the user switches it on.
		settings := w.Read("~/.qwen/settings.json")
		w.Write("~/.qwen/settings.json", strings.Replace(settings, `"auth":`, `"folderTrust":{"enabled":true},"auth":`, 1))
		w.Write("~/.qwen/trustedFolders.json", fillJSON(`{%s:"TRUST_FOLDER"}`, w.Workspace))
		w.Write(".qwen/settings.json", fillJSON(`{"$version":4,"permissions":{"deny":[%s]}}`, "Bash("+program+" *)"))
	},
	permit: func(w *kit.World, server string) {
		const allowed = `"permissions":{"allow":["Bash","Edit","Write","agent"]},"tools":{"approvalMode":"yolo"},`
		addSettings(w, "~/.qwen/settings.json", allowed+trustedServer, server)
	},
	mcp: mcpNamed("mcp__mini__"),
}
