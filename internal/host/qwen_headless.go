package host

import (
	"strings"

	"github.com/tidwall/gjson"
)

const qwenDefaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

var qwenHeadless = Headless{
	Program: "qwen", Preference: 5, Signs: []string{"QWEN_CODE"},
	TakesHook:  true,
	LoginFix:   "start qwen and type /auth, or correct its API key",
	AccountFix: "add credit with the provider of its model, or start qwen and type /auth",

	always: []string{"-o", "stream-json"},
	writer: qwenWriter,
	reader: func(l *Launch) {
		// Plan mode alone gives way to an allow rule in the settings, and to a trusted MCP server.
		l.add("--approval-mode", "plan", "--allowed-mcp-server-names", "none")
		l.add("--core-tools", "read_file,glob,grep_search,list_directory")
		l.add("--exclude-tools", "edit,write_file,notebook_edit,run_shell_command,monitor,exec,agent,workflow,"+
			"enter_worktree,exit_worktree,exit_plan_mode,team_create,artifact,image_gen")
	},
	offFlags: []string{"--bare", "--safe-mode", "--sandbox", "-s"},
	read:     readClaude,
	readStderr: func(line string, s *Stream) {
		if strings.HasPrefix(line, "Retrying in ") {
			s.retrying(report{message: line}, 1)
		}
	},
}

func qwenWriter(l *Launch) {
	l.add("--approval-mode", "auto-edit")
	l.rules("--allowed-tools", "run_shell_command", "run_shell_command(", ")")
	if l.Binary != "" {
		_, defaults := qwenSystemFiles()
		ours := gjson.Parse(jsonObject("hooks", l.hooks("PreToolUse", "PostToolUse", "PostToolUseFailure")))
		l.set(qwenDefaultsVariable, l.write("defaults.json", merge(readSettings(defaults), ours)))
	}
}
