package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

var qwenDriver = driver{
	Host: host.Named("qwen"), Signs: []string{"QWEN_CODE"},
	TakesHook:  true,
	LoginFix:   "start qwen and type /auth, or correct its API key",
	AccountFix: "add credit with the provider of its model, or start qwen and type /auth",

	always: []string{"-o", "stream-json"},
	writer: qwenWriter,
	reader: func(l *launch) {
		// Plan mode alone gives way to an allow rule in the settings, and to a trusted MCP server.
		l.add("--approval-mode", "plan", "--allowed-mcp-server-names", "none")
		l.add("--core-tools", "read_file,glob,grep_search,list_directory")
		l.add("--exclude-tools", "edit,write_file,notebook_edit,run_shell_command,monitor,exec,agent,workflow,"+
			"enter_worktree,exit_worktree,exit_plan_mode,team_create,artifact,image_gen")
	},
	offFlags: []string{"--bare", "--safe-mode", "--sandbox", "-s"},
	read:     readClaude,
	readStderr: func(line string, s *stream) {
		if strings.HasPrefix(line, "Retrying in ") {
			s.retrying(report{message: line}, 1)
		}
	},
}

func qwenWriter(l *launch) {
	l.add("--approval-mode", "auto-edit")
	l.rules("--allowed-tools", "run_shell_command", "run_shell_command(", ")")
	if l.Binary != "" {
		_, defaults := host.QwenSystemFiles()
		ours := gjson.Parse(rawjson.ObjectOf("hooks", l.hooks("PreToolUse", "PostToolUse", "PostToolUseFailure")))
		l.set(host.QwenDefaultsVariable, l.write("defaults.json", rawjson.Merge(settings.Read(defaults), ours)))
	}
}
