package agent

import (
	"os"
	"testing"

	"loopguard/test/kit"
)

// newCheckout returns a user's workspace with the files committed, and a clone of it.
func newCheckout(t *testing.T, committed map[string]string) (user, task *kit.World) {
	user = kit.InProcess(t)
	user.Git("init", "-q")
	for name, text := range committed {
		user.Write(name, text)
		user.Git("add", "-f", name)
	}
	user.Git("commit", "-q", "--allow-empty", "-m", "start")
	user.Git("clone", "-q", ".", user.Path("~/checkout"))
	return user, user.In("~/checkout")
}

func wantText(t *testing.T, file, want string) {
	t.Helper()
	if got, _ := os.ReadFile(file); string(got) != want {
		t.Errorf("%s holds %q, want %q", file, got, want)
	}
}

func wantNoChange(t *testing.T, task *kit.World) {
	t.Helper()
	if status := task.Run("git", "status", "--porcelain", "-uall").Want(0).Stdout; status != "" {
		t.Errorf("git sees changes:\n%s", status)
	}
}

func TestSettingsThatAreNotCommittedAreCopiedAndIgnored(t *testing.T) {
	user, task := newCheckout(t, map[string]string{".claude/settings.json": "committed", "src/a": ""})
	user.Write(".claude/settings.json", "edited")
	user.Write(".claude/worktrees/other/file", "no setting")
	user.Write(".opencode/plugins/node_modules/a.js", "no setting")
	names := []string{".claude/settings.local.json", ".codex/rules/a [1]*.rules", "opencode.json", "src/.qwen/settings.json"}
	for _, name := range names {
		user.Write(name, "rules of "+name)
	}
	kit.Check(t, PrepareCheckout(user.Workspace, task.Dir+"/src"))
	for _, name := range names {
		wantText(t, task.Dir+"/"+name, "rules of "+name)
	}
	wantText(t, task.Dir+"/.claude/settings.json", "committed")
	wantText(t, task.Dir+"/.claude/worktrees/other/file", "")
	wantText(t, task.Dir+"/.opencode/plugins/node_modules/a.js", "")
	wantNoChange(t, task)
}

func TestTheNextTaskGetsTheUsersSettingsAsTheyAreThen(t *testing.T) {
	user, task := newCheckout(t, nil)
	excludes := user.Write("~/checkout/.git/info/exclude", "*.log\n")
	user.Write(".claude/settings.local.json", "rules")
	user.Write("opencode.json", "rules")
	kit.Check(t, PrepareCheckout(user.Workspace, task.Dir))

	user.Write("~/checkout/.claude/settings.local.json", "a worker's")
	kit.Check(t, os.Remove(user.Path("opencode.json")))
	kit.Check(t, PrepareCheckout(user.Workspace, task.Dir))
	wantText(t, task.Dir+"/.claude/settings.local.json", "rules")
	wantText(t, task.Dir+"/opencode.json", "")

	kit.Check(t, os.Remove(user.Path(".claude/settings.local.json")))
	kit.Check(t, PrepareCheckout(user.Workspace, task.Dir))
	wantText(t, excludes, "*.log\n")
	wantNoChange(t, task)
}

func TestACopyStaysIgnoredWhereTheProjectUnignoresIt(t *testing.T) {
	user, task := newCheckout(t, map[string]string{".gitignore": ".claude/*\n!.claude/settings.json\n!opencode.json\n"})
	user.Write(".claude/settings.json", "rules")
	for range 2 {
		kit.Check(t, PrepareCheckout(user.Workspace, task.Dir))
		wantText(t, task.Dir+"/.claude/settings.json", "rules")
		wantNoChange(t, task)
	}
	user.Write("opencode.json", "rules")
	if err := PrepareCheckout(user.Workspace, task.Dir); err == nil {
		t.Error("a copy that git would commit was accepted")
	}
}

func TestNoCopyIsWrittenThroughALinkOutOfTheCheckout(t *testing.T) {
	user, task := newCheckout(t, nil)
	user.Write(".claude/settings.local.json", "rules")
	outside := user.Write("~/outside/settings.local.json", "another's")
	kit.Check(t, os.Symlink(user.Path("~/outside"), task.Dir+"/.claude"))
	kit.Check(t, PrepareCheckout(user.Workspace, task.Dir))
	wantText(t, outside, "another's")
}
