package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// These tests are of what history, diff, restore, saves and status show and do with turns.

const historyFolder = "~/.local/state/loopguard/history"

type historyEntry struct {
	ID, Kind, Label string
	Time            time.Time
	Files           []string
}

func entriesOf(w *kit.World, args ...string) []historyEntry {
	w.T.Helper()
	listed := w.Run("loopguard", append([]string{"history", "--json"}, args...)...).Want(0)
	return kit.Decode[[]historyEntry](w.T, listed.Stdout)
}

func turnsOf(w *kit.World) []historyEntry {
	w.T.Helper()
	return slices.DeleteFunc(entriesOf(w), func(e historyEntry) bool { return e.Kind != "turn" })
}

// wantTurns checks the listed turns, newest first. Each is given as "label: file file".
func wantTurns(w *kit.World, want ...string) {
	w.T.Helper()
	var got []string
	for _, e := range turnsOf(w) {
		got = append(got, e.Label+": "+strings.Join(e.Files, " "))
	}
	if !slices.Equal(got, want) {
		w.T.Errorf("the turns are %q, want %q", got, want)
	}
}

func TestHistoryListsEveryKindOfEntry(t *testing.T) {
	w := shop(t)
	w.Run("loopguard", "history").Want(0, "no history yet")
	w.Run("loopguard", "history", "--json").Want(0, "[]")
	w.Play("use API_TOKEN=hunter2hunter2 \x1b[2J", "rm notes.txt; echo 1 >>src/app.py; echo 1 >new")
	w.Play("only look", "cat README.md")
	w.Run("loopguard", "restore").Want(0)
	w.Run("run_loop", "--task", "Say more", "--worker", "echo 1 >>README.md", "--verify", "true").Want(0)

	var got []string
	for _, e := range entriesOf(w.In("src")) {
		got = append(got, e.Kind+": "+strings.Join(e.Files, " "))
		if e.ID == "" || e.Time.IsZero() || e.Label == "" || strings.Contains(e.Label, "hunter2") {
			t.Errorf("got %+v", e)
		}
	}
	want := []string{"run: README.md", "restore: notes.txt", "save: notes.txt", "turn: new notes.txt src/app.py"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	w.Run("loopguard", "history").Want(0, "removed notes.txt; changed src/app.py; added new", "!\x1b", "!only look")
	newest, ofSrc := entriesOf(w, "-n", "2"), entriesOf(w, "src", "-n", "1")
	if len(newest) != 2 || ofSrc[0].Kind != "turn" {
		t.Errorf("the newest two are %+v, and the newest of src is %+v", newest, ofSrc)
	}
	w.Run("loopguard", "history", "nothing").Want(0, "No entry has changed nothing")
	w.Run("loopguard", "history", "-n", "-1").Want(2)
	if others := entriesOf(w.In("~/elsewhere")); len(others) > 0 {
		t.Errorf("another workspace has %+v", others)
	}
}

func TestAnOpenTurnIsComparedWithThePresent(t *testing.T) {
	w := shop(t)
	turn := w.Begin("going on").Run("sh clean.sh; echo 1 >>README.md")
	w.Run("loopguard", "history").Want(0, "going on (still open)", "removed .env, notes.txt")
	w.Run("loopguard", "diff").Want(0, "+1\n")
	w.Run("loopguard", "restore", "--dry-run", turnsOf(w)[0].ID).Want(0, "would restore .env")
	turn.Run("echo 2 >two").Stop()
	w.Run("loopguard", "history").Want(0, "added two", "!still open")
}

func TestALateCheckpointIsMarked(t *testing.T) {
	w := shop(t)
	w.Play("first", "ls")
	// Holding the workspace's lock stands in for a workspace that is slow to record.
	locks, _ := filepath.Glob(w.Path(historyFolder + "/turns/in-*/lock"))
	lock, err := store.Lock(locks[0], time.Minute)
	kit.Check(t, err)
	turn := w.Begin("slow").Run("echo 1 >early")
	kit.Check(t, lock.Close())
	entriesOf(w) // It waits for the checkpoint.
	turn.Run("echo 2 >later").Stop()
	w.Run("loopguard", "history").Want(0, "slow (late checkpoint)")
	w.Run("loopguard", "rewind").Want(0, "removed later", "was late")
}

func TestAPipedDiffIsExact(t *testing.T) {
	w := shop(t)
	before := snapshotOf(w)
	w.Play("earlier", "echo 0 >zero")
	w.Play("edit", `printf 'red \033[2J\r\nno end' >>README.md; rm notes.txt; chmod +x clean.sh; echo 1 >'src/a b'`)
	atATerminal(w, 80, "loopguard diff").Want(0, "edit", "\x1b[32m+red ", "!\x1b[2J")
	w.Run("loopguard", "diff", "--stat").Want(0, "4 files, +3 -1", "!zero")
	w.In("src").Run("loopguard", "diff", ".").Want(0, "b/src/a b", "!README")
	w.Run("loopguard", "diff", "zero").Want(0, "+0\n")
	w.Run("loopguard", "diff", savesOf(w)[0].ID).Want(0, "-my notes\n")
	w.Run("sh", "-c", "loopguard diff | git apply -R").Want(0)
	w.Run("sh", "-c", `loopguard diff "$1" | git apply -R`, "sh", turnsOf(w)[1].ID).Want(0)
	wantSnapshot(w, before)
}

func TestNoDiffShowsAnIgnoredFileOrACopyOfOne(t *testing.T) {
	w := shop(t)
	w.Play("copy", "cp .env backup.txt", "echo KEY=marlin >.env", "echo 1 >>README.md")
	w.Run("loopguard", "diff").Want(0, ".env was changed", "backup.txt was added", "+1\n")
	w.Run("loopguard", "diff", "--stat").Want(0, ".env", "(ignored)", "backup.txt")
	takeBack(w, w.Run("loopguard", "rewind").Want(0))
	for _, e := range entriesOf(w) {
		w.Run("loopguard", "diff", e.ID).Want(0, ".env", "!swordfish", "!marlin")
	}
}

func TestACopyStaysHiddenInLaterTurnsButACommittedExampleDoesNot(t *testing.T) {
	w := shop(t)
	w.Play("copy", "cp .env backup.txt")
	for _, command := range []string{"mv backup.txt other.txt", "rm other.txt"} {
		w.Play("later", command)
		w.Run("loopguard", "diff").Want(0, "other.txt", "!swordfish")
	}
	w.Play("set up", "cp README.md .env")
	w.Play("edit", "echo 1 >>README.md")
	w.Run("loopguard", "diff").Want(0, " # Shop\n+1\n")
}

func TestRestoreOfAPathTakesTheNewestOtherVersion(t *testing.T) {
	w := shop(t)
	w.Write("example", "KEY=changeme\n")
	w.Play("set up", "cp example .env", "cp example .env")
	w.Run("loopguard", "restore", ".env").Want(0, "restored .env")
	wantText(w, ".env", theOnlyKey)

	// No save has what a script removes, so these come from the turn.
	w.Play("clean", "sh clean.sh")
	w.Run("loopguard", "restore", ".env", "notes.txt", "./.env").Want(0, "from before: clean", "restored notes.txt")
	wantText(w, ".env", theOnlyKey)
	wantText(w, "notes.txt", "my notes\n")
}

func TestASaveOfAFolderIsListedByWhatDiffers(t *testing.T) {
	w := shop(t)
	w.Write("list", "notes.txt\n")
	w.Hook(kit.Bash("xargs rm <list")).Passes()
	w.Run("loopguard", "saves").Want(0, "all of ./", "nothing is missing")
	w.Run("sh", "-c", "xargs rm <list").Want(0)
	for _, command := range []string{"saves", "status", "history"} {
		w.Run("loopguard", command).Want(0, "now: notes.txt)", "!README")
	}
}

func TestTheHomeFolderGetsNoCheckpoint(t *testing.T) {
	w := world(t).In("~/")
	w.Play("note", "echo 1 >>note")
	wantTurns(w)
	w.Run("loopguard", "status").Want(0, "no checkpoint", "home folder")
	w.Run("loopguard", "rewind").Want(2, "home folder")
	wantText(w, "~/note", "1\n")
}

func TestStatusTellsOfAReducedCheckpoint(t *testing.T) {
	w := shop(t)
	w.Play("look", "ls")
	w.Run("loopguard", "status").Want(0, "!checkpoint")
	w.Config("[saves]\nmax_size = '1MB'")
	w.Write("big", strings.Repeat("a", 400_000))
	w.Play("edit", "echo 1 >>README.md")
	w.Run("loopguard", "status").Want(0, "no checkpoint", "max_size")
	w.Run("loopguard", "rewind").Want(1, "no checkpoint")

	w.Git("add", "big")
	w.Git("commit", "-qm", "big")
	w.Play("clean", "sh clean.sh")
	w.Run("loopguard", "status", "--json").Want(0, "only what git cannot give back")
	w.Run("loopguard", "rewind").Want(0, "restored .env")
}

func TestWithSavesOffATurnIsNotRecorded(t *testing.T) {
	w := shop(t)
	w.Config("[saves]\nenabled = false")
	w.Play("clean", "rm notes.txt")
	w.Run("loopguard", "history").Want(0, "no history", "enabled = false")
	w.Run("loopguard", "status").Want(0, "enabled = false")
	w.Run("loopguard", "rewind").Want(2, "enabled = false")
	if w.Exists(historyFolder + "/blobs") {
		t.Errorf("it has stored %q", w.Files(historyFolder))
	}
}

func TestForgetErasesContentFromTheWholeHistory(t *testing.T) {
	w := shop(t)
	w.Play("replace", "echo new >.env")
	turn := turnsOf(w)[0].ID
	w.Run("loopguard", "saves", "--forget", savesOf(w)[0].ID).Want(0, "Forgot 1 save")
	w.Run("loopguard", "restore", turn, ".env").Want(1, "1 file cannot")
	wantText(w, ".env", "new\n")
}

func TestForgetAllLeavesNoContentAnywhere(t *testing.T) {
	w := shop(t)
	w.Run("run_loop", "--task", "Say more", "--worker", "echo 1 >>README.md", "--verify", "true").Want(0)
	w.Play("replace", "echo new >.env")
	w.Run("loopguard", "saves", "--forget", "all").Want(0, "Forgot 1 save", "turns")
	if entries, contents := entriesOf(w), storedContents(w); len(entries)+len(contents) > 0 {
		t.Errorf("%+v and %q are left", entries, contents)
	}
	for _, path := range w.Files("~/") {
		kit.Contains(t, path+w.Read(path), "!swordfish")
	}
	w.Play("clean", "sh clean.sh")
	w.Run("loopguard", "rewind").Want(0, "restored notes.txt")
}

func TestForgetAllLeavesALaterVersionsRecords(t *testing.T) {
	w := shop(t)
	really(w, "rm notes.txt")
	later := w.Write(historyFolder+"/entries/later.json", `{"v":99}`)
	contents := storedContents(w)
	w.Run("loopguard", "saves", "--forget", "all").Want(1, "Forgot 1 save", "left alone", "upgrade")
	if !w.Exists(later) || !slices.Equal(storedContents(w), contents) {
		t.Errorf("the history now has %q", w.Files(historyFolder))
	}
}

func TestAChangeOfModeAloneIsNamed(t *testing.T) {
	w := world(t)
	w.Play("one", "chmod 644 README.md")
	w.Play("two", "chmod 755 README.md")
	w.Run("loopguard", "diff", "--stat").Want(0, "(mode 644 to 755)")
}
