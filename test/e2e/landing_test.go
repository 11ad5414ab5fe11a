package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// checkoutsFolder holds the checkouts of every backlog.
const checkoutsFolder = "~/.local/share/loopguard/worktrees"

func firstCheckoutOf(b backlogResult) string { return checkoutsFolder + "/" + b.ID + "-checkout-1" }

// withSubmodule commits one at the path lib.
func withSubmodule(w *kit.World) {
	origin := w.In("~/origin")
	origin.Git("init", "-q")
	w.Write("~/origin/file", "theirs")
	origin.Git("add", ".")
	origin.Git("commit", "-qm", "first")
	w.Git("-c", "protocol.file.allow=always", "submodule", "-q", "add", origin.Dir, "lib")
	w.Git("commit", "-qm", "a submodule")
}

func TestWhatIsVerifiedIsWhatLands(t *testing.T) {
	t.Parallel()
	const edit, edited = "echo good >README.md; touch other", "grep -q good README.md"
	for name, tt := range map[string]struct{ setting, work, verify string }{
		"assume-unchanged": {"", "git update-index --assume-unchanged README.md; " + edit, edited},
		"skip-worktree":    {"", "git update-index --skip-worktree README.md; " + edit, edited},
		"ignoreStat":       {"core.ignoreStat true", edit, edited},
		"fileMode":         {"core.fileMode false", "touch run; chmod +x run", "test -x run"},
		"no longer tracked": {"", "git rm -q --cached README.md; echo README.md >.gitignore",
			"! git ls-files --error-unmatch README.md"},
		"tracked though ignored": {"", "echo kept >.gitignore; touch kept; git add -f kept", "test -e kept"},
		"a killed git's locks":   {"", edit + "; cd $(git rev-parse --git-dir); touch index.lock HEAD.lock", edited},
		"a removed submodule":    {"", "git rm -q lib", "test ! -e lib"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			withSubmodule(w)
			if tt.setting != "" {
				w.Git(append([]string{"config"}, strings.Fields(tt.setting)...)...)
			}
			// The second is put on the first, so it is committed twice.
			list := []string{first + "touch a", second + tt.work}
			runList(w, list, "--parallel", "2", "--verify", "test $LOOPGUARD_ITEM = 1 || { "+tt.verify+"; }").Want(0, "!round 2")
			w.Git("clone", "-q", "-b", backlogOf(w, "done done").Branch, ".", w.Path("~/clone"))
			w.In("~/clone").Run("sh", "-c", "test -e a && "+tt.verify).Want(0)
		})
	}
}

func TestAFolderThatBecameALinkLands(t *testing.T) {
	w := world(t)
	w.Write("old/file", "kept")
	w.Git("add", ".")
	w.Git("commit", "-qm", "a folder")
	runList(w, []string{"a | do: mv old new; ln -s new old"}).Want(0)
	landed := w.Git("ls-tree", "-r", backlogOf(w, "done").Branch)
	kit.Contains(t, landed, "120000 blob", "\told\n", "\tnew/file\n", "!old/file")
}

func TestAMovedSubmoduleDoesNotLand(t *testing.T) {
	w := world(t)
	withSubmodule(w)
	runList(w, []string{"a | do: git mv lib deps"}).Want(1, "changed the submodule deps")
}

func TestYourEditsInAKeptCheckoutAreAPartOfTheTask(t *testing.T) {
	t.Parallel()
	for verify, exit := range map[string]int{"grep -q fixed README.md": 0, "false": 1} {
		t.Run(verify, func(t *testing.T) {
			w := world(t)
			list := []string{"a | do: touch a ~/working; sleep 600"}
			runList(w, list, "--verify", verify, "--max-rounds", "1", "--detach").Want(0)
			w.Await("~/working")
			w.Run("run_loop", "stop").Want(0)
			tree := firstCheckoutOf(backlogOf(w, ""))
			w.Write(tree+"/README.md", "fixed")
			w.Write(tree+"/mine", "precious")
			w.Run("run_loop", "--resume", "--worker", "true").Want(exit)
			b := backlogOf(w, "")
			kept := []string{b.Branch, b.Tasks[0].Branch}[exit]
			if got := w.Git("show", kept+":README.md", kept+":mine"); got != "fixedprecious" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAWorkerThatSwitchesBranchTakesNothingBack(t *testing.T) {
	t.Parallel()
	for _, move := range []string{"git checkout -q old", "git reset -q --hard old"} {
		t.Run(move, func(t *testing.T) {
			w := world(t)
			w.Git("branch", "old")
			runList(w, []string{"a | do: touch a", "b | do: " + move + "; touch b"}).Want(0, "moved HEAD back")
			branch := backlogOf(w, "done done").Branch
			if got := w.Git("log", "--format=%s", "--name-status", "old.."+branch); got != "b\n\nA\tb\na\n\nA\ta\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}

// parkSecond lands a task that adds a and secret, and parks one that adds b.
func parkSecond(w *kit.World) backlogResult {
	runList(w, []string{"a | do: touch a secret", "b | do: touch b"}, "--verify", "test ! -e b", "--max-rounds", "1").Want(1)
	return backlogOf(w, "done failed")
}

func TestWhatYouTakeOutOfTheBranchStaysOut(t *testing.T) {
	w := world(t)
	b := parkSecond(w)
	w.Git("checkout", "-q", b.Branch)
	w.Git("rm", "-q", "secret")
	w.Git("commit", "-q", "--amend", "--no-edit")
	w.Git("checkout", "-q", "-")
	w.Run("run_loop", "--resume", "--verify", "test -e b").Want(0)
	kit.Contains(t, w.Git("log", "-p", b.Branch), "b/a\n", "b/b\n", "!b/secret")
}

func TestABranchThatIsBeingRebasedIsNotMoved(t *testing.T) {
	w := world(t)
	b := parkSecond(w)
	w.Run("git", "rebase", "--exec", "false", "HEAD", b.Branch).Want(1)
	w.Run("run_loop", "--resume", "--verify", "true").Want(1, "is being rebased")
	w.Git("rebase", "--continue")
}

func TestParkingAgainKeepsYourCommits(t *testing.T) {
	w := world(t)
	parked := parkSecond(w).Tasks[1].Branch
	w.Git("checkout", "-q", parked)
	w.Git("commit", "-q", "--allow-empty", "-m", "mine")
	w.Git("checkout", "-q", "-")
	w.Run("run_loop", "--resume", "--max-rounds", "2", "--worker", "touch c").Want(1)
	kit.Contains(t, w.Git("log", "--format=%s", parked), "mine")
	w.Run("run_loop", "--resume", "--verify", "test -e a -a -e b -a -e c").Want(0)
}

func TestGitsVariablesDoNotLeadATaskToYourIndex(t *testing.T) {
	w := world(t)
	before := usersGit(w)
	runList(w.With("GIT_DIR="+w.Path(".git"), "GIT_INDEX_FILE="+w.Path(".git/index")), []string{"a | do: touch a; git add a"}).Want(0)
	if usersGit(w) != before {
		t.Error("the user's side was touched")
	}
}

func TestABoxInAQuoteIsSpokenOf(t *testing.T) {
	w := world(t)
	list := w.Write("~/todo.md", "> - [ ] quoted\n- [ ] a\n")
	w.Run("run_loop", "--tasks", list, "--worker", "touch a", "--verify", "true").Want(0, "is text, and no task", "1 of 1")
}
