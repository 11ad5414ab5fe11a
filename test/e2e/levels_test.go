package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

func TestUninstallTakesTheProjectsInstallFirst(t *testing.T) {
	w := world(t)
	before := tree(w)
	w.Run("loopguard", "install", "--host", "claude,hermes").Want(0, "~/.claude/settings.json")
	users := tree(w)
	w.Run("loopguard", "install", "--host", "claude", "--user").Want(0, "already installed")
	w.Run("loopguard", "install", "--host", "claude", "--user", "--project").Want(2, "not both")
	w.Run("loopguard", "install", "--host", "claude", "--project").Want(0)
	w.Run("loopguard", "uninstall").Want(0, "removed "+claudeSettings, "uninstall --user")
	wantTree(w, users)
	w.Run("loopguard", "uninstall").Want(0,
		"The history stays in "+w.Path("~/.local/state/loopguard"), "secrets", "loopguard saves --forget all")
	wantTree(w, before)
}

func TestDoctorFailsWhereAHostWouldLoadNoHook(t *testing.T) {
	const fix = " loopguard install --host claude\n"
	w := world(t)
	w.Run("loopguard", "install", "--host", "opencode").Want(0)
	w.Run("loopguard", "install", "--host", "claude", "--project").Want(0)
	w.Git("worktree", "add", "-q", "--detach", w.Path("~/code/side"))
	w.Run("loopguard", "doctor").Want(0)
	unguarded := map[string]*kit.World{
		"started in a subfolder": w.In("src"),
		"main work tree":         w.In("~/code/side"),
		"not on PATH":            w.With("PATH=/nowhere"),
	}
	for why, there := range unguarded {
		there.Run("loopguard", "doctor").Want(1, why, fix)
	}
	w.Run("loopguard", "install", "--host", "claude").Want(0)
	for _, there := range unguarded {
		there.Run("loopguard", "doctor").Want(0)
	}
	w.Program("qwen", "")
	w.Run("loopguard", "doctor").Want(1, "qwen: it is on PATH, but has no hook")
}

// A host that is started from the macOS Dock has none of the user's folders on its PATH.
func TestAProjectsLineFindsTheBinaryOffPath(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "install", "--host", "claude", "--project").Want(0)
	w.Run("cp", filepath.Join(kit.Bin, "loopguard"), w.In("~/.local/bin").Dir).Want(0)
	w.With("PATH=/nowhere").Run("loopguard", "doctor").Want(0, "denies a sample")
}

func TestInstallLetsTheHookIntoCopilotsSandbox(t *testing.T) {
	const file = "~/.copilot/settings.json"
	const theirs = `{"sandbox":{"enabled":true,"userPolicy":{"filesystem":{"readonlyPaths":["/src/loopguard"]}}}}`
	w := world(t)
	w.Write(file, theirs)
	w.Write("~/.copilot/config.json", w.Fill(`{"trustedFolders":["{ws}"]}`))
	w.Run("loopguard", "install", "--host", "copilot", "--project").Want(0)
	w.Run("loopguard", "doctor").Want(1, "its sandbox is on", "fix: loopguard install --host copilot\n")
	w.Run("loopguard", "install", "--host", "copilot").Want(0, "updated "+file, "inside its sandbox")
	w.Run("loopguard", "doctor").Want(0, "!sandbox")
	kit.Contains(t, w.Read(file), w.Path("~/.local/state/loopguard"), w.Path("~/.config/loopguard"), kit.Bin)
	forgetReceipts(w)
	w.Run("loopguard", "uninstall", "--user").Want(0)
	if got := strings.Join(strings.Fields(w.Read(file)), ""); got != theirs {
		t.Errorf("uninstall left %s", got)
	}
}
