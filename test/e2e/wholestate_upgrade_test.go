package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// These tests are about the conversion itself: what can interrupt it, and what it must leave alone.

// storedHome is the folder of the runs of one of the fixture's workspaces.
func storedHome(w *kit.World, workspace string) string {
	return w.Path(wholeState{w: w}.fillDigests(stateFolder + "/workspaces/digest-of-" + workspace))
}

// storedRecord is the path of the record of the workspace's only run.
func storedRecord(w *kit.World, workspace string) string {
	w.T.Helper()
	records, err := filepath.Glob(filepath.Join(storedHome(w, workspace), "runs", "*", "run.json"))
	if err != nil || len(records) != 1 {
		w.T.Fatalf("the records are %q: %v", records, err)
	}
	return records[0]
}

// wantShopConverted checks that the shop's old stores are gone, and that all that they held can still be had.
func wantShopConverted(w *kit.World) {
	w.T.Helper()
	if saves := savesOf(w); len(saves) != 6 {
		w.T.Errorf("the saves are %+v", saves)
	}
	wantGone(w, stateFolder+"/saves", storedHome(w, "shop")+"/snapshots")
	w.Run("run_loop", "undo").Want(0)
	wantShopAsBeforeItsRun(w)
	w.Run("loopguard", "restore", "tools").Want(0)
	wantFile(w, "tools/deploy.sh", "echo deployed\n", 0o755)
	w.Run("loopguard", "restore", saveBefore(w, "loopguard restore x5th71k1").ID).Want(0)
	wantFile(w, ".env", "KEY=second\n", 0o600)
}

// Each kill follows one of the conversion's writes closely, so that it comes in the middle on a machine of any speed.
func TestAKilledConversionGoesOn(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := wholeStateWorld(t, "shop")
			random := rand.New(rand.NewPCG(seed, 0))
			record := storedRecord(w, "shop")
			entries := stateFolder + "/history/entries/"
			moments := []func() bool{
				func() bool { return w.Exists(stateFolder + "/history/blobs") },
				func() bool { return w.Exists(entries + "mmpgerta.json") },
				func() bool { return !w.Exists(stateFolder + "/saves/list/epg0yrj9.json") },
				func() bool { return w.Exists(stateFolder + "/history/caches") },
				func() bool { return w.Exists(entries + filepath.Base(filepath.Dir(record)) + ".json") },
				func() bool { return strings.Contains(w.Read(record), "before_root") },
			}
			for i, hasCome := range moments {
				if uint64(i) != seed && random.IntN(2) == 0 {
					continue
				}
				p := w.Start("loopguard", "history")
				for !hasCome() && kit.Alive(p.PID) {
					time.Sleep(50 * time.Microsecond)
				}
				time.Sleep(time.Duration(random.IntN(500)) * time.Microsecond)
				p.Signal(syscall.SIGKILL)
				p.Wait()
			}
			wantShopConverted(w)
		})
	}
}

func TestCommandsThatConvertAtOnceAgree(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	var listings, diffs []*kit.Process
	for range 3 {
		listings, diffs = append(listings, w.Start("loopguard", "saves")), append(diffs, w.Start("run_loop", "diff"))
	}
	for i := range listings {
		if listing := listings[i].Wait().Want(0, "rm -r tools", "git stash drop"); listing.Stderr != "" {
			t.Errorf("saves said %q", listing.Stderr)
		}
		diffs[i].Wait().Want(0, "+one", "+two")
	}
	wantShopConverted(w)
}

func TestTheHookConvertsNothing(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	really(w, "rm added.txt")
	if !w.Exists(stateFolder+"/saves/list/x5th71k1.json") || w.Exists(stateFolder+"/history/entries/x5th71k1.json") {
		t.Error("the hook has converted a save")
	}
}

func TestAnUnchangedTreeOfAStoredRunIsNotVerifiedAgain(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	steps := func() int64 { return gjson.Get(w.Read(storedRecord(w, "shop")), "steps.#").Int() }
	before := steps()
	w.Run("run_loop", "--resume").Want(0)
	if after := steps(); after != before {
		t.Errorf("the run has gone from %d steps to %d", before, after)
	}
}

// The snapshot before the killed step has no ignored file, and the checkpoint that closes the step has them all.
func TestAStoredKilledStepHasNotAddedIgnoredFiles(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"undo", "--resume"} {
		t.Run(command, func(t *testing.T) {
			w := wholeStateWorld(t, "till")
			w.Write(".git/info/exclude", ".env\ndata/\n")
			w.Write(".env", "KEY=1\n")
			w.Write("data/rows", "1\n")
			wholeState{w: w}.dateLastSignsOfLife()
			w.Run("run_loop", command).Want(0, "!.env", "!rows")
			w.Run("run_loop", "diff", "--stat").Want(0, "half.txt", "!.env", "!rows")
			w.Run("run_loop", "undo")
			wantGone(w, "half.txt")
			if w.Read(".env") != "KEY=1\n" || w.Read("data/rows") != "1\n" {
				t.Errorf("the files are %q", w.Files("."))
			}
		})
	}
}

func TestAStoredSaveOfAnIgnoredFileIsNotShown(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	w.Run("loopguard", "diff", saveBefore(w, "loopguard restore").ID).Want(0, ".env", "!KEY=")
}

func TestAStoredRecordThatCannotBeReadKeepsItsStore(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{"damaged": `{"v":1,"id":`, "later": `{"v":9}`} {
		t.Run(name, func(t *testing.T) {
			w := wholeStateWorld(t, "shop")
			home := storedHome(w, "shop")
			save, run := stateFolder+"/saves/list/odd.json", home+"/runs/20200101-000000-odd/run.json"
			w.Write(save, text)
			w.Write(run, text)
			contents := len(w.Files(stateFolder + "/saves/content"))
			w.Run("loopguard", "restore", "tools").Want(0)
			w.Run("run_loop", "undo").Want(0)
			wantShopAsBeforeItsRun(w)
			areKept := len(w.Files(stateFolder+"/saves/content")) == contents && w.Exists(home+"/snapshots/git/objects")
			if w.Read(save) != text || w.Read(run) != text || !areKept {
				t.Errorf("the state folder has %q", w.Files(stateFolder))
			}
			if name == "later" {
				w.Run("loopguard", "saves", "--forget", "all").Want(1, "upgrade loopguard")
				wantFile(w, save, text, 0o644)
				return
			}
			w.Run("loopguard", "saves", "--forget", "all").Want(0)
			wantGone(w, stateFolder+"/saves", home+"/snapshots")
		})
	}
}

func TestAStoredRunWithDamagedSnapshotsIsLeft(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	record := w.Read(storedRecord(w, "shop"))
	w.Write(storedHome(w, "shop")+"/snapshots/git/layouts/"+gjson.Get(record, "steps.0.before_layout").Str, "cut")
	w.Run("run_loop", "status").Want(0, "done", "6 files")
	w.Run("run_loop", "undo").Want(1, "damaged", "not-converted")
	wantFile(w, "added.txt", "one\n", 0o644)
	if w.Read(storedRecord(w, "shop")) != record || !w.Exists(storedHome(w, "shop")+"/snapshots/git/objects") {
		t.Error("the run or its snapshots were changed")
	}
}

// With no checkpoint to start from, the killed step would seem to have added every file.
func TestAStoredRunWithoutSnapshotsRemovesNothing(t *testing.T) {
	w := wholeStateWorld(t, "till")
	kit.Check(t, os.RemoveAll(storedHome(w, "till")+"/snapshots"))
	w.Run("run_loop", "undo").Want(1, "missing")
	wantFile(w, "README.md", "# till\nround1\n", 0o644)
}

func TestARunIsNotConvertedUnderItsProcess(t *testing.T) {
	w := wholeStateWorld(t, "till")
	path := storedRecord(w, "till")
	ended := w.Read(path)
	self, _ := proc.Find(os.Getpid())
	record := kit.Decode[map[string]json.RawMessage](t, ended)
	record["pid"] = json.RawMessage(fmt.Sprint(os.Getpid()))
	record["born"], _ = self.Started.MarshalJSON()
	kit.Check(t, store.Save(path, record, 0o600))
	running := w.Read(path)

	w.Run("run_loop", "status").Want(0, "running")
	w.Run("run_loop", "diff").Want(1, "still in use")
	w.Run("loopguard", "saves", "--forget", "all").Want(1, "is still using")
	if w.Read(path) != running {
		t.Error("the record was rewritten")
	}
	w.Write(path, ended)
	w.Run("run_loop", "diff").Want(0, "+round1")
}

func TestStoredStateIsShownWhereTheHistoryCannotBeWritten(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	w.Write(stateFolder+"/history", "a file, which stops root too")
	w.Run("run_loop", "status").Want(0, "done", "6 files")
	w.Run("loopguard", "status").Want(0, "nothing is lost")
	w.Run("run_loop", "diff").Want(1, "has not been converted")
	w.Run("run_loop", "--resume", "--verify", "test -e third.txt").Want(1, "has not been converted")
	kit.Check(t, os.Remove(w.Path(stateFolder+"/history")))
	wantShopConverted(w)
}

func TestForgettingAllEmptiesEveryOldStore(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	w.Run("loopguard", "saves", "--forget", "all").Want(0, "6 saves")
	for _, path := range w.Files(stateFolder) {
		if name := filepath.Base(path); name == "snapshots" || name == "saves" {
			t.Errorf("%s is left", path)
		}
	}
	w.In("~/code/till").Run("run_loop", "diff").Want(0, "!round1")
}

// rewriteLayout edits the layout that a key of the shop's run names, as if the release had found the files so.
func rewriteLayout(w *kit.World, key, old, replacement string) {
	w.T.Helper()
	record, layouts := storedRecord(w, "shop"), storedHome(w, "shop")+"/snapshots/git/layouts/"
	name := gjson.Get(w.Read(record), key).Str
	kit.Contains(w.T, w.Read(layouts+name), old)
	text := strings.ReplaceAll(w.Read(layouts+name), old, replacement)
	w.Write(layouts+store.Digest(text), text)
	w.Write(record, strings.ReplaceAll(w.Read(record), name, store.Digest(text)))
}

func TestUndoNamesAnIgnoredFileThatAStoredRunOverwrote(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	rewriteLayout(w, "steps.0.before_layout", "w 0 a.", "w 0 b.") // .env had another size.
	w.Run("run_loop", "undo").Want(1, "did not copy it: .env")
	wantShopAsBeforeItsRun(w)
}

// A snapshot recorded output that git does not ignore, and named a large file by another digest than a checkpoint does.
func TestAStoredTreeWithOutputAndALargeFileIsNotVerifiedAgain(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	w.Write("__pycache__/a.pyc", "one\n")
	kit.Check(t, os.Truncate(w.Write("huge", ""), 65<<20))
	info, err := os.Stat(w.Path("huge"))
	kit.Check(t, err)
	standIn := store.Digest(fmt.Sprint(info.Size(), info.ModTime().UnixNano())) + "00000000"

	path := storedRecord(w, "shop")
	record := w.Read(path)
	last := gjson.Get(record, "steps|@reverse|0.saw").Str
	private := w.With("GIT_DIR="+storedHome(w, "shop")+"/snapshots/git", "GIT_WORK_TREE="+w.Workspace)
	private.Git("read-tree", last)
	private.Git("update-index", "--add", "--cacheinfo", "160000,"+standIn+",huge", "__pycache__/a.pyc")
	w.Write(path, strings.ReplaceAll(record, last, strings.TrimSpace(private.Git("write-tree"))))

	w.Run("run_loop", "--resume").Want(0)
	if before, after := gjson.Get(record, "steps.#").Int(), gjson.Get(w.Read(path), "steps.#").Int(); after != before {
		t.Errorf("the run has gone from %d steps to %d", before, after)
	}
}

func TestAStoredSaveLeftToASHA256RepositoryIsCopied(t *testing.T) {
	w := wholeStateWorld(t, "shop")
	other := w.In("~/code/other")
	other.Git("init", "-q", "--object-format=sha256")
	file := w.Write("~/code/other/a.txt", "held\n")
	id := strings.TrimSpace(other.Git("hash-object", "-w", "a.txt"))
	const save = `{"v":1,"time":%q,"workspace":%q,"command":"rm a.txt",
		"files":[{"path":%q,"mode":420,"size":5,"git_dir":%q,"blob":%q}]}`
	now := time.Now().Format(time.RFC3339)
	w.Write(stateFolder+"/saves/list/sha256sv.json", fmt.Sprintf(save, now, other.Dir, file, other.Dir+"/.git", id))
	w.Run("loopguard", "saves").Want(0)
	kit.Check(t, errors.Join(os.Remove(file), os.RemoveAll(other.Dir+"/.git/objects/"+id[:2])))
	other.Run("loopguard", "restore", "sha256sv").Want(0)
	wantFile(w, file, "held\n", 0o644)
}

// Version 1 recorded no folders and few modes, so all of those look new to the checkpoint that closes a killed step.
func TestUndoingAVersion1KilledStepKeepsFoldersAndModes(t *testing.T) {
	w := storedWorld(t, "v1")
	const run = ".mam/runs/20261225-095816-6n41/run.json"
	record := kit.Decode[map[string]json.RawMessage](t, w.Read(run))
	before := gjson.Get(w.Read(run), `steps.#(kind=="work").before`).Str
	record["steps"] = fmt.Appendf(nil, `[{"kind":"work","round":1,"before":%q}]`, before)
	record["status"] = json.RawMessage(`"interrupted"`)
	delete(record, "retried")
	kit.Check(t, store.Save(w.Path(run), record, 0o600))
	w.In("empty")
	kit.Check(t, errors.Join(os.Chmod(w.Path("src"), 0o750), os.Chmod(w.Path("src/app.py"), 0o640)))
	w.Run("run_loop", "undo").Want(0, "restored README.md", "!empty", "!src", "!.git")
	wantMode(w, "src", os.ModeDir|0o750)
	wantMode(w, "src/app.py", 0o640)
}
