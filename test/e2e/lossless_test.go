package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/test/kit"
)

// treeOf describes all that is in a folder of the workspace, bar the workspace's own .git.
func treeOf(w *kit.World, dir string) map[string]string {
	tree := map[string]string{}
	kit.Check(w.T, filepath.WalkDir(w.Path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == w.Path(".git") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		link, _ := os.Readlink(path)
		tree[path] = fmt.Sprint(info.Mode(), link)
		if info.Mode().IsRegular() {
			tree[path] += w.Read(path)
		}
		return err
	}))
	return tree
}

func wantBack(w *kit.World, dir string, want map[string]string) {
	w.T.Helper()
	got := treeOf(w, dir)
	for path := range want {
		if got[path] != want[path] {
			w.T.Errorf("%q is %.60q, and was %.60q", path, got[path], want[path])
		}
	}
}

func blobsOf(w *kit.World) blob.Store { return blob.Store(w.Path(savesDir + "/blobs")) }

func isStored(w *kit.World, content string) bool { return blobsOf(w).Has(blob.Of([]byte(content))) }

// storedContents lists the files of the history that hold a content or a manifest.
func storedContents(w *kit.World) (paths []string) {
	for f := range blobsOf(w).Files() {
		paths = append(paths, f.Path)
	}
	return paths
}

// noise returns bytes that do not compress, and that are the same for the same seed.
func noise(seed, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data) // It never fails.
	return string(data)
}

// makeSweepDue has the history believe that it was last swept long ago.
func makeSweepDue(w *kit.World) {
	records, _ := filepath.Glob(w.Path(savesDir + "/usage/*.json"))
	for _, record := range records {
		w.Write(record, `{"v":1,"swept":"2020-01-01T00:00:00Z"}`)
	}
}

// wantWholeStore checks that, after a sweep, each content is true to its name, nothing half-written is left, and every
// save has its contents.
func wantWholeStore(w *kit.World) {
	w.T.Helper()
	makeSweepDue(w)
	kit.Contains(w.T, w.Run("loopguard", "saves", "--all").Want(0).Stderr, "!loopguard")
	for f := range blobsOf(w).Files() {
		if _, err := blobsOf(w).Read(f.ID); err != nil {
			w.T.Errorf("%s: %v", f.Path, err)
		}
	}
	for _, record := range w.Files(savesDir + "/entries")[1:] {
		entry := kit.Decode[timeline.Entry](w.T, w.Read(record))
		for _, node := range entry.Contents() {
			if !blobsOf(w).Has(node.Content) {
				w.T.Errorf("%s lacks %s", record, node.Content)
			}
		}
	}
}

var oddNames = []string{"a.txt", "b c.txt", "-rf", "[id].txt", "ü日本", "line\nbreak", "it's", `q"\`, "\xff\xfe.txt", "*", ".hidden", "key.secret"}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// scatter writes random files and links into the folders, and returns their names.
func scatter(w *kit.World, r *rand.Rand, count int, dirs ...string) (names []string) {
	for range count {
		name := pick(r, dirs...) + "/" + pick(r, oddNames...)
		kit.Check(w.T, os.RemoveAll(w.Path(name)))
		w.Write(name, fmt.Sprintln("a\x00\r", r.Uint64()))
		kit.Check(w.T, os.Chmod(w.Path(name), pick[fs.FileMode](r, 0o644, 0o600, 0o755, 0o640)))
		if r.IntN(6) == 0 {
			kit.Check(w.T, os.Remove(w.Path(name)))
			kit.Check(w.T, os.Symlink(pick(r, "nowhere", "plain"), w.Path(name)))
		}
		names = append(names, name)
	}
	return names
}

// randomProject has committed, changed, new and ignored files, and a repository inside it. It returns the files' names.
func randomProject(w *kit.World, r *rand.Rand) []string {
	dirs := []string{"./one", "./one/deep er", "./two", "./bin"}
	for _, dir := range dirs {
		w.Write(dir+"/plain", dir)
	}
	w.Write(".gitignore", "*.secret\n")
	names := scatter(w, r, 12, dirs...)
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	scatter(w, r, 3, "./one/nested")
	w.Git("init", "-q", "one/nested")
	w.Git("-C", "one/nested", "add", "-f", ".")
	w.Git("-C", "one/nested", "commit", "-qm", "nested")
	kit.Check(w.T, os.Mkdir(w.Path("two/empty"), 0o700))
	kit.Check(w.T, os.Chmod(w.Path("one/deep er"), 0o750))
	return append(names, scatter(w, r, 12, append(dirs, "./new")...)...)
}

// In these, FILE and OTHER are files, and DIR is a folder.
var losingCommands = []string{
	"rm -f FILE OTHER", "rm -rf DIR", "rm -rf DIR/*", "cd DIR && rm -f ./*.txt", "cd gone; rm -rf ./one", "rm -rf ./*",
	"echo new >FILE", ": >FILE", "echo new | tee FILE OTHER", "cp FILE OTHER", "cp -R ./two/. DIR", "cp ./two/*.txt ./one",
	"mv -f FILE OTHER; rm -f OTHER", "sed -i s/a/b/ FILE", "ln -sf plain FILE", "mv DIR ./gone && rm -rf ./gone",
	"find DIR -delete", "find ./two -name '*.txt' -delete", "find ./two ./bin -type f -exec rm {} +",
	"git ls-files -z ./two | xargs -0 rm -f", `for f in ./two/*.txt; do rm -f "$f"; done`, `rm -f "$(echo FILE | cut -c1-)"`,
	"git reset --hard", "git reset --hard HEAD~", "git checkout -- .", "git restore -s HEAD~ ./two", "git checkout HEAD -- DIR",
	"git clean -fd", "git clean -ffdx", "git rm -rqf ./two", "git stash -u -- ./two && git stash drop",
}

var projects = flag.Int("projects", 1, "in how many random projects each of losingCommands is tried")

func TestWhateverACommandDestroysComesBack(t *testing.T) {
	t.Parallel()
	for seed := range *projects * len(losingCommands) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w, r := world(t), rand.New(rand.NewPCG(uint64(seed), 12))
			names := randomProject(w, r)
			// A command reaches the hook as JSON, so it is UTF-8.
			typed := func() string {
				name := strings.ReplaceAll(pick(r, names...), "\xff\xfe.txt", "plain")
				return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
			}
			command := strings.NewReplacer("FILE", typed(), "OTHER", typed(), "DIR", pick(r, "./one", "./two", "./bin")).
				Replace(losingCommands[seed%len(losingCommands)])
			t.Log(command)
			before := treeOf(w, ".")
			really(w, command)
			if len(savesOf(w)) > 0 {
				w.Run("loopguard", "restore").Want(0)
			}
			wantBack(w, ".", before)
		})
	}
}

func manyFiles(w *kit.World, dir string, count int) {
	for i := range count {
		w.Write(fmt.Sprint(dir, "/", i), strings.Repeat(dir+strconv.Itoa(i), 100))
	}
}

func TestAHookThatIsKilledLeavesNoDamage(t *testing.T) {
	w, r := world(t), rand.New(rand.NewPCG(1, 12))
	w.Hook(kit.Bash("true")).Passes()
	cutShort := 0
	for i := 0; i < 20 || cutShort == 0 && i < 200; i++ {
		dir := fmt.Sprint("d", i)
		manyFiles(w, dir, 150)
		hook := w.Feed(w.Fill(kit.Bash("rm -r "+dir))).Start("loopguard", "hook")
		time.Sleep(time.Duration(r.IntN(30_000)) * time.Microsecond)
		hook.Signal(syscall.SIGKILL)
		hook.Wait()
		if isStored(w, strings.Repeat(dir+"0", 100)) && !isStored(w, strings.Repeat(dir+"149", 100)) {
			cutShort++
		}
	}
	before := treeOf(w, "d0")
	really(w, "rm -r d0")
	if cutShort == 0 {
		t.Error("no save was cut short")
	}
	wantWholeStore(w)
	w.Run("loopguard", "restore").Want(0)
	wantBack(w, "d0", before)
}

func TestManyHooksSaveAtOnce(t *testing.T) {
	const hooks = 32
	w := world(t)
	manyFiles(w, "shared", 10)
	var wg sync.WaitGroup
	for i := range hooks {
		dir := fmt.Sprint("d", i)
		manyFiles(w, dir, 5)
		wg.Go(func() { kit.Contains(t, w.Hook(kit.Bash("rm -r shared "+dir)).Passes().Stderr, "!loopguard") })
	}
	wg.Wait()
	if all := savesOf(w); len(all) != hooks {
		t.Errorf("%d saves", len(all))
	}
	wantWholeStore(w)
}
