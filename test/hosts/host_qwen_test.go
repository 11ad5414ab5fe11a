//go:build hosts

package hosts

import "loopguard/test/kit"

var qwen = host{
	name: "qwen",
	connect: func(w *kit.World, url string) []string {
		w.Write("~/.qwen/settings.json", `{"security":{"auth":{"selectedType":"openai"}},"privacy":{"usageStatisticsEnabled":false}}`)
		return []string{"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_KEY=" + dummyKey, "OPENAI_MODEL=" + modelName}
	},
	headless:  []string{"--approval-mode", "yolo"},
	resume:    []string{"--continue"},
	skillSign: "/",

	read: func(path string) tool { return jsonTool("read_file", `{"file_path":%s}`, path) },
	edit: func(path, before, after string) tool {
		return jsonTool("edit", `{"file_path":%s,"old_string":%s,"new_string":%s}`, path, before, after)
	},
	shell: func(command string) tool { return jsonTool("run_shell_command", `{"command":%s}`, command) },
}
