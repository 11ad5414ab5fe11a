package e2e

import (
	"os"
	"testing"

	"loopguard/test/kit"
)

func TestOnlyTheLiveRunsWorkerWrites(t *testing.T) {
	w := world(t)
	loop := w.StartLoop()
	edit := kit.Edit("{ws}/src/app.py")
	w.Hook(edit).Denies("src/app.py", "run_loop.sh wait", "run_loop.sh say", "!stop")
	w.With(loop.As("worker")...).Hook(edit).Passes()
	for _, env := range [][]string{
		loop.As("reviewer"), loop.As("planner"), loop.As("verify"), loop.As(""),
		{"LOOPGUARD_ROLE=worker"}, {"LOOPGUARD_ROLE=worker", "LOOPGUARD_RUN=another"},
	} {
		w.With(env...).Hook(edit).Denies("run_loop.sh")
	}
	w.With("LOOPGUARD_OFF=1").Hook(edit).Passes()
}

func TestPathsAreResolved(t *testing.T) {
	w := world(t)
	w.Config(`delegation.allow = ["NOTES.md"]`)
	w.Write(".loopguard.toml", "[delegation]\nallow = [\"plans/**\", \"scratch/\", \"*.log\"]\n")
	w.Write("~/outside/file", "")
	for link, target := range map[string]string{
		"~/into": "{ws}/src", "out": "{home}/outside", "~/dangling": "{ws}/new.txt", "~/circle": "circle",
	} {
		kit.Check(t, os.Symlink(w.Fill(target), w.Path(link)))
	}
	w.Git("worktree", "add", "-q", "--detach", "trees/side")
	w.Write("vendor/lib/.git", "gitdir: ../../.git/modules/lib\n")
	w.StartLoop()
	for path, denied := range map[string]bool{
		"src/app.py": true, "new/deep/file": true, "../shop/x": true, "~/code/shop/x": true, "plans/../x": true,
		"{home}/into/app.py": true, "{home}/into/../x": true, "{home}/dangling": true, "vendor/lib/x": true,
		"src/NOTES.md": true, "src/x.log": true, ".mam/loop-guard-active": true,
		"../x": false, "{ws}-copy/x": false, "out/file": false, "out/../x": false, "~/circle": false,
		"NOTES.md": false, "plans/a/b.md": false, "scratch/a": false, "x.log": false,
		"trees/side/README.md": false, "~/.claude/plans/p.md": false, ".claude/plans/p.md": false,
	} {
		if reply := w.Hook(kit.Edit(path)); (reply.Decision == "deny") != denied {
			t.Errorf("%s: want denied=%v, got %q", path, denied, reply.Stdout)
		}
	}
}

// Codex's sandbox leaves such folders behind.
func TestAnEmptyGitFolderStartsNoWorkspace(t *testing.T) {
	w := world(t)
	w.In("src/.git")
	loop := w.In("src").StartLoop()
	w.Hook(kit.Edit("README.md")).Denies()
	w.In("src").Run("run_loop", "status").Want(0, loop.Run)

	w.In("~/tmp/.git")
	for _, dir := range []string{"~/tmp/one", "~/tmp/two"} {
		w.In(dir).StartLoop()
	}
}

func TestPause(t *testing.T) {
	w := world(t)
	loop := w.StartLoop()
	w.Run("loopguard", "status").Want(0, "live: run "+loop.Run)
	w.In("src").Run("loopguard", "pause").Want(0, "paused")
	wantEdits(w, false)
	w.Run("loopguard", "status", "--json").Want(0, `"live":true`, `"paused_until"`)
	w.Run("loopguard", "unpause").Want(0)
	wantEdits(w, true)
	w.Run("loopguard", "pause", "1ns").Want(0)
	w.In("~/other").Run("loopguard", "pause").Want(0)
	wantEdits(w, true)
	w.Run("loopguard", "pause", "15").Want(2, "not a duration", "15m")
}

func TestBadConfigIsReportedAndLeftOut(t *testing.T) {
	w := world(t)
	w.Config("[delegation]\nallow = [\"NOTES.md\"]\nalow = 1\n")
	w.Write(".loopguard.toml", "[delegation]\nallow = [\"src/**\"\n= nonsense")
	w.Hook(kit.Edit("src/app.py")).Passes()
	w.StartLoop()
	w.Hook(kit.Edit("NOTES.md")).Passes().Want(0, "config.toml:3: unknown key delegation.alow")
	w.Hook(kit.Edit("src/app.py")).Denies().Want(0, ".loopguard.toml:3:")
	w.Run("loopguard", "validate", ".loopguard.toml").Want(1, ".loopguard.toml:3:")
}

func TestCommandLine(t *testing.T) {
	w := world(t)
	w.Run("loopguard", "help").Want(0, "pause")
	w.Run("loopguard", "--help").Want(0, "validate")
	w.Run("loopguard", "help", "pause").Want(0, "loopguard pause [DURATION]")
	w.Run("loopguard", "version").Want(0, "loopguard ")
	w.Run("loopguard", "frobnicate").Want(2, `unknown command "frobnicate"`, "loopguard help")
	w.Run("loopguard", "status", "--jsno").Want(2, "unknown flag: --jsno", "usage: loopguard status")
}

func TestA6HooksFile(t *testing.T) {
	w := world(t)
	text := w.Read(kit.Repo("hooks.json"))
	hooks := kit.Decode[map[string]struct {
		PreToolUse []struct {
			Matcher string
			Hooks   []struct{ Command string }
		}
	}](t, text)
	first := hooks["mam-loop-delegation-guard"].PreToolUse[0]
	if first.Matcher != "file_change|edit_notebook|write_blob" {
		t.Errorf("matcher is %q", first.Matcher)
	}
	w.Run("loopguard", "validate", kit.Repo("hooks.json")).Want(0)
	w.StartLoop()
	w.Feed(w.Fill(agy("file_change"))).Run("sh", "-c", first.Hooks[0].Command).Want(0).Reply().Denies()
	w.With("PATH=/nowhere").Run("sh", "-c", first.Hooks[0].Command).Want(0, "!not found")
}
