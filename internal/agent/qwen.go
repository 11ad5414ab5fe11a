package agent

import (
	"strings"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

// qwenDriver reads Qwen Code's stream as Claude Code's, which it copies. Retries are reported only on stderr.
var qwenDriver = driver{
	Host: host.Named("qwen"), envSigns: []string{"QWEN_CODE"},
	folderFlag: "--include-directories",
	takesHook:  true,
	loginFix:   "start qwen and type /auth, or correct its API key",
	accountFix: "add credit with the provider of its model, or start qwen and type /auth",

	projectSettings: []string{".qwen/hooks", ".qwenignore"},
	passOnTrust:     passOnQwenTrust,

	args:        []string{"-o", "stream-json"},
	setUpWriter: qwenWriter,
	setUpReader: func(l *launch) {
		// Plan mode alone gives way to an allow rule in the settings, and to a trusted MCP server.
		l.addArgs("--approval-mode", "plan", "--allowed-mcp-server-names", "none")
		l.addArgs("--core-tools", "read_file,glob,grep_search,list_directory")
		l.addArgs("--exclude-tools", "edit,write_file,notebook_edit,run_shell_command,monitor,exec,agent,workflow,"+
			"enter_worktree,exit_worktree,exit_plan_mode,team_create,artifact,image_gen")
	},
	hookOffFlags: []string{"--bare", "--safe-mode", "--sandbox", "-s"},
	readEvent:    readClaude,
	readStderr: func(line string, s *stream) {
		if strings.HasPrefix(line, "Retrying in ") {
			s.failAndRetry(errorReport{message: line}, 1)
		}
	},
}

// qwenWriter gives the hook in a copy of the system defaults, a file that a variable can move.
func qwenWriter(l *launch) {
	l.addArgs("--approval-mode", "auto-edit")
	l.allowCommands("--allowed-tools", "run_shell_command", "run_shell_command(", ")")
	if l.binary != "" {
		_, defaults := host.QwenSystemFiles()
		ours := gjson.Parse(rawjson.ObjectOf("hooks", l.hooksJSON("PreToolUse", "PostToolUse", "PostToolUseFailure")))
		merged := rawjson.Merge(settings.Read(defaults), ours)
		l.setEnv(host.QwenDefaultsVariable, l.writePrivate("defaults.json", merged))
	}
}
