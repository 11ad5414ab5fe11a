package e2e

import (
	"os"
	"testing"

	"loopguard/test/kit"
)

func TestASkillStaysWhileAnotherHostReadsItThroughALink(t *testing.T) {
	const skill = ".agents/skills/multi-agent-mux-loop/SKILL.md"
	w := world(t)
	w.In(".claude")
	kit.Check(t, os.Symlink(w.In(".agents/skills").Dir, w.Path(".claude/skills")))
	w.Run("loopguard", "install", "--project", "--host", "claude,codex").Want(0)
	w.Run("loopguard", "uninstall", "--host", "claude").Want(0, "!SKILL.md")
	w.Run("loopguard", "install", "--project", "--host", "claude").Want(0, "!SKILL.md")
	w.Run("loopguard", "uninstall").Want(0, "SKILL.md")
	if w.Exists(skill) {
		t.Error("the skill is still there")
	}
}

func TestUninstallNeverDeletesWhatALinkLeadsTo(t *testing.T) {
	t.Parallel()
	for _, again := range []bool{false, true} {
		w := kit.New(t)
		const plugin = "~/.config/opencode/plugins/loopguard.js"
		w.Run("loopguard", "install", "--user", "--host", "claude,opencode").Want(0)
		for name, kept := range map[string]string{"~/" + claudeSettings: "~/dotfiles/a", plugin: "~/dotfiles/b"} {
			w.In("~/dotfiles")
			kit.Check(t, os.Rename(w.Path(name), w.Path(kept)))
			kit.Check(t, os.Symlink(w.Path(kept), w.Path(name)))
		}
		forgetReceipts(w)
		if again { // an install that changes both files, on a machine that got them with the dotfiles
			w.Run("sh", "-c", `echo "// older" >>~/dotfiles/b; sed -i.old 's/: 300/: 299/' ~/dotfiles/a`).Want(0)
			w.In("~/dotfiles").Run("sh", "-c", "git init -q && git add b && git commit -qm older").Want(0)
			w.Run("loopguard", "install", "--user", "--host", "claude,opencode").Want(0, "updated")
		}
		w.Run("loopguard", "uninstall", "--user").Want(0)
		if w.Read("~/"+claudeSettings) != "{}\n" || !w.Exists("~/dotfiles/b") || w.Exists(plugin) {
			t.Errorf("installed again: %v; left: %q", again, w.Files("~/"))
		}
	}
}

func TestRootLeavesAUsersFilesTheirs(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can write as another user")
	}
	w := world(t)
	w.Write("~/"+claudeSettings, "{}")
	w.Run("chown", "-R", "65534:65533", w.Home).Want(0)
	for _, command := range [][]string{{"install", "--user", "--host", "claude,pi"}, {"doctor"}, {"uninstall", "--user"}} {
		w.Run("loopguard", command...).Want(0)
		if others := w.Run("find", w.Home, "!", "-user", "65534", "-o", "!", "-group", "65533").Want(0).Stdout; others != "" {
			t.Errorf("after %s these are root's:\n%s", command[0], others)
		}
	}
}
