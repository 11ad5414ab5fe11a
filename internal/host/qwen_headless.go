package host

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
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
	offFlags:     []string{"--bare", "--safe-mode", "--sandbox", "-s"},
	offVariables: []string{"QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE", "QWEN_SANDBOX"},
	hooksOff:     qwenHooksOff,
	read:         readClaude,
	readStderr: func(line string, s *Stream) {
		if strings.HasPrefix(line, "Retrying in ") {
			s.retrying(report{message: line}, 1)
		}
	},
}

// qwenSystemFiles are an administrator's: one outranks all other settings, and the other yields to them.
func qwenSystemFiles() (settings, defaults string) {
	dir := "/etc/qwen-code"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/QwenCode"
	case "windows":
		dir = `C:\ProgramData\qwen-code`
	}
	settings = cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
	defaults = cmp.Or(os.Getenv(qwenDefaultsVariable), filepath.Join(filepath.Dir(settings), "system-defaults.json"))
	return settings, defaults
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

func qwenHooksOff(s Site) string {
	system, defaults := qwenSystemFiles()
	project := filepath.Join(s.Dir, ".qwen", "settings.json")
	user := filepath.Join(folderOf("QWEN_HOME", ".qwen"), "settings.json")
	// In a container it cannot reach the binary, and its other sandbox runs no hooks.
	for _, key := range []string{"disableAllHooks", "tools.sandbox", "tools.executionSandbox"} {
		if value, file := setting(key, system, project, user, defaults); isOn(value) {
			return switchedOff(key, file)
		}
	}
	return ""
}
