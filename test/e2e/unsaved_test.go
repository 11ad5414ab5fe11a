package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// These tests are of the promise that nothing is destroyed unsaved and unasked.

// wantHeld checks that a call needs approval because it cannot be saved, for a reason that has each phrase.
func wantHeld(t *testing.T, reply kit.Reply, phrases ...string) {
	t.Helper()
	if reply.Decision == "allow" {
		t.Fatalf("the call passes; stderr: %s", reply.Stderr)
	}
	kit.Contains(t, reply.Reason, append(phrases, "neither git nor loopguard could give back")...)
}

// onStateDisk runs a script with the state folder on a disk of 8 MiB, which is far below the reserve.
func onStateDisk(w *kit.World, script string) kit.Result {
	w.T.Helper()
	kit.Need(w.T, "mount")
	const mount = "mkdir -p ~/small && mount -t tmpfs -o size=8m none ~/small || exit 77\nexport XDG_STATE_HOME=~/small\n"
	r := unshared(w, "--mount").Run("sh", "-c", mount+script)
	if r.Exit == 77 {
		w.T.Skip(r.Stderr)
	}
	return r
}

func TestSmallFilesMayUseTheDisksReserve(t *testing.T) {
	w := project(t)
	w.Write("~/call", w.Fill(kit.Bash("rm -r data")))
	onStateDisk(w, "loopguard hook <~/call; rm -r data; loopguard restore").Want(0, "restored data/shop.db", "!ask")
}

func TestWhatAFullDiskCannotTakeIsHeld(t *testing.T) {
	w := project(t)
	w.Write("data/large.db", noise(1, 2<<20))
	large := onStateDisk(w.Feed(w.Fill(kit.Bash("rm -r data"))), "loopguard hook").Reply()
	wantHeld(t, large, "data/large.db", "!shop.db", "nearly full")

	const flooded = "cat /dev/zero >~/small/filler 2>/dev/null; loopguard hook"
	for _, payload := range []string{kit.Bash("rm src/new.py"), kit.Edit(".env"), kit.Bash("ls data/*.db | xargs rm")} {
		wantHeld(t, onStateDisk(w.Feed(w.Fill(payload)), flooded).Reply(), "nearly full")
	}
	// Git can give these back, no one would miss them, or they are ordinary editing.
	for _, payload := range []string{kit.Bash("rm -r lib"), kit.Bash("rm -r build node_modules"), kit.Edit("src/new.py")} {
		onStateDisk(w.Feed(w.Fill(payload)), flooded).Want(0).Reply().Passes()
	}
}

func TestAHistoryThatCannotBeWrittenHoldsWhatItWouldLose(t *testing.T) {
	w := project(t)
	w.Write(savesDir, "a file where the folder should be")
	wantHeld(t, w.Hook(kit.Bash("rm .env")), ".env", "loopguard doctor")
	w.Hook(kit.Bash("rm lib/a.c")).Passes()
	w.Hook(kit.Edit("src/app.py")).Passes()
	w.Config("[saves]\nenabled = false")
	w.Hook(kit.Bash("rm .env")).Passes()
}

func TestRunTimeTargetsAreHeldOnlyIfTheyReachWhatIsUnsaved(t *testing.T) {
	w := project(t)
	for _, name := range []string{"huge.db", "data/deep.csv"} {
		kit.Check(t, os.Truncate(w.Write(name, ""), 70<<20))
	}
	for command, reached := range map[string]string{
		"ls *.db | xargs rm":                      "huge.db",
		`for f in *.db; do : >"$f"; done`:         "huge.db",
		"find . -name '*.csv' -delete":            "data/deep.csv",
		"find data -mtime +3 -delete":             "data/deep.csv",
		`for f in *.db; do mv "$f" $(date); done`: "huge.db",

		"find . ! -name keep -delete":             "data/deep.csv",
		"find . -maxdepth 1 -name '*.db' -delete": "huge.db",

		"find . -maxdepth 1 -name '*.csv' -delete":                            "",
		"find . -name '*.csv' -not -path './data/*' -exec sed -i s/a/b/ {} +": "",
		"find . -type f -empty -delete":                                       "",
		"find . -type l -delete":                                              "",
		`find . -regex '.*\.orig' -delete`:                                    "",
		"git ls-files '*.db' | xargs rm":                                      "",
		"ls *.csv | xargs rm":                                                 "",
		"find . -name '*.py' | xargs rm":                                      "",
		"find src -mtime +3 -delete":                                          "",
		`rm "$(pick)"`:                                                        "",
		`echo >"./$(pick)"`:                                                   "",
		"tar xf any.tar":                                                      "",
		`for f in *.db; do mv "$f" "lib/$f"; done`:                            "",
	} {
		t.Run(command, func(t *testing.T) {
			if reply := w.Hook(kit.Bash(command)); reached == "" {
				reply.Passes()
			} else {
				wantHeld(t, reply, reached, "too large")
			}
		})
	}
}

func TestWhatAListNamesIsSavedOrHeld(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"rm -r $(cat list)", "rm -r $(<list)", "xargs rm -r <list", "sort list | xargs rm -r", "xargs -a list rm -r",
		`while read -r f; do rm -r "$f"; done <list`, `for f in $(cat list); do rm -r "$f"; done`,
	} {
		t.Run(command, func(t *testing.T) {
			w := project(t)
			kit.Check(t, os.Truncate(w.Write("video/huge.mov", ""), 300<<20))
			w.Write("~/papers/thesis", "the only copy")
			w.Write("list", "src/new.py\n"+w.Path("~/papers")+"\n")
			w.Hook(kit.Bash(command)).Passes()
			w.Write("~/papers/thesis", "gone")
			w.Run("loopguard", "restore", w.Path("~/papers/thesis")).Want(0)
			kit.Contains(t, w.Read("~/papers/thesis"), "the only copy")

			w.Write("list", "src/new.py\nvideo\n")
			wantHeld(t, w.Hook(kit.Bash(command)), "video/huge.mov", "too large")
		})
	}
}

func TestAListMayEndItsNamesInAnyWay(t *testing.T) {
	w := project(t)
	kit.Check(t, os.Truncate(w.Write("my film.mov", ""), 300<<20))
	for list, command := range map[string]string{
		"a\x00my film.mov\x00": "xargs -0 rm <list",
		"a\n'my film.mov'\n":   "xargs rm <list",
		"a\nmy film.mov":       `while read -r f; do : >"$f"; done <list`,
		"a *.mov\n":            "rm $(cat list)",
	} {
		w.Write("list", list)
		wantHeld(t, w.Hook(kit.Bash(command)), "my film.mov")
	}
	kit.Check(t, os.Truncate(w.Write("film/large.mov", ""), 300<<20))
	w.Write("old film", "")
	w.Write("list", "old film\n")
	w.Hook(kit.Bash(`xargs -d '\n' rm -r <list`)).Passes()
	w.Hook(kit.Bash("echo a >list; rm $(cat list)")).Passes()
	w.Hook(kit.Bash("wc -l $(cat list)")).Passes()
}

func TestWhatACheckpointLeavesOutIsCopiedIfTheCallAimsAtIt(t *testing.T) {
	w := project(t)
	w.Write(".gitignore", "dataset/\n")
	manyFiles(w, "dataset", 2001)
	w.Write("dataset/labels.csv", "the only labels")
	really(w, "find . -name '*.csv' -delete")
	w.Run("loopguard", "restore").Want(0, "restored dataset/labels.csv")
}

func TestARunTimeTargetIsSavedWhereTheCallWorks(t *testing.T) {
	t.Parallel()
	for _, newName := range []string{`"$(echo same)"`, `"$(echo "$f" | cut -c1-4).mov"`} {
		t.Run(newName, func(t *testing.T) {
			w := project(t)
			for i := range 3 {
				w.Write(fmt.Sprintf("~/Videos/clip%d.mov", i), fmt.Sprint("video ", i))
			}
			before := treeOf(w, "~/Videos")
			really(w, `cd ../../Videos && for f in *.mov; do mv "$f" `+newName+`; done`)
			isOfWorkspace := func(path string) bool { return strings.HasPrefix(path, w.Workspace) }
			if files := savesOf(w)[0].Files; slices.ContainsFunc(files, isOfWorkspace) {
				t.Errorf("it has saved the workspace: %q", files)
			}
			w.Run("loopguard", "restore").Want(0)
			wantBack(w, "~/Videos", before)
		})
	}
}

func TestADroppedCommitOutlastsGitsPruning(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ before, command, name string }{
		{"git stash -qu", "git stash drop", "stash@{0}"},
		{"git switch -qc topic; git commit -qam mine; git switch -q -", "git branch -D topic", "topic"},
		{"git commit -qam mine", "git reset --hard HEAD~", "HEAD"},
	} {
		t.Run(tt.command, func(t *testing.T) {
			w := project(t)
			w.Run("sh", "-ec", tt.before).Want(0)
			commit := strings.TrimSpace(w.Git("rev-parse", tt.name))
			really(w, tt.command)
			w.Run("sh", "-ec", "rm -f .git/ORIG_HEAD; git reflog expire --expire=now --all; git gc -q --prune=now").Want(0)
			if w.Run("git", "cat-file", "-e", commit).Exit == 0 {
				t.Fatalf("%s: git has kept the commit", tt.command)
			}
			w.Run("loopguard", "restore").Want(0, commit)
			if got := w.Git("show", commit+":src/app.py"); got != "the only copy" {
				t.Errorf("%s: the commit holds %q", tt.command, got)
			}
		})
	}
}

func TestOldVersionsOfLargeFilesMakeRoomFirst(t *testing.T) {
	const tiny = 20
	w := project(t)
	w.Config("[saves]\nmax_size = '20MB'")
	for i := range tiny {
		w.Write("note", fmt.Sprint("note ", i))
		really(w, "rm note")
	}
	for i := range 2 {
		w.Write("large", noise(i, 11e6))
		really(w, "rm large")
	}
	if all := savesOf(w); len(all) != tiny+1 || !isStored(w, "note 0") || !isStored(w, noise(1, 11e6)) {
		t.Errorf("%d saves are left", len(all))
	}
	if isStored(w, noise(0, 11e6)) {
		t.Error("the history is over its limit")
	}
}

func TestAFolderInAnIgnoredOneIsNoBuildOutput(t *testing.T) {
	t.Parallel()
	for _, rule := range []string{"data/", "data/*", "/data/**", "*"} {
		t.Run(rule, func(t *testing.T) {
			w := world(t)
			w.Write(".gitignore", rule+"\nbuild/\n")
			for _, name := range []string{"data/out/a", "data/tmp/a", "data/build/a"} {
				w.Write(name, "the only copy")
			}
			wantSaves(w, map[string]string{"rm -r data": "data/out/a data/tmp/a"})
			w.Write("clean.sh", "rm data/out/a")
			w.Play("clean up", "sh clean.sh")
			w.Run("loopguard", "rewind").Want(0, "restored data/out/a")
		})
	}
}
