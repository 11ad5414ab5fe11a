//go:build wine

package windows

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"loopguard/test/kit"
)

// installForClaude keeps doctor from failing for the stand-in by that name, which is on PATH.
func installForClaude(s shop) {
	const file = "~/.claude/settings.json"
	s.run("loopguard", "install", "--host", "claude").Want(0)
	kit.Contains(s.T, s.Read(file), "Program Files")
	s.T.Cleanup(func() {
		if s.run("loopguard", "uninstall", "--host", "claude").Want(0); s.Exists(file) {
			s.T.Errorf("uninstall has left %s", file)
		}
	})
}

func TestInstallFromAFolderWithASpace(t *testing.T) {
	s := newShop(t, `C:\Work\Install`)
	s.run("loopguard", "doctor").Want(1, "claude")
	installForClaude(s)
	for host, file := range map[string]string{
		"codex":   "~/.codex/hooks.json",
		"gemini":  "~/.gemini/settings.json",
		"copilot": "~/.copilot/hooks/loopguard.json",
		"qwen":    "~/.qwen/settings.json",
		"hermes":  "~/AppData/Local/hermes/config.yaml",
		"cline":   "~/.cline/plugins/loopguard.js",
	} {
		s.run("loopguard", "install", "--user", "--host", host).Want(0)
		first := s.Read(file)
		kit.Contains(t, first, "Program Files")
		if s.run("loopguard", "install", "--user", "--host", host).Want(0); s.Read(file) != first {
			t.Errorf("a second install has changed %s", file)
		}
		if host != "codex" && host != "hermes" { // those two wait for the user to trust the hook
			s.run("loopguard", "doctor").Want(0, "ok")
		}
		if s.run("loopguard", "uninstall", "--user", "--host", host).Want(0); s.Exists(file) {
			t.Errorf("uninstall has left %s", file)
		}
	}
}

func TestCmdRunsTheLineThatIsInstalledForIt(t *testing.T) {
	const dir = `C:\Work\Line`
	s := newShop(t, dir)
	installForClaude(s)
	s.run("loopguard", "install", "--project", "--host", "qwen").Want(0)
	s.run("loopguard", "doctor").Want(0, "ok")
	line := gjson.Get(s.Read(".qwen/settings.json"), "hooks.PreToolUse.0.hooks.0.command").Str
	s.startLoop("line")
	edit := `{"hook_event_name":"PreToolUse","session_id":"s1","cwd":` + kit.Quote(dir) +
		`,"tool_name":"write_file","tool_input":{"file_path":"src/a.txt","content":"x"}}`
	s.Feed(edit).Start("wine", append([]string{"cmd", "/c"}, strings.Fields(line)...)...).Wait().Want(0, "deny")
}

func TestDoctorSeesAFileThatDoesNothingOnWindows(t *testing.T) {
	s := newShop(t, `C:\Work\Doctor`)
	installForClaude(s)
	const file = "~/.copilot/hooks/loopguard.json"
	s.run("loopguard", "install", "--user", "--host", "copilot").Want(0)
	s.run("loopguard", "doctor").Want(0, "ok")
	s.Write(file, strings.ReplaceAll(s.Read(file), `"powershell"`, `"unused"`))
	s.run("loopguard", "doctor").Want(1, "does nothing on Windows")
	s.run("loopguard", "install", "--user", "--host", "copilot").Want(0)
	s.run("loopguard", "doctor").Want(0, "ok")
	s.run("loopguard", "uninstall", "--user", "--host", "copilot").Want(0)
}
