package agent

import (
	_ "embed" // for the plugin

	"loopguard/internal/host"
)

//go:embed kilo_shell.js
var kiloShell string

// kiloDriver is much like OpenCode's, on which Kilo is built.
var kiloDriver = driver{
	Host: host.Named("kilo"), envSigns: []string{"KILO", "KILOCODE"},
	takesHook: true, reportsCost: true,
	loginFix:   "run kilo auth login, or correct the API key of its provider",
	accountFix: "add credit with the provider of its model, or run kilo auth login for another",

	projectSettings: []string{
		"kilo.json", "kilo.jsonc", ".kilo/kilo.json", ".kilo/kilo.jsonc", ".kilocodeignore",
		".kilo/agent", ".kilo/agents", ".kilo/plugin", ".kilo/plugins",
	},

	args: []string{"run", "--format", "json"},
	setUpWriter: func(l *launch) {
		var plugins []string
		if l.hasShell { // unlike OpenCode, it asks about most commands
			plugins = append(plugins, l.writePrivate("loopguard-shell.js", kiloShell))
		}
		writeWithOpenCode(l, "code", plugins...)
	},
	setUpReader: openCodeReader,
	// Kilo's daemon would have neither this run's settings nor its role.
	setUpLast:    func(l *launch) { l.setEnv("KILO_NO_DAEMON", "1") },
	hookOffFlags: []string{"--pure", "--attach"},
	readEvent:    readOpenCode,
	readExit:     endOpenCode,
}
