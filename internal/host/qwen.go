package host

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"loopguard/internal/call"
	"loopguard/internal/host/rawjson"
	"loopguard/internal/host/settings"
)

// QwenDefaultsVariable moves the file of Qwen Code's system defaults.
const QwenDefaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"

// qwen is known by having both a timestamp and a permission mode: Claude Code sends no timestamp, and the hosts that
// run its hooks send no mode.
var qwen = Host{
	Name:  "qwen",
	Title: "Qwen Code",
	CLI:   "qwen",
	Tools: &Tools{
		Edit:     []string{"write_file", "edit", "notebook_edit", "replace"},
		Shell:    []string{"run_shell_command", "monitor"},
		Schedule: []string{"cron_create", "loop_wakeup"},
		Wait:     []string{"agent", "ask_user_question"},
		MCP:      "mcp__.*",
		Optional: []string{"replace"},
	},
	OwnDirs: []string{"~/.qwen/{tmp,plans,projects,memories,QWEN.md}", ".qwen/{tmp,plans}"},
	Setup: Setup{
		Programs: []string{"qwen"}, Signs: []string{".qwen", "~/.qwen"},
		Project: ".qwen/settings.json", User: "~/.qwen/settings.json",
		HomeVariable: "QWEN_HOME", HomeDir: "~/.qwen",
		Skills: sharedSkills, UserSkills: "~/" + sharedSkills,
		Rejects: TrailingComma,
		Root:    "hooks", Events: claudeEventsWithFailure, Entry: typedEntry, HasMatchers: true,
		Step:        "start qwen in the project's root: elsewhere it loads no project hook",
		ProjectStep: true, StartFolderOnly: true,
		Distrust: qwenObstacle, OnWindows: AnyShell,
	},
	offVariables: []string{"QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE", "QWEN_SANDBOX"},
	hooksOff:     qwenHooksOff,
	detect:       func(p rawjson.Object) bool { return p.Has("timestamp") && p.Has("permission_mode") },
	decode:       decodeQwen,
	encode:       encodeClaude,
	record:       qwenRecord,
	isStopReason: isQwenStopReason,
}

// decodeQwen looks for the slash command in submitted_prompt too, since prompt may hold the skill's text in its place.
func decodeQwen(h *Host, p rawjson.Object) call.Call {
	c := decodeClaudeShape(h, p)
	c.Asking = askingUnless(p, "yolo")
	if m := c.Message; m != nil {
		m.Turn, m.Submitted = p.Text("prompt_id"), p.Text("submitted_prompt")
		m.Invokes = m.Invokes || startsWithCommand(m.Submitted) || expandsSkill(m.Text)
	} else if c.Event == call.Prompt {
		c.Event = call.Ignored // the event also follows every tool result, with an empty prompt
	}
	return c
}

func qwenRecord(line gjson.Result) (call.Message, bool) {
	if line.Get("type").Str != "user" {
		return call.Message{}, false
	}
	provenance := line.Get("provenance").Str
	text := rawjson.JoinText(line.Get("message.parts"))
	m, ok := recordedMessage(text, line.Get("timestamp"), oneOf(provenance, "", "real_user"))
	m.Invokes = m.Invokes || expandsSkill(m.Text)
	return m, ok && !line.Get("isSidechain").Bool()
}

func qwenHome() string { return homeFolder("QWEN_HOME", ".qwen") }

// QwenSystemFiles returns an administrator's two files: system outranks all other settings, and defaults yields to
// them.
func QwenSystemFiles() (system, defaults string) {
	dir := "/etc/qwen-code"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/QwenCode"
	case "windows":
		dir = `C:\ProgramData\qwen-code`
	}
	system = cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
	defaults = cmp.Or(os.Getenv(QwenDefaultsVariable), filepath.Join(filepath.Dir(system), "system-defaults.json"))
	return system, defaults
}

func qwenHooksOff(s Site) string {
	system, defaults := QwenSystemFiles()
	project := filepath.Join(s.Dir, ".qwen", "settings.json")
	user := filepath.Join(qwenHome(), "settings.json")
	// From inside a container Qwen Code cannot reach the binary, and its other sandbox runs no hooks.
	for _, key := range []string{"disableAllHooks", "tools.sandbox", "tools.executionSandbox"} {
		if value, file := settings.Find(key, system, project, user, defaults); isOn(value) {
			return SwitchedOff(key, file)
		}
	}
	return ""
}

// QwenFoldersVariable moves the file in which Qwen Code keeps the user's choices of which folders to trust.
const QwenFoldersVariable = "QWEN_CODE_TRUSTED_FOLDERS_PATH"

// QwenTrusts reports whether Qwen Code trusts dir. It trusts every folder unless the user has switched folder trust on.
func QwenTrusts(dir string) bool {
	system, defaults := QwenSystemFiles()
	user := filepath.Join(qwenHome(), "settings.json")
	asks, _ := settings.Find("security.folderTrust.enabled", system, user, defaults)
	rules := cmp.Or(os.Getenv(QwenFoldersVariable), filepath.Join(qwenHome(), "trustedFolders.json"))
	isTrusted, _ := folderRule(settings.Read(rules), dir)
	return !asks.Bool() || isTrusted
}

// qwenObstacle finds a project folder that is not trusted.
func qwenObstacle(i Installed) Obstacle {
	if i.User || QwenTrusts(i.Root) {
		return Obstacle{}
	}
	return Obstacle{Why: untrustedFolder.Why, Fix: "start qwen here, and trust the folder"}
}
