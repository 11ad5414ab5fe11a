package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestWhatPowerShellWouldDestroyIsSaved(t *testing.T) {
	w := world(t)
	files := []string{".env", "notes/a.txt", "notes/.b", "draft.md"}
	for _, name := range files {
		w.Write(name, "the only "+name)
	}
	w.Hook(kit.PowerShell(`Set-Content .env x; Remove-Item notes\* -Force; 'x' > .\draft.md`)).Passes()
	for _, name := range files {
		w.Write(name, "x")
	}
	w.Run("loopguard", "restore").Want(0)
	for _, name := range files {
		kit.Contains(t, w.Read(name), "the only "+name)
	}
}

func TestExplainTakesPowerShell(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "explain", "--powershell", "--in-loop", "ri", "-r", "src").Want(0, "and all below it", "deny")
	w.Run("loopguard", "explain", "--in-loop", "ri -r src").Want(0, "none that is known", "pass")
}

func TestOnlyOnWindowsDoesCodexSendPowerShell(t *testing.T) {
	w := world(t)
	w.StartLoop()
	w.Hook(kit.Bash("cat <<E >src/app.py\nx\nE"), "--host", "codex").Denies()
}

func TestInstallSendsPowerShellToTheHook(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0)
	const file = ".claude/settings.json"
	kit.Contains(t, w.Read(file), "|PowerShell|")
	w.Write(file, strings.ReplaceAll(w.Read(file), "|PowerShell", ""))
	w.Run("loopguard", "validate", file).Want(1, "no matcher sends PowerShell")
}
