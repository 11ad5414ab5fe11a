package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/test/kit"
)

const savesDir = "~/.local/state/loopguard/history"

type saved struct {
	ID, Command string
	Files       []string
	Commits     []string
	Partial     bool
}

func savesOf(w *kit.World, args ...string) []saved {
	w.T.Helper()
	return kit.Decode[[]saved](w.T, w.Run("loopguard", append([]string{"saves", "--json"}, args...)...).Want(0).Stdout)
}

// really has the hook see a command, and then runs it. It may only name files by paths inside the scratch workspace.
func really(w *kit.World, command string) {
	w.T.Helper()
	if reply := w.Hook(kit.Bash(command)); reply.Decision == "deny" || reply.Stderr != "" {
		w.T.Fatalf("%s: %s%s", command, reply.Stdout, reply.Stderr)
	}
	w.Run("sh", "-c", command)
}

// project is a workspace with one of everything.
func project(t *testing.T) *kit.World {
	w := world(t)
	const committed = "src/clean.py pkg/api.go vendor/patched.go lib/a.c lib/b.c"
	for name := range strings.FieldsSeq(committed) {
		w.Write(name, name)
	}
	w.Git("add", ".")
	w.Write(".gitignore", ".env\nbuild/\ndist/*\nvendor/\n*.db\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	const others = "src/app.py src/new.py pkg/.env vendor/patched.go vendor/other.go .env data/shop.db build/a dist/a " +
		"node_modules/a/index.js env/pyvenv.cfg env/lib.py objs/CACHEDIR.TAG objs/a bin/deploy src/debug.log src/a.pyc " +
		"~/notes/a ~/bin/tool ~/.npm/_cacache/a ~/.tool/cache/a ~/.tool/config ~/site/package.json ~/site/dist/a ~/art/dist/a"
	for name := range strings.FieldsSeq(others) {
		w.Write(name, "the only copy")
	}
	return w
}

type explained struct {
	Verdict, Rule, Reason string
	Saves                 []string
}

func explainIn(w *kit.World, command string) explained {
	w.T.Helper()
	return kit.Decode[explained](w.T, w.Run("loopguard", "explain", "--json", w.Fill(command)).Want(0).Stdout)
}

// wantSaves checks which files each command would have saved.
func wantSaves(w *kit.World, saves map[string]string) {
	w.T.Helper()
	for command, want := range saves {
		var got []string
		for _, path := range explainIn(w, command).Saves {
			got = append(got, strings.NewReplacer(w.Workspace+"/", "", w.Home, "~").Replace(path))
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			w.T.Errorf("%s\n got: %s\nwant: %s", command, strings.Join(got, " "), want)
		}
	}
}

func TestWhatIsSaved(t *testing.T) {
	w := project(t)
	kit.Check(t, os.Symlink("../.env", w.Path("src/link")))
	const everything = ".env .gitignore README.md bin/deploy data/shop.db lib/a.c lib/b.c pkg/.env pkg/api.go " +
		"src/app.py src/clean.py src/link src/new.py vendor/patched.go"
	wantSaves(w, map[string]string{
		"rm -rf src":                                       "src/app.py src/clean.py src/link src/new.py",
		"rm src":                                           "",
		"rm src/*.py missing":                              "src/app.py src/clean.py src/new.py",
		"rm src/[[:lower:]]ew.py":                          "src/new.py",
		"shopt -s dotglob; rm pkg/*":                       "pkg/.env pkg/api.go",
		"shopt -s dotglob; mv pkg/* .":                     ".env",
		"mv pkg/* .":                                       "",
		"cd ~; cp --parents src/app.py {ws}":               "src/app.py",
		"rm src/link":                                      "src/link",
		"echo >src/link":                                   ".env src/link",
		"cp README.md .env":                                ".env",
		"cp -n README.md .env":                             "",
		"mv src/new.py .env":                               ".env",
		"mv .env old":                                      "",
		"mv .env old && rm old":                            ".env",
		"mkdir t; mv data t/d; rm -r t":                    "data/shop.db",
		"sed -i s/a/b/ src/app.py":                         "src/app.py",
		"cp -r pkg/. .":                                    ".env",
		"cp lib/*.c src/app.py pkg":                        "",
		"rsync -a --delete pkg/ src/":                      "src/app.py src/clean.py src/link src/new.py",
		"rsync -a pkg/ src/":                               "",
		"cd gone; echo >.env":                              ".env",
		"find src -name '*.py' -delete":                    "src/app.py src/clean.py src/new.py",
		"find . -type d -empty -delete":                    "",
		"find data ! -type d -size -9 -delete":             "data/shop.db",
		"find . -name '*.pyc' -o -name '*.pyo' | xargs rm": "",
		`find . \( -name '*.o' -o -name '*.db' \) -delete`: "data/shop.db",
		`find data \( -name '*.o' -o -mtime 0 \) -delete`:  "data/shop.db",
		"find . -name '*.pyc' -delete":                     "",
		"find . -name '*.db' | xargs rm":                   "data/shop.db",
		`echo >"$(pick)"`:                                  everything,
		`echo >"report-$(date +%s).txt"`:                   "",
		`python3 -c "os.remove('.env')"`:                   ".env",
		"git checkout -- src/app.py":                       "src/app.py",
		"git checkout -- src/clean.py":                     "",
		"git reset --hard":                                 "src/app.py vendor/patched.go",
		"git clean -fdx":                                   ".env bin/deploy data/shop.db pkg/.env src/link src/new.py",
		"git clean -fdx -e .env src pkg":                   "src/link src/new.py",
		"git rm -rf lib":                                   "lib/a.c lib/b.c",
		"git restore -s HEAD~ lib":                         "lib/a.c lib/b.c",
		"git stash -a && git clean -fdX":                   ".env data/shop.db pkg/.env",
		"rm ~/notes/a ~/.tool/config":                      "~/.tool/config ~/notes/a",
		"ssh far rm {ws}/.env":                             "",
		"echo 'rm .env' | at 4pm":                          "",
		"echo >>.env; echo >new; touch a":                  "",
		"shred -u .env; gofmt -w pkg":                      "",

		// Output, and what only sounds like it.
		"rm -rf build dist node_modules env objs src/debug.log": "",
		"rm -rf ~/.npm ~/.tool/cache ~/site/dist /tmp/x":        "",
		"rm -rf pkg bin":          "bin/deploy pkg/.env pkg/api.go",
		"rm -rf vendor":           "vendor/patched.go",
		"rm -rf ~/bin ~/art/dist": "~/art/dist/a ~/bin/tool",
	})
	if w.Exists(savesDir) {
		t.Error("explain has saved something")
	}
}

func TestWhatGitOverlooksIsSaved(t *testing.T) {
	w := project(t)
	w.Git("update-index", "--assume-unchanged", "lib/a.c")
	w.Write("lib/a.c", "local settings")
	wantSaves(w.In("src"), map[string]string{
		"git checkout -- ../lib":        "lib/a.c",
		"git checkout -- .":             "src/app.py",
		"git diff | git apply -R":       "lib/a.c src/app.py vendor/patched.go",
		"git diff | patch -p1 -R -d ..": "lib/a.c src/app.py vendor/patched.go",
		"git apply -R fix.diff":         "",
	})
	really(w.In("src"), "git reset --hard")
	lost := w.Read("lib/a.c")
	w.Run("loopguard", "restore").Want(0)
	if now := w.Read("lib/a.c"); lost != "lib/a.c" || now != "local settings" {
		t.Errorf("it was %q after the reset, and %q after the restore", lost, now)
	}
}

func TestOnlyWholeFileToolsSave(t *testing.T) {
	w := project(t)
	w.Hook(kit.Bash("true")).Passes() // The first call of a turn has its checkpoint taken.
	stored := w.Files("~/.local/state")
	w.Hook(kit.Claude("Edit", `{"file_path":".env"}`)).Passes()
	w.Hook(kit.Edit("new")).Passes()
	w.Hook(kit.Bash("cat .env >/dev/null")).Passes()
	if now := w.Files("~/.local/state"); !slices.Equal(now, stored) {
		t.Errorf("a call that destroys nothing wrote some of %q", now)
	}
	w.Hook(kit.Edit(".env")).Passes()
	w.Hook(kit.Bash("apply_patch '*** Delete File: src/new.py\n*** Update File: src/app.py'")).Passes()
	all := savesOf(w)
	if len(all) != 2 || !slices.Equal(all[0].Files, []string{w.Path("src/new.py")}) || all[1].Command != "edit .env" {
		t.Errorf("got %+v", all)
	}
}

func TestACallIsSavedIfItMayRun(t *testing.T) {
	w := project(t)
	reset := kit.Bash("git reset --hard")
	if w.Hook(reset).Decision != "ask" || len(savesOf(w)) != 1 {
		t.Error("a call that is asked about is not saved")
	}
	if w.Hook(reset, "--host", "claude"); len(savesOf(w)) != 1 {
		t.Error("a call that two hooks see is saved twice")
	}
	loop := w.StartLoop()
	w.Hook(kit.Bash("rm .env")).Denies()
	w.Hook(kit.Bash("loopguard restore")).Denies("run_loop")
	w.Hook(kit.Bash("loopguard saves --forget all")).Denies("only a person")
	w.With(loop.As("worker")...).Run("loopguard", "saves", "--forget", "all").Want(1, "only a person")
	if len(savesOf(w)) != 1 {
		t.Error("a denied call is saved")
	}
}

func TestRestore(t *testing.T) {
	w := project(t)
	w.Run("loopguard", "restore").Want(2, "nothing has been saved")
	kit.Check(t, os.Chmod(w.Path(".env"), 0o640))
	really(w, "echo first >.env")
	really(w, "rm -r src; echo second >.env")
	first := savesOf(w)[1].ID

	w.Run("loopguard", "saves").Want(0, first, "rm -r src", "src/new.py")
	w.Run("loopguard", "status").Want(0, first)
	w.Run("loopguard", "restore", "--dry-run").Want(0, "would restore src/new.py")
	w.Run("loopguard", "restore", "0000zzzz").Want(2, "0000zzzz", "loopguard saves")
	w.Run("loopguard", "restore", "src/new.py", "nothing").Want(2, `"nothing"`)
	w.Run("loopguard", "restore", first, "src").Want(2, "does not hold")
	if w.Exists("src") {
		t.Fatal("a dry run or a mistake has restored something")
	}
	w.In("lib").Run("loopguard", "restore", "../src/new.py").Want(0, "src/new.py", "!app.py", "!takes this back")
	w.Run("loopguard", "restore", first).Want(0, "restored .env", "takes this back")
	if info, _ := os.Stat(w.Path(".env")); w.Read(".env") != "the only copy" || info.Mode() != 0o640 || w.Exists("src/app.py") {
		t.Errorf(".env is %q, %v", w.Read(".env"), info.Mode())
	}
	if w.Run("loopguard", "restore").Want(0); w.Read(".env") != "second\n" {
		t.Errorf("taken back, .env is %q", w.Read(".env"))
	}
	if len(savesOf(w.In("~/notes"))) != 0 || len(savesOf(w.In("~/notes"), "--all")) != 4 || len(savesOf(w, "src")) != 1 {
		t.Error("the lists are wrong")
	}

	w.Run("loopguard", "saves", "--forget", "nothing").Want(2, "no save")
	w.Run("loopguard", "restore", "src").Want(0, "restored src/app.py")
	w.Run("loopguard", "saves", "--forget", first).Want(0, "1 save")
	w.Run("loopguard", "saves", "--forget", "all").Want(0, "3 saves")
	if left := storedContents(w); len(left) > 0 {
		t.Errorf("left: %q", left)
	}
}

func TestRestoreNeverWritesThroughALink(t *testing.T) {
	w := project(t)
	really(w, "rm .env src/new.py data/shop.db")
	really(w, "rm -r lib")
	w.Run("sh", "-c", "mv src old; ln -s ~/notes src; ln -s ~/notes lib; ln -s ~/notes/a .env; mkdir data/shop.db; touch data/shop.db/a")
	all := savesOf(w)
	w.Run("loopguard", "restore", all[1].ID).Want(1, "restored .env", "src is a link", "a folder is there", "2 files cannot")
	w.Run("loopguard", "restore", all[0].ID).Want(0, "restored lib/a.c")
	if len(w.Files("~/notes")) != 2 || w.Read("~/notes/a") != "the only copy" || w.Read("lib/a.c") != "lib/a.c" {
		t.Errorf("the notes are %q", w.Files("~/notes"))
	}
}

func TestADamagedCopyIsNotRestored(t *testing.T) {
	w := project(t)
	really(w, "echo new >.env")
	w.Write(blobsOf(w).Path(blob.Of([]byte("the only copy"))), "the only COPY")
	w.Write(savesDir+"/entries/junk.json", "{")
	w.Run("loopguard", "restore").Want(1, "its copy is damaged", "junk.json is damaged")
	if w.Read(".env") != "new\n" {
		t.Errorf(".env is %q", w.Read(".env"))
	}
}

func TestCommitsThatLoseTheirNameAreRecorded(t *testing.T) {
	w := project(t)
	w.Git("stash", "-q")
	w.Git("branch", "topic")
	for _, test := range []struct{ command, name string }{
		{"git stash drop", "stash@{0}"}, {"git branch -D topic", "topic"}, {"git reset --hard HEAD~", "HEAD"},
	} {
		commit := strings.TrimSpace(w.Git("rev-parse", test.name))
		really(w, test.command)
		said := w.Run("loopguard", "restore").Want(0, commit).Stdout
		_, command, _ := strings.Cut(said, ": git branch ")
		if test.name == "stash@{0}" {
			_, command, _ = strings.Cut(said, ": git stash ")
			command = "git stash " + command
		} else {
			command = "git branch " + command
		}
		command, _, _ = strings.Cut(command[strings.LastIndex(command, "git "):], "\n")
		w.Run("sh", "-c", command).Want(0)
		kit.Contains(t, w.Git("for-each-ref"), commit)
	}
	if really(w, "git reset --hard topic"); len(savesOf(w)[0].Commits) > 0 {
		t.Error("a reset that leaves nothing behind records a commit")
	}
}

func TestARemovedWorktreeIsSaved(t *testing.T) {
	w := project(t)
	w.Git("worktree", "add", "-q", "trees/side")
	w.Write("trees/side/.env", "secret")
	w.Write("trees/side/README.md", "edited")
	really(w, "git worktree remove --force side")
	w.Run("loopguard", "restore").Want(0, "restored trees/side/.env", "restored trees/side/README.md", "!side/.git\n")
}

func TestSavesArePrivate(t *testing.T) {
	w := project(t)
	w.Config("[[observers]]\nevents = ['pre_approval_request']\ncommand = 'cat >>~/events'")
	w.Write(".loopguard.toml", "[saves]\nenabled = false")
	w.Write(".env", "KEY=swordfish")
	reply := w.Hook(kit.Bash("git clean -fdx; echo TOKEN=hunter2hunter2 >x"))
	events(w, 1)
	listed := w.Run("loopguard", "saves").Want(0, ".env", "not allowed").Stdout
	kit.Contains(t, reply.Stdout+reply.Stderr+w.Read(auditFile)+w.Read("~/events")+listed, "!swordfish")
	kit.Contains(t, listed, "!hunter2")
	for _, file := range w.Files(savesDir) {
		if info, err := os.Stat(file); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v", file, info.Mode())
		}
	}
	w.Hook(kit.Bash("rm -rf " + w.Path(savesDir))).Denies("only a person")
	w.Config("[saves]\nenabled = false")
	if w.Hook(kit.Bash("rm .env")).Passes(); len(savesOf(w)) != 1 {
		t.Error("it saves when switched off")
	}
}

func TestASavesCommandHoldsNoSecret(t *testing.T) {
	w := project(t)
	w.Hook(kit.Bash("API_TOKEN=hunter2hunter2 make deploy && rm .env")).Passes()
	kit.Contains(t, savesOf(w)[0].Command, "make deploy", "!hunter2")
}

func TestOddFilesDoNotStopASave(t *testing.T) {
	w := project(t)
	kit.Check(t, syscall.Mkfifo(w.Path("src/fifo"), 0o600))
	kit.Check(t, os.Symlink("nowhere", w.Path("src/dangling")))
	kit.Check(t, os.Symlink("loop", w.Path("src/loop")))
	kit.Check(t, os.Symlink("/dev/zero", w.Path("src/zero")))
	writer := w.Start("sh", "-c", "while :; do head -c 3000000 /dev/zero >src/busy; done")
	for range 5 {
		reply := w.Hook(kit.Bash("echo >src/fifo >src/zero >src/loop >src/dangling; rm -r src src/fifo/*")).Passes()
		kit.Contains(t, reply.Stderr, "!loopguard")
	}
	writer.Signal(syscall.SIGKILL)
	kit.Contains(t, strings.Join(savesOf(w)[0].Files, " "), "src/dangling", "src/new.py", "!fifo", "!/dev/")
	wantWholeStore(w)
}

func TestAGitThatHangsLeavesTimeToSave(t *testing.T) {
	w := project(t)
	w.Hook(kit.Bash("true")).Passes()
	w.Program("git", "exec sleep 30")
	if got := w.Hook(kit.Bash("rm .env; git checkout -- src/app.py")); got.Decision != "ask" {
		t.Errorf("a discard that git could not list got %q", got.Stdout)
	} else {
		kit.Contains(t, got.Reason, "time for a save ran out")
	}
	if all := savesOf(w); len(all) != 1 || !slices.Equal(all[0].Files, []string{w.Path(".env")}) {
		t.Errorf("got %+v", all)
	}
}

func TestWhatIsTooLargeToSaveNeedsApproval(t *testing.T) {
	w := project(t)
	kit.Check(t, os.Truncate(w.Write("data/huge", ""), 257<<20))
	for command, rule := range map[string]string{
		"rm -r data": "remove.unsaved", "echo >data/huge": "remove.unsaved", "rm data/*.db": "",
		"find data -size +1 -delete": "remove.unsaved", "find data -name '*.db' -delete": "",
	} {
		if got := explainIn(w, command); got.Rule != rule || slices.Contains(got.Saves, w.Path("data/huge")) {
			t.Errorf("%s: %+v", command, got)
		}
	}
	w.Hook(kit.Bash("rm -r data"))
	if got := savesOf(w)[0]; !got.Partial || len(got.Files) != 1 {
		t.Errorf("what fits is not saved: %+v", got)
	}
}

func TestWhatGitHoldsIsNotCopied(t *testing.T) {
	w := project(t)
	w.Config("[saves]\nmax_size = '300KB'")
	for i := range 250 {
		w.Write(fmt.Sprint("many/", i), strings.Repeat(fmt.Sprint(i, "\n"), 1000))
	}
	w.Git("add", "many")
	w.Git("commit", "-qm", "many")
	w.Git("update-index", "--assume-unchanged", "many/7")
	w.Write("many/7", strings.Repeat("x\n", 1000))
	before := treeOf(w, "many")
	w.Hook(kit.Bash("rm -r many")).Passes()
	w.Run("rm", "-r", "many")
	if !isStored(w, strings.Repeat("x\n", 1000)) || isStored(w, strings.Repeat("8\n", 1000)) {
		t.Error("it has copied what git holds, or has not copied what git lacks")
	}
	w.Run("loopguard", "restore").Want(0)
	wantBack(w, "many", before)

	// A clone that is too large for a save can be cloned again, but for what it ignores.
	w.Git("clone", "-q", ".", "../clone")
	w.Write("../clone/.env", "secret")
	if got := explainIn(w, "rm -rf ../clone"); got.Verdict != "pass" || len(got.Saves) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTheOldestSavesMakeRoom(t *testing.T) {
	w := project(t)
	w.Config("[saves]\nmax_size = '1MB'")
	for i := range 12 {
		w.Write("big", noise(i/2, 300_000))
		w.Hook(kit.Bash(fmt.Sprint("rm big # ", i))).Passes()
	}
	all := savesOf(w)
	if len(all) < 4 || len(all) > 6 || !strings.HasSuffix(all[0].Command, "11") || isStored(w, noise(0, 300_000)) {
		t.Errorf("got %+v", all)
	}
	wantWholeStore(w)
}

func TestAskingGitRunsNothingOfTheRepositorysAndTakesNoLock(t *testing.T) {
	w := project(t)
	trap := w.Program("trap", "touch ~/ran; cat")
	w.Git("clone", "-q", ".", "sub")
	w.Git("-c", "advice.addEmbeddedRepo=false", "add", "sub")
	for _, repo := range []string{".", "sub"} {
		w.Write(repo+"/.git/info/attributes", "* filter=a=b diff=x\n*.c filter=p")
		for _, key := range []string{"core.fsmonitor", "filter.a=b.clean", "filter.p.process", "diff.x.textconv", "diff.external"} {
			w.Git("-C", repo, "config", key, trap)
		}
		w.Git("-C", repo, "config", "filter.a=b.required", "true")
		w.Run("cp", trap, repo+"/.git/hooks/post-index-change").Want(0)
		w.Run("touch", "-t", "200001010000", repo+"/README.md", repo+"/lib/a.c").Want(0)
	}
	index := w.Read(".git/index")
	for _, command := range []string{"git reset --hard HEAD~", "git clean -ffdx", "pick | xargs rm", "rm -rf sub build", "git rm -r ."} {
		kit.Contains(t, w.Hook(kit.Bash(command)).Stderr, "!loopguard")
	}
	kit.Contains(t, explainIn(w, "git reset --hard").Reason, "src/app.py", "!README")
	locks, _ := filepath.Glob(w.Path(".git/*.lock"))
	if w.Exists("~/ran") || w.Read(".git/index") != index || len(locks) > 0 {
		t.Errorf("ran: %t, locks: %q", w.Exists("~/ran"), locks)
	}
	if w.Run("git", "status"); !w.Exists("~/ran") {
		t.Error("the trap would not have sprung")
	}
}

func TestRestoringAGuessLeavesLaterEditsAlone(t *testing.T) {
	w := project(t)
	really(w, "ls lib/a.c | cut -c1- | xargs rm")
	w.Write("lib/b.c", "a later edit")
	w.Run("loopguard", "restore").Want(0, "restored lib/a.c", "!b.c")
}

func TestRestoreMendsAModeAlone(t *testing.T) {
	w := project(t)
	kit.Check(t, os.Chmod(w.Path("bin/deploy"), 0o755))
	really(w, "rm bin/deploy; printf 'the only copy' >bin/deploy")
	w.Run("loopguard", "restore").Want(0, "restored bin/deploy")
}

func TestASaveIsListedWhereItsFilesWere(t *testing.T) {
	w := project(t)
	w.Hook(kit.Bash("rm ~/notes/a")).Passes()
	if all := savesOf(w.In("~/notes")); len(all) != 1 {
		t.Errorf("got %+v", all)
	}
}

func TestAStashIsRecordedByItsName(t *testing.T) {
	w := project(t)
	w.Git("stash", "-q")
	w.Git("stash", "-qu")
	w.Hook(kit.Bash("git stash drop 'stash@{1}'")).Passes()
	want := strings.Fields(w.Git("rev-parse", "stash@{1}"))
	if all := savesOf(w); len(all) != 1 || !slices.Equal(all[0].Commits, want) {
		t.Errorf("got %+v", all)
	}
}

func TestWhatOnlyLooksReplaceableIsSaved(t *testing.T) {
	w := project(t)
	w.Write("lib/.gitignore", "!out/*")
	w.Write("lib/out/a", "the only copy")
	w.Write("tool/pyvenv.cfg", "made in the project's own folder")
	w.Write("tool/.git", "gitdir: elsewhere")
	w.Write("from/big", strings.Repeat("a", 100_000))
	past := time.Now().Add(-time.Hour)
	kit.Check(t, os.Chtimes(w.Write("to/big", strings.Repeat("b", 100_000)), past, past))
	wantSaves(w, map[string]string{
		"rm -r lib/out": "lib/out/a", "rm -r tool": "tool/.git tool/pyvenv.cfg", "rsync -a from/ to": "to/big",
	})
}

func TestALargeCloneWithWorkOfItsOwnIsNotLeftToItsRemote(t *testing.T) {
	w := project(t)
	w.Config("[saves]\nmax_size = '1MB'")
	w.Git("clone", "-q", ".", "clone")
	w.Git("-C", "clone", "commit", "--allow-empty", "-qm", "mine")
	kit.Check(t, os.Truncate(w.Write("clone/huge.db", ""), 2<<20))
	if got := explainIn(w, "rm -rf clone"); !slices.Contains(got.Saves, w.Path("clone/.git/HEAD")) {
		t.Errorf("got %+v", got)
	}
}
