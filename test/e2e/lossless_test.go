package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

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

// wantWholeStore checks that each content is true to its name and is needed, and that nothing else is left.
func wantWholeStore(w *kit.World) {
	w.T.Helper()
	kit.Contains(w.T, w.Run("loopguard", "saves", "--all").Want(0).Stderr, "!loopguard")
	needed := map[string]bool{}
	for _, record := range w.Files(savesDir + "/list")[1:] {
		for _, f := range kit.Decode[struct{ Files []struct{ Digest string } }](w.T, w.Read(record)).Files {
			needed[f.Digest] = f.Digest != ""
		}
	}
	for _, file := range w.Files(savesDir + "/content")[1:] {
		name := fmt.Sprintf("%x", sha256.Sum256([]byte(w.Read(file))))
		if name != filepath.Base(file) || !needed[name] {
			w.T.Errorf("%s is damaged, or left over", file)
		}
		needed[name] = false
	}
	for name, isMissing := range needed {
		if isMissing {
			w.T.Errorf("%s is missing", name)
		}
	}
	if left := w.Files(savesDir + "/tmp")[1:]; len(left) > 0 {
		w.T.Errorf("left over: %q", left)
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

func TestWhateverACommandDestroysComesBack(t *testing.T) {
	for seed := range 3 * len(losingCommands) {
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
		w.Write(fmt.Sprint(dir, "/", i), strings.Repeat(fmt.Sprint(dir, i), 100))
	}
}

func TestAHookThatIsKilledLeavesNoDamage(t *testing.T) {
	w, r := world(t), rand.New(rand.NewPCG(1, 12))
	cutShort := 0
	for i := 0; i < 20 || cutShort == 0 && i < 200; i++ {
		dir := fmt.Sprint("d", i)
		manyFiles(w, dir, 150)
		hook := w.Feed(w.Fill(kit.Bash("rm -r "+dir))).Start("loopguard", "hook")
		time.Sleep(time.Duration(r.IntN(30_000)) * time.Microsecond)
		hook.Signal(syscall.SIGKILL)
		hook.Wait()
		if left, _ := os.ReadDir(w.Path(savesDir + "/tmp")); len(left) > 0 {
			cutShort++
		}
	}
	before := treeOf(w, "d0")
	really(w, "rm -r d0")
	if left := w.Files(savesDir + "/tmp")[1:]; cutShort == 0 || len(left) > 0 {
		t.Errorf("%d were cut short, and the next hook left %q", cutShort, left)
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
	if all := savesOf(w); len(all) != hooks || len(w.Files(savesDir+"/content")) != 1+10+5*hooks {
		t.Errorf("%d saves", len(all))
	}
	wantWholeStore(w)
}

func TestAFullDiskChangesNoVerdict(t *testing.T) {
	w := project(t)
	kit.Need(t, "mount")
	w.Write("~/rm", w.Fill(kit.Bash("rm .env")))
	w.Write("~/reset", w.Fill(kit.Bash("git reset --hard")))
	const script = `mkdir ~/small && mount -t tmpfs -o size=1m none ~/small || exit 77
		export XDG_STATE_HOME=~/small
		loopguard hook <~/rm; echo "rm: $?"; loopguard log
		cat /dev/zero >~/small/filler
		loopguard hook <~/rm; echo "full: $?"; loopguard hook <~/reset
		find ~/small/loopguard/saves -type f -size +0 ! -path '*/usage/*'`
	r := unshared(w, "--mount").Run("sh", "-c", script)
	if r.Exit == 77 {
		t.Skip(r.Stderr)
	}
	r.Want(0, "too little space", "save.failed", `"ask"`, "full: 0", "!/content/", "!/tmp/saves", "!/list/")
	if !strings.HasPrefix(r.Stdout, "rm: 0\n") {
		t.Errorf("got %s", r.Stdout)
	}
}
