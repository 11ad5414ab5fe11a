package agent

import (
	_ "embed" // for the plugin

	"loopguard/internal/host"
)

//go:embed kilo_shell.js
var kiloShell string

var kiloDriver = driver{
	Host: host.Named("kilo"), Signs: []string{"KILO", "KILOCODE"},
	TakesHook: true, ReportsCost: true,
	LoginFix:   "run kilo auth login, or correct the API key of its provider",
	AccountFix: "add credit with the provider of its model, or run kilo auth login for another",

	always: []string{"run", "--format", "json"},
	writer: func(l *launch) {
		var plugins []string
		if l.Shell { // unlike OpenCode, it asks about most commands
			plugins = append(plugins, l.write("loopguard-shell.js", kiloShell))
		}
		writeWithOpenCode(l, "code", plugins...)
	},
	reader:   openCodeReader,
	last:     func(l *launch) { l.set("KILO_NO_DAEMON", "1") }, // a daemon has neither our settings nor the role
	offFlags: []string{"--pure", "--attach"},
	read:     readOpenCode,
}
