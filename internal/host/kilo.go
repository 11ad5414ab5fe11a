package host

// kilo is built on OpenCode, and has the same plugins and payloads.
var kilo = Host{
	Name:  "kilo",
	Title: "Kilo",
	CLI:   "kilo",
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
	offVariables: []string{"KILO_PURE"},
	decode:       decodeOpenCode,
	encode:       encodeOpenCode,
}
