package e2e

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// theOnlyKey is what .env holds, and no other file.
const theOnlyKey = "KEY=swordfish\n"

// shop is a workspace with an ignored .env and untracked notes, neither of which git could give back.
func shop(t *testing.T) *kit.World {
	w := world(t)
	w.Write(".gitignore", ".env\n*.db\n*.db-wal\nnode_modules/\n")
	w.Write("clean.sh", "rm .env notes.txt\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	w.Write(".env", theOnlyKey)
	w.Write("notes.txt", "my notes\n")
	return w
}

// snapshotOf returns the mode and the content of all that is in the workspace, by path.
func snapshotOf(w *kit.World) map[string]string {
	all := map[string]string{}
	for _, path := range w.Files(".") {
		info, err := os.Lstat(path)
		kit.Check(w.T, err)
		target, _ := os.Readlink(path) // Anything but a link has none.
		all[strings.TrimPrefix(path, w.Workspace)] = info.Mode().String() + target + w.Read(path)
	}
	return all
}

func wantSnapshot(w *kit.World, want map[string]string) {
	w.T.Helper()
	if got := snapshotOf(w); !maps.Equal(got, want) {
		w.T.Errorf("the workspace is\n%q, want\n%q", got, want)
	}
}

func wantText(w *kit.World, name, want string) {
	w.T.Helper()
	if got := w.Read(name); got != want {
		w.T.Errorf("%s is %q, want %q", name, got, want)
	}
}

// takeBack runs the command that a rewind or a restore has printed as its way back.
func takeBack(w *kit.World, done kit.Result) kit.Result {
	w.T.Helper()
	match := regexp.MustCompile(`loopguard restore (\w+) takes this back`).FindStringSubmatch(done.Stdout)
	if match == nil {
		w.T.Fatalf("there is no way back in:\n%s", done.Stdout)
	}
	return w.Run("loopguard", "restore", match[1]).Want(0)
}

// userEdits writes a file a moment later, as a person would. The times of files are coarser than the hook's clock.
func userEdits(w *kit.World, name, content string) {
	time.Sleep(30 * time.Millisecond)
	w.Write(name, content)
}

func TestRewindTakesBackWhateverTheAgentRan(t *testing.T) {
	w := shop(t)
	before := snapshotOf(w)
	w.Play("tidy up", "sh clean.sh", "echo more >>README.md; mv src lib; chmod +x clean.sh",
		"mkdir -p new/empty; echo a >new/a; ln -s README.md link")
	after := snapshotOf(w)

	w.Run("loopguard", "rewind", "--dry-run").Want(0, "would restore .env", "would remove new/a", "!takes this back")
	wantSnapshot(w, after)
	done := w.Run("loopguard", "rewind").Want(0, "tidy up", "restored .env", "restored notes.txt", "removed new/a",
		"removed link", "restored src/app.py", "!restored src\n", "!swordfish")
	wantSnapshot(w, before)
	w.Run("loopguard", "history").Want(0, "tidy up (taken back)")

	redone := takeBack(w, done)
	wantSnapshot(w, after)
	w.Run("loopguard", "history").Want(0, "!taken back")
	takeBack(w, redone)
	wantSnapshot(w, before)
}

func TestRewindCanBeRepeatedAndKeepsTheUsersEdits(t *testing.T) {
	w := shop(t)
	w.Play("first", "echo 1 >>README.md")
	userEdits(w, "notes.txt", "mine\n")
	userEdits(w, "mine.txt", "mine too\n")
	w.Play("a question")
	w.Play("second", "echo 2 >>README.md", "echo 2 >>notes.txt")

	w.Run("loopguard", "rewind").Want(0, "second", "!first")
	wantText(w, "README.md", "# Shop\n1\n")
	w.Run("loopguard", "rewind").Want(0, "first", "!notes.txt")
	w.Run("loopguard", "rewind").Want(2, "no turn is left")
	wantText(w, "README.md", "# Shop\n")
	wantText(w, "notes.txt", "mine\n")
	wantText(w, "mine.txt", "mine too\n")
}

func TestRewindByIDTakesTheLaterTurnsToo(t *testing.T) {
	w := shop(t)
	w.Play("zeroth", "echo 0 >zero")
	w.Play("first", "echo 1 >one")
	userEdits(w, "mine.txt", "mine\n")
	w.Play("second", "echo 2 >two")
	first := turnsOf(w)[1].ID
	w.Run("loopguard", "rewind", strings.ToUpper(first)).Want(0, "removed one", "removed two", "!zero", "!mine")
	w.Run("loopguard", "rewind", first).Want(0, "nothing to take back")
	wantText(w, "zero", "0\n")
	wantText(w, "mine.txt", "mine\n")
}

func TestRewindOfOneFile(t *testing.T) {
	w := shop(t)
	w.Play("first", "echo 1 >>notes.txt")
	w.Play("second", "echo 2 >>src/app.py; echo 2 >>README.md")
	w.In("src").Run("loopguard", "rewind", "app.py", "../notes.txt").Want(0, "restored app.py", "!README",
		"nothing to take back in ../notes.txt")
	wantText(w, "src/app.py", "print('hi')\n")
	wantText(w, "README.md", "# Shop\n2\n")
	w.Run("loopguard", "rewind", "notes.txt").Want(0, "restored notes.txt", "!README")
	w.Run("loopguard", "rewind").Want(0, "restored README.md", "!app.py")
}

func TestAnUnknownIDOrPathRewindsNothing(t *testing.T) {
	w := shop(t)
	w.Run("loopguard", "rewind").Want(2, "no turn", "loopguard doctor")
	w.Play("edit", "echo 1 >>README.md; rm notes.txt")
	after, id := snapshotOf(w), turnsOf(w)[0].ID
	for _, command := range []string{"rewind", "diff"} {
		w.Run("loopguard", command, "0000zzzz").Want(2, "0000zzzz", "loopguard history")
		w.Run("loopguard", command, "README.md", "src").Want(2, `"src"`)
		w.Run("loopguard", command, id, "nothing").Want(2, `"nothing"`)
		w.Run("loopguard", command, "").Want(2)
	}
	save := savesOf(w)[0].ID
	w.Run("loopguard", "rewind", save).Want(2, "loopguard restore "+save)
	wantSnapshot(w, after)
}

func TestRewindStopsAtTheUsersEditOfTheSameFile(t *testing.T) {
	w := shop(t)
	before := snapshotOf(w)
	w.Play("edit", "echo 1 >>README.md; echo 1 >>src/app.py; echo 1 >new")
	userEdits(w, "README.md", "mine\n")
	userEdits(w, "new", "mine\n")
	edited := snapshotOf(w)
	w.Run("loopguard", "rewind", "--dry-run").Want(1, "README.md")
	w.Run("loopguard", "rewind").Want(1, "README.md has been edited", "new has been edited", "--force")
	wantSnapshot(w, edited)
	done := w.Run("loopguard", "rewind", "--force").Want(0, "Forced, although README.md")
	wantSnapshot(w, before)
	takeBack(w, done)
	wantSnapshot(w, edited)
}

func TestAfterEscTheUsersEditsAreNotTheTurns(t *testing.T) {
	t.Parallel()
	for name, goesOn := range map[string]bool{"with a next prompt": true, "while it is open": false} {
		t.Run(name, func(t *testing.T) {
			w := shop(t)
			w.Begin("interrupted").Run("sh clean.sh")
			userEdits(w, "README.md", "mine\n")
			if goesOn {
				w.Play("what have you done?")
			}
			wantTurns(w, "interrupted: .env notes.txt")
			w.Run("loopguard", "rewind").Want(0, "restored .env", "!README")
			wantText(w, ".env", theOnlyKey)
			wantText(w, "README.md", "mine\n")
		})
	}
}

func TestWhatRestoreChangesBelongsToNoTurn(t *testing.T) {
	w := shop(t)
	w.Play("clean", "sh clean.sh")
	w.Begin("get it back").Run("echo 1 >one", "loopguard restore .env", "echo 2 >two").Stop()
	wantTurns(w, "get it back: one two", "clean: .env notes.txt")
	w.Run("loopguard", "rewind").Want(0, "removed one", "removed two")
	wantText(w, ".env", theOnlyKey)
}

func TestAnAgentMayRewindTheTurnBeforeItsOwn(t *testing.T) {
	w := shop(t)
	before := snapshotOf(w)
	w.Play("clean", "sh clean.sh")
	w.Play("undo that", "loopguard rewind")
	wantSnapshot(w, before)
	wantTurns(w, "clean: .env notes.txt")
}

func TestRewindObjectsToAnotherBranch(t *testing.T) {
	w := shop(t)
	w.Play("edit", "echo 1 >>README.md")
	w.Git("switch", "-qc", "other")
	w.Run("loopguard", "rewind").Want(1, "the branch other", "--force")
	wantText(w, "README.md", "# Shop\n1\n")
	w.Run("loopguard", "rewind", "--force").Want(0, "restored README.md")
}

func TestRewindObjectsToAMerge(t *testing.T) {
	w := shop(t)
	w.Run("sh", "-c", "git switch -qc theirs && echo 1 >theirs.txt && git add theirs.txt && git commit -qm theirs && "+
		"git switch -q -").Want(0)
	w.Play("catch up", "git merge -q theirs")
	w.Run("loopguard", "rewind").Want(1, "git merge", "--force")
	wantText(w, "theirs.txt", "1\n")
}

func TestRewindObjectsToTurnsThatOverlapped(t *testing.T) {
	w := shop(t)
	one := w.BeginIn("one", "first").Run("echo 1 >one")
	two := w.BeginIn("two", "second").Run("echo 2 >two")
	one.Run("echo 1 >more").Stop()
	two.Stop()
	after := snapshotOf(w)
	w.Run("loopguard", "rewind").Want(1, "overlapped", "--force")
	wantSnapshot(w, after)
}

func TestRewindNamesTheCommitsThatStay(t *testing.T) {
	w := shop(t)
	w.Play("commit", "echo 1 >>README.md; git commit -qam 'Say more'")
	head := w.Git("rev-parse", "HEAD")
	w.Run("loopguard", "rewind").Want(0, "restored README.md", "stay", head[:7]+" Say more")
	if w.Git("rev-parse", "HEAD") != head {
		t.Error("HEAD has moved")
	}
}

func TestRewindSparesAnIgnoredFileThatHasChangedAgain(t *testing.T) {
	w := shop(t)
	w.Write("my dev.db", "before")
	w.Play("migrate", "echo 1 | tee -a .env 'my dev.db' README.md")
	userEdits(w, ".env", "mine")
	userEdits(w, "my dev.db", "mine")
	id := turnsOf(w)[0].ID
	command := "loopguard restore " + id + " 'my dev.db'"
	w.Run("loopguard", "rewind").Want(0, "restored README.md", "changed again",
		"loopguard restore "+id+" .env\n", command)
	wantText(w, "my dev.db", "mine")
	w.Run("sh", "-c", command).Want(0)
	wantText(w, "my dev.db", "before")
}

func TestRewindSparesAnOpenDatabase(t *testing.T) {
	w := shop(t)
	w.Write("dev.db", "before")
	w.Play("migrate", "echo 1 | tee -a dev.db README.md")
	database, err := os.OpenFile(w.Path("dev.db"), os.O_RDWR, 0)
	kit.Check(t, err)
	defer database.Close()
	w.Run("loopguard", "rewind").Want(0, "restored README.md", "database that is open: dev.db",
		"loopguard restore "+turnsOf(w)[0].ID+" dev.db")
	wantText(w, "dev.db", "before1\n")
}

func TestRewindNeitherAddsNorRemovesWhatWasLeftOut(t *testing.T) {
	w := shop(t)
	kit.Check(t, os.Truncate(w.Write("huge", ""), 65<<20))
	w.Write("job.sh", "rm huge notes.txt; mkdir -p node_modules/a; echo 1 >node_modules/a/index.js")
	w.Play("install", "sh job.sh")
	w.Run("loopguard", "rewind").Want(1, "restored notes.txt", "too large to be copied: huge", "1 file cannot")
	wantText(w, "node_modules/a/index.js", "1\n")
}

func TestRewindAndALiveLoop(t *testing.T) {
	w := shop(t)
	w.Play("edit", "echo 1 >>README.md")
	w.Hook(kit.Bash("loopguard rewind")).Passes()
	if got := explainIn(w, "loopguard rewind --force"); got.Verdict != "ask" || got.Rule != "rewind.force" {
		t.Errorf("a forced rewind gets %+v", got)
	}
	loop := w.StartLoop()
	w.Hook(kit.Bash("loopguard rewind")).Denies("loop is live")
	w.Hook(kit.Bash("loopguard history; loopguard diff --stat; loopguard rewind --dry-run --force")).Passes()
	w.Run("loopguard", "rewind", "--force").Want(1, "loop is live")
	wantText(w, "README.md", "# Shop\n1\n")
	loop.Finish()
	w.Run("loopguard", "rewind").Want(0, "restored README.md")
}

func TestTheHistoryFollowsAWorkspaceThatIsMoved(t *testing.T) {
	w := shop(t)
	w.Play("remove", "rm notes.txt")
	w.Play("edit", "echo 1 >>README.md")
	moved := *w
	moved.Workspace, moved.Dir = w.Path("../store"), w.Path("../store")
	kit.Check(t, os.Rename(w.Workspace, moved.Workspace))
	wantTurns(&moved, "edit: README.md", "remove: notes.txt")
	moved.Run("loopguard", "restore").Want(0, "restored notes.txt")
	moved.Run("loopguard", "rewind").Want(0, "restored README.md")
	wantText(&moved, "notes.txt", "my notes\n")
	if w.Exists(w.Workspace) {
		t.Error("the old folder has been made again")
	}
}

func TestASandboxIsGivenItsWayOut(t *testing.T) {
	w := shop(t)
	w.Play("replace", "echo new >.env")
	// The lock is the first thing that a sandbox keeps a command from opening.
	kit.Check(t, os.Remove(w.Path(historyFolder+"/lock")))
	w.In(historyFolder + "/lock")
	for _, command := range []string{"restore", "rewind"} {
		w.With("CODEX_SANDBOX=seatbelt").Run("loopguard", command).Want(1, "require_escalated", "!XDG_STATE_HOME")
		w.Run("loopguard", command).Want(1, "cannot be saved first", "writable", "!sandbox", "!XDG_STATE_HOME")
	}
	wantText(w, ".env", "new\n")
	w.Run("loopguard", "doctor").Want(1, "saves and checkpoints will fail")
	w.Config("[saves]\nenabled = false")
	kit.Contains(t, w.Run("loopguard", "doctor").Stdout, "!saves and checkpoints will fail")
}

func TestRewindNamesTheOutputThatStaysRemoved(t *testing.T) {
	w := shop(t)
	w.Write(".gitignore", ".env\n*.log\nnode_modules\n")
	w.Write("npm-debug.log", "old\n")
	w.Write("node_modules/a/index.js", "old\n")
	w.Write("clean.sh", "rm -r npm-debug.log node_modules README.md")
	w.Play("clean up", "sh clean.sh")
	w.Run("loopguard", "rewind").Want(0, "restored README.md", "stays removed: node_modules, npm-debug.log")
}

func TestRewindNamesWhatTheIndexStillHolds(t *testing.T) {
	w := shop(t)
	w.Write("src/app.py", "mine\n")
	w.Git("add", "src/app.py")
	w.Play("rename it", "git mv README.md 'A GUIDE.md'; echo more | tee -a src/app.py 'A GUIDE.md'")
	said := w.Run("loopguard", "rewind").Want(0, "index still has the change to A GUIDE.md, README.md, so")
	_, command, _ := strings.Cut(said.Stdout+said.Stderr, "`")
	command, _, _ = strings.Cut(command, "`")
	w.In("src").Shell(command)
	if status := w.Git("status", "--porcelain", "--untracked-files=no"); status != "M  src/app.py\n" {
		t.Errorf("%s has left:\n%s", command, status)
	}
}

func TestEditsAfterAnInterruptedFirstCallAreTheUsers(t *testing.T) {
	w := shop(t)
	w.Begin("change it").Send(kit.Bash("./slow.sh")).Passes()
	w.Write("src/app.py", "the agent's")
	time.Sleep(2100 * time.Millisecond)
	w.Write("notes.txt", "written after Esc")
	w.Play("never mind", "true")
	w.Run("loopguard", "rewind").Want(0, "restored src/app.py", "stays: notes.txt")
	wantText(w, "notes.txt", "written after Esc")
}

func TestWhatChangedAfterAnInterruptedCallIsNamed(t *testing.T) {
	w := shop(t)
	w.Play("good work", "echo good >good.txt")
	w.Begin("reformat").Run("true").Send(kit.Bash("./slow.sh")).Passes()
	userEdits(w, "README.md", "the agent's, or mine")
	w.Play("what have you done?")
	done := w.Run("loopguard", "rewind").Want(0, "cut off in a call", "stays: README.md", "!good.txt")
	_, advice, _ := strings.Cut(done.Stdout, "loopguard restore ")
	w.Run("loopguard", "restore", strings.Fields(advice)[0], "README.md").Want(0, "restored README.md")
	w.Run("loopguard", "rewind").Want(0, "removed good.txt")
}

func TestRewindLeavesAWorktreeInWhichAnotherAgentWorked(t *testing.T) {
	w := shop(t)
	w.Write(".git/info/exclude", "trees/\n")
	w.Git("worktree", "add", "-q", "trees/busy")
	w.Git("worktree", "add", "-q", "trees/idle")
	w.In("trees/idle").BeginIn("earlier", "old work").Run("echo 1 >old.txt") // It is never stopped, as after Esc.
	outer := w.Begin("main work").Run("echo 1 >mine.txt", "echo 1 >trees/idle/mine.txt")
	w.In("trees/busy").BeginIn("other", "side work").Run("echo 1 >theirs.txt")
	outer.Stop()
	w.Run("loopguard", "rewind").Want(0, "removed mine.txt", "removed trees/idle/mine.txt", "at work: trees/busy")
	wantText(w, "trees/busy/theirs.txt", "1\n")
}

func TestADatabaseIsRestoredWithItsOwnLog(t *testing.T) {
	const header = "SQLite format 3\x00"
	w := shop(t)
	for name, text := range map[string]string{"a.db": "a", "store": header, "store-wal": "its own", "notes": "n"} {
		w.Write(name, text)
	}
	w.Play("migrate", "echo 1 | tee -a a.db store notes")
	for _, name := range []string{"a.db-wal", "store-wal", "store-shm", "notes-journal"} {
		w.Write(name, "later")
	}
	w.Run("loopguard", "restore", turnsOf(w)[0].ID, "a.db", "store", "notes").
		Want(0, "removed a.db-wal", "restored store-wal", "removed store-shm", "!notes-journal")
	wantText(w, "store-wal", "its own")
	w.Run("loopguard", "restore", "a.db-wal").Want(0)
	wantText(w, "a.db-wal", "later")
}

func TestADatabaseIsSavedWithItsLog(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"cp README.md a.db", "rm a.db"} {
		t.Run(command, func(t *testing.T) {
			w := shop(t)
			w.Write("a.db", "old rows")
			w.Write("a.db-wal", "new rows")
			really(w, command)
			w.Write("a.db", "another")
			w.Write("a.db-wal", "another's")
			w.Run("loopguard", "restore").Want(0)
			wantText(w, "a.db-wal", "new rows")
		})
	}
}

func TestABackupOfANewIgnoredFileIsWithheld(t *testing.T) {
	w := shop(t)
	w.Play("set up", "echo KEY=fresh | tee .env .env.backup; echo N=1 >>.env", "echo plain | tee other.txt other.txt.bak")
	w.Run("loopguard", "diff").Want(0, ".env.backup", "+plain", "!fresh")
}

func TestAnIgnoredFileThatIsRenamedAndExtendedIsWithheld(t *testing.T) {
	w := shop(t)
	w.Play("keep the old settings", "mv .env env.old; echo MORE=1 >>env.old; echo plain >other.txt")
	w.Run("loopguard", "diff").Want(0, "env.old", "+plain", "!swordfish")
}
