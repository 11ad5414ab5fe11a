package host

import (
	_ "embed" // for the plugin
)

//go:embed kilo_shell.js
var kiloShell string

// Kilo is built on OpenCode, and has its plugins, payloads and stream.
var kilo = Host{
	Name:  "kilo",
	Title: "Kilo",
	Tools: &Tools{
		Edit:     []string{"write", "edit", "multiedit", "apply_patch", "patch"},
		Shell:    []string{"bash", "background_process"},
		Schedule: []string{"cron_create", "schedule_wakeup"},
		Wait:     []string{"task", "question"},
		MCP:      ".*_.*",
	},
	OwnDirs: []string{"~/.local/share/kilo/plans", ".kilo/plans"},
	Setup: Setup{
		Programs: []string{"kilo", "kilocode"}, Signs: []string{".kilo", ".kilocode", "kilo.json*", "~/.config/kilo"},
		Project: ".kilo/plugins/loopguard.js", User: "~/.config/kilo/plugins/loopguard.js",
		HomeVariable: "XDG_CONFIG_HOME", HomeDir: "~/.config",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Format: Plugin, Source: &openCodePlugin, Events: openCodeEvents, Sample: openCodeSample,
		Distrust: func(i Installed) Obstacle { return projectOffBy("KILO_DISABLE_PROJECT_CONFIG", i) },
	},
	Headless:     &kiloHeadless,
	offVariables: []string{"KILO_PURE"},
	decode:       decodeOpenCode,
	encode:       encodeOpenCode,
}

var kiloHeadless = Headless{
	Program: "kilo", Preference: 9, Signs: []string{"KILO", "KILOCODE"},
	TakesHook: true, ReportsCost: true,
	LoginFix:   "run kilo auth login, or correct the API key of its provider",
	AccountFix: "add credit with the provider of its model, or run kilo auth login for another",

	always: []string{"run", "--format", "json"},
	writer: func(l *Launch) {
		var plugins []string
		if l.Shell { // unlike OpenCode, it asks about most commands
			plugins = append(plugins, l.write("loopguard-shell.js", kiloShell))
		}
		writeWithOpenCode(l, "code", plugins...)
	},
	reader:   openCodeReader,
	last:     func(l *Launch) { l.set("KILO_NO_DAEMON", "1") }, // a daemon has neither our settings nor the role
	offFlags: []string{"--pure", "--attach"},
	read:     readOpenCode,
}
