package e2e

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// These tests open a whole state folder of eecd13c. testdata/formats/record-v2-whole.sh shows what was done in it.

// wantFile checks a file's content and permissions.
func wantFile(w *kit.World, name, content string, mode fs.FileMode) {
	w.T.Helper()
	wantMode(w, name, mode)
	if got := w.Read(name); got != content {
		w.T.Errorf("%s holds %.60q, want %.60q", name, got, content)
	}
}

// wantMode checks the type and the permissions of what is at name.
func wantMode(w *kit.World, name string, mode fs.FileMode) {
	w.T.Helper()
	info, err := os.Lstat(w.Path(name))
	kit.Check(w.T, err)
	if info.Mode() != mode {
		w.T.Errorf("%s has the mode %v, want %v", name, info.Mode(), mode)
	}
}

// wantGone checks that nothing is at any of the names.
func wantGone(w *kit.World, names ...string) {
	w.T.Helper()
	for _, name := range names {
		if w.Exists(name) {
			w.T.Errorf("%s is there", name)
		}
	}
}

// saveBefore finds the newest save whose command starts with a text.
func saveBefore(w *kit.World, command string) saved {
	w.T.Helper()
	saves := savesOf(w)
	i := slices.IndexFunc(saves, func(s saved) bool { return strings.HasPrefix(s.Command, command) })
	if i < 0 {
		w.T.Fatalf("no save is from before %q: %+v", command, saves)
	}
	return saves[i]
}

func TestStoredSavesAreListed(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	var commands []string
	for _, save := range savesOf(w) {
		commands = append(commands, save.Command)
	}
	first := saveBefore(w, "echo")
	want := []string{
		"git branch -D idea", "git stash drop", "rm -r assets", "rm -r tools",
		"loopguard restore " + first.ID, "echo … >.env",
	}
	if !slices.Equal(commands, want) {
		t.Errorf("got %q, want %q", commands, want)
	}
	if !slices.Equal(first.Files, []string{w.Path(".env")}) {
		t.Errorf("the first save has %q", first.Files)
	}
	w.Run("loopguard", "saves", "tools").Want(0, "rm -r tools", "!assets")
	w.In("~/code/till").Run("loopguard", "saves").Want(0, "!rm -r")
}

func TestStoredSavesAreRestored(t *testing.T) {
	t.Parallel()
	t.Run("an ignored file, and what its restore replaced", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Run("loopguard", "restore", saveBefore(w, "loopguard restore").ID).Want(0, "restored .env")
		wantFile(w, ".env", "KEY=second\n", 0o600)
		w.Run("loopguard", "restore", saveBefore(w, "echo").ID).Want(0, "restored .env")
		wantFile(w, ".env", "KEY=first\n", 0o600)
	})
	t.Run("a folder, by its path", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Run("loopguard", "restore", "tools").Want(0)
		wantFile(w, "tools/deploy.sh", "echo deployed\n", 0o755)
		wantMode(w, "tools/empty", fs.ModeDir|0o750)
		if target, err := os.Readlink(w.Path("tools/latest")); target != "deploy.sh" {
			t.Errorf("the link leads to %q: %v", target, err)
		}
	})
	t.Run("committed files that were left to git", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Run("loopguard", "restore", saveBefore(w, "rm -r assets").ID).Want(0)
		wantFile(w, "assets/large.bin", strings.Repeat("\x00", 9<<20), 0o644)
		wantFile(w, "assets/small.txt", "committed\n", 0o644)
		wantFile(w, "assets/draft.txt", "untracked\n", 0o644)
	})
	t.Run("a dropped stash", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		commit := restoreCommit(w, "git stash drop")
		kit.Contains(t, w.Git("show", commit+":README.md"), "stashed")
	})
	t.Run("a deleted branch", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		commit := restoreCommit(w, "git branch -D idea")
		kit.Contains(t, w.Git("log", "-1", commit), "An idea")
	})
}

// restoreCommit restores the save of one commit, checks that restore names that commit, and returns it.
func restoreCommit(w *kit.World, command string) string {
	w.T.Helper()
	save := saveBefore(w, command)
	if len(save.Commits) != 1 {
		w.T.Fatalf("the save has the commits %q", save.Commits)
	}
	w.Run("loopguard", "restore", save.ID).Want(0, save.Commits[0][:7])
	return save.Commits[0]
}

func TestAStoredFinishedRunIsShown(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	const secret = "!hunter2" // It is in the ignored file that round 2 moved into view.
	w.Run("run_loop", "list").Want(0, "done", "2 rounds", "Rearrange the shop")
	w.Run("run_loop", "log").Want(0, "round 1/5 verify: failed", "round 2/5 verify: passed")
	w.Run("run_loop", "diff", "--stat").Want(0, "6 files", "token.txt")
	w.Run("run_loop", "diff").Want(0, "+one", "+two", "+round1\n+round2", "-soon removed", "new mode 100755", secret)
	w.Run("run_loop", "diff", "--round", "1").
		Want(0, "+one", "+round1", "-soon removed", "new mode 100755", "!+two", "!round2")
	w.Run("run_loop", "diff", "--round", "2").
		Want(0, "+two", "+round2", "!+round1", "!removed.txt", "!build.sh", secret)
}

// wantShopAsBeforeItsRun checks all that the finished run changed.
func wantShopAsBeforeItsRun(w *kit.World) {
	w.T.Helper()
	wantFile(w, "README.md", "# shop\n", 0o644)
	wantFile(w, "removed.txt", "soon removed\n", 0o644)
	wantFile(w, "build.sh", "echo built\n", 0o644)
	wantMode(w, "was-empty", fs.ModeDir|0o755)
	wantGone(w, "added.txt", "second.txt", "third.txt", "made-empty", "token.txt")
	wantFile(w, "token.secret", "hunter2\n", 0o644)
	wantFile(w, ".env", "KEY=first\n", 0o600)
}

func TestAStoredFinishedRunIsUndone(t *testing.T) {
	t.Parallel()
	t.Run("whole, and taken back", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Run("run_loop", "undo").Want(0)
		wantShopAsBeforeItsRun(w)
		w.Run("loopguard", "restore").Want(0)
		wantFile(w, "README.md", "# shop\nround1\nround2\n", 0o644)
	})
	t.Run("round by round", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Run("run_loop", "undo", "--round", "2").Want(0)
		wantFile(w, "README.md", "# shop\nround1\n", 0o644)
		wantFile(w, "added.txt", "one\n", 0o644)
		wantGone(w, "second.txt", "made-empty")
		w.Run("run_loop", "undo", "--round", "1").Want(0)
		wantShopAsBeforeItsRun(w)
	})
	t.Run("after one more round", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Run("run_loop", "--resume", "--verify", "test -e third.txt").Want(0, "3 rounds")
		w.Run("run_loop", "diff").Want(0, "+one", "+two", "+three", "!hunter2")
		w.Run("run_loop", "undo").Want(0)
		wantShopAsBeforeItsRun(w)
	})
	t.Run("but not over a later edit", func(t *testing.T) {
		w := wholeStateWorld(t, "shop")
		w.Write("added.txt", "the user's\n")
		w.Run("run_loop", "undo").Want(1, "nothing was undone", "added.txt")
		wantFile(w, "added.txt", "the user's\n", 0o644)
	})
}

func TestAStoredKilledRun(t *testing.T) {
	t.Parallel()
	t.Run("is shown", func(t *testing.T) {
		w := wholeStateWorld(t, "till")
		w.Run("run_loop", "list").Want(0, "interrupted", "Count the till")
		w.Run("run_loop", "diff").Want(0, "+round1", "killed in round 2")
		w.Run("run_loop", "diff", "--round", "1").Want(0, "+round1", "!begun")
	})
	t.Run("is undone", func(t *testing.T) {
		w := wholeStateWorld(t, "till")
		w.Run("run_loop", "undo").Want(0, "restored README.md", "removed half.txt")
		wantFile(w, "README.md", "# till\n", 0o644)
		wantGone(w, "half.txt")
	})
	t.Run("is resumed", func(t *testing.T) {
		w := wholeStateWorld(t, "till")
		w.Run("run_loop", "--resume").Want(0, "done", "2 rounds")
		wantFile(w, "README.md", "# till\nround1\n", 0o644) // Round 1 was not done again.
		w.Run("run_loop", "diff").Want(0, "+round1", "+begun\n+begun", "+ended")
		w.Run("run_loop", "diff", "--round", "2").Want(0, "+begun\n+begun", "!round1")
		w.Run("run_loop", "undo").Want(0)
		wantFile(w, "README.md", "# till\n", 0o644)
		wantGone(w, "half.txt", "ended.txt")
	})
}

func TestAStoredBacklogIsShown(t *testing.T) {
	w := wholeStateWorld(t, "depot")
	w.Run("run_loop", "status").Want(0, "interrupted", "1 of 4 tasks landed", "which two?", "waits for task 2")
	backlogOf(w, "done failed waiting skipped")
	w.Run("run_loop", "diff").Want(0, "+one", "!begun")
	w.Run("run_loop", "diff", "--item", "2").Want(0, "two.txt", "+begun")
	w.Run("run_loop", "diff", "--item", "3").Want(0, "three.txt", "+begun")
	w.Run("run_loop", "list", "--all").Want(0, "Rearrange the shop", "Count the till", "depot")
}

func TestAStoredBacklogResumesToItsEnd(t *testing.T) {
	w := wholeStateWorld(t, "depot")
	landed := backlogOf(w, "").Tasks[0].Commit
	before := usersGit(w)
	w.Write("~/answered", "")
	w.Run("run_loop", "--resume").Want(0, "4 of 4 tasks landed")

	b := backlogOf(w, "done done done done")
	w.Git("merge-base", "--is-ancestor", landed, b.Branch)
	// Each try of a task adds "begun", so a second one shows that the work of the first try was kept.
	for name, want := range map[string]string{
		"one.txt":   "one\n",
		"two.txt":   "begun\nbegun\n",
		"three.txt": "begun\nbegun\nended\n",
		"four.txt":  "begun\nbegun\n",
	} {
		if got := w.Git("show", b.Branch+":"+name); got != want {
			t.Errorf("%s landed as %q, want %q", name, got, want)
		}
	}
	if usersGit(w) != before {
		t.Error("the user's side was touched")
	}
	kit.Contains(t, w.Git("worktree", "list"), "!"+b.ID)
	wantGone(w, "~/.local/share/loopguard/worktrees/"+b.ID+"-3")
}
