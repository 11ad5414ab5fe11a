//go:build hosts

package hosts

import "loopguard/test/kit"

const kiloSettings = "~/.config/kilo/kilo.json"

var kilo = host{
	name: "kilo",
	connect: func(w *kit.World, url string) []string {
		w.Write(kiloSettings, fillJSON(opencodeSettings, url+"/v1", dummyKey))
		return []string{"KILO_DISABLE_MODELS_FETCH=1", "KILO_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"}
	},
	headless:  []string{"run", "--auto"},
	resume:    opencode.resume,
	skillFlag: opencode.skillFlag,

	read: opencode.read, edit: opencode.edit, write: opencode.write, shell: opencode.shell,
	delegate: opencode.delegate,

	forbid: func(w *kit.World, program string) {
		addSettings(w, kiloSettings, `"permission":{"bash":{%s:"deny"}}`, program+" *")
	},
	forbidInProject: func(w *kit.World, program string) {
		w.Write("kilo.json", fillJSON(opencodeRule, program+" *"))
	},
	permit: func(w *kit.World, server string) {
		addSettings(w, kiloSettings, `"permission":"allow","mcp":{"mini":{"type":"local","command":["node",%s]}}`, server)
	},
	mcp: opencode.mcp,
}
