package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"loopguard/internal/history/timeline"
	"loopguard/test/kit"
)

// These tests hold what run_loop diff shows of a worker's changes, and what run_loop undo gives back.

// Scripts that set a workspace up.
const (
	withSecrets = `printf '.env\n*.db\n/data\n' >.gitignore; echo swordfish >.env; `
	withCommit  = "git init -q; echo 1 >a; git add a; git commit -qm a; "
)

// shell runs a script in the workspace, and returns what it printed. Every command in it must succeed.
func shell(w *kit.World, script string) string {
	w.T.Helper()
	return w.Run("sh", "-ec", script).Want(0).Stdout
}

// oneRound does a run in which the worker carries out a script, and also writes the file "work" so that it is done.
func oneRound(w *kit.World, script string, flags ...string) kit.Result {
	w.T.Helper()
	return task(w, "set -e; "+script+"\necho 1 >work", append(flags, "--max-rounds", "1")...).Want(0)
}

// usersFiles is treeOf for the workspace, without what run_loop keeps there.
func usersFiles(w *kit.World) map[string]string {
	files := treeOf(w, ".")
	maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasPrefix(path, w.Path(".mam")) })
	return files
}

func wantUsersFiles(w *kit.World, want map[string]string) {
	w.T.Helper()
	wantBack(w, ".", want)
	for path := range usersFiles(w) {
		if want[path] == "" {
			w.T.Errorf("%q is left", path)
		}
	}
}

func TestUndoGivesBackTheFiles(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ name, setup, step string }{
		{"edit, add, remove", "echo 1 >a; echo 1 >b", "echo 2 >a; rm b; mkdir -p c/d; echo 1 >c/d/e"},
		{"file to folder", "echo 1 >a", "rm a; mkdir -p a/b a/empty; echo 1 >a/b/c"},
		{"folder to file", "mkdir -p a/b; echo 1 >a/b/c", "rm -r a; echo 1 >a"},
		{"folder to symlink", "mkdir a b; echo 1 >a/f; echo 2 >b/f", "rm -r a; ln -s b a"},
		{"symlink to folder", "mkdir -p b/empty; ln -s b a", "rm a; mkdir -p a/empty; echo 1 >a/empty/f"},
		{"permissions", "echo 1 | tee a b c d; chmod 600 a d; chmod 750 b", "echo 2 >a; chmod -x b; chmod +x c; rm d"},
		{"only a mode", "echo 1 >a; chmod 600 a", "chmod 666 a"},
		{"private folder", "mkdir -m 700 d; echo 1 >d/a", "mv d/a d/b"},
		{"modes that git lacks", "mkdir -m 700 d; mkdir -m 2775 e; echo 1 | tee d/a b; chmod 640 d/a; chmod 666 b", "rm -r d b; chmod 755 e"},
		{"empty folders", "mkdir -p a b/c d; echo 1 >d/f", "echo 1 >a/f; rm -r b d/f; mkdir -p e/f"},
		{"odd names", `echo 1 | tee ./-n '*' ':(top)' 'q"\'`, `rm ./-n '*'; echo 2 | tee ':(top)' 'q"\' "$(printf 'x\ny')"`},
		{"attributes", `git config core.autocrlf true; git config filter.x.clean false
			echo 'a text eol=lf ident filter=x' >.gitattributes; printf '$Id: x $\r\n' >a`, "rm a"},
		{"uncovered files", `printf '.env\nout/\n' >.gitignore; mkdir out; echo 1 | tee .env out/a`, "rm .gitignore"},
		{"force added", withSecrets, "git add -f .env"},
		{"newly ignored", "echo 1 >a", "echo a >.gitignore"},
		{"tracked though ignored", "echo d >.gitignore; mkdir d; echo 1 >d/a; git add -f d/a", "echo 2 >d/a"},
		{"git clean", withSecrets + "echo 1 >a", "git clean -fdxq"},
		{"in a nested repository", "mkdir n; cd n; " + withCommit, "echo 2 >n/a; touch n/b"},
		{"in a submodule", "mkdir ~/s; (cd ~/s; " + withCommit + "); git -c protocol.file.allow=always submodule -q add ~/s s", "rm s/a; touch s/b"},
		{"a damaged index", "", "echo junk >.git/index; echo 2 >README.md"},
		{"a moved secret", withSecrets, "mv .env .env.bak"},
		{"a secret moved over a file", withSecrets + "echo 1 >a", "mv .env a"},
		{"a secret moved where a file was", withSecrets + "echo 1 >a", "rm a; mkdir a; mv .env a/b"},
		{"a moved folder with a database", withSecrets + "mkdir d; echo 1 | tee d/a d/x.db", "mv d e; echo 2 >e/b"},
		{"a moved ignored folder", withSecrets + "mkdir -p data/a data/empty; echo 1 >data/a/b", "mv data kept; echo 2 >kept/new"},
		{"a moved repository", "mkdir n; cd n; " + withCommit, "mv n m"},
		{"a moved .git", "", "mv .git old.git"},
		{"a file that was moved and edited", "echo 1 >a", "mv a b; echo 2 >>b"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := world(t)
			shell(w, tt.setup)
			want := usersFiles(w)
			oneRound(w, tt.step)
			w.Run("run_loop", "diff").Want(0, "!swordfish")
			w.Run("run_loop", "undo").Want(0)
			wantUsersFiles(w, want)
			w.Run("run_loop", "undo").Want(0, "nothing to undo")
		})
	}
}

func TestUndoRefusesToLoseALaterEdit(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ name, setup, step, later, conflict string }{
		{"edited", "echo 1 >a", "echo 2 >a", "echo 3 >a", "a"},
		{"removed", "echo 1 >a", "echo 2 >a", "rm a", "a"},
		{"made again", "echo 1 >a", "rm a", "echo 3 >a", "a"},
		{"made again and ignored", "echo 1 >a", "rm a", "echo a >.gitignore; echo 3 >a", "a"},
		{"file in the folder", "echo 1 >a", "rm a; mkdir a; echo 1 >a/b", "echo 1 >a/c", "a/c"},
		{"symlinked parent", "mkdir a b; echo 1 >a/f", "rm -r a", "ln -s b a", "a"},
		{"FIFO", "echo 1 >a", "rm a", "mkfifo a", "a"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := world(t)
			shell(w, tt.setup)
			oneRound(w, tt.step)
			shell(w, tt.later)
			want := usersFiles(w)
			w.Run("run_loop", "undo").Want(1, `later edits to "`+tt.conflict+`"`+"\n")
			wantUsersFiles(w, want)
		})
	}
}

func TestEditsBetweenStepsAreTheUsers(t *testing.T) {
	w := world(t)
	task(w, "echo $LOOPGUARD_ROUND >a", "--verify", "grep 2 a", "--max-rounds", "1").Want(1)
	shell(w, "echo mine >a; echo mine >b")
	w.Run("run_loop", "--resume", "--max-rounds", "2").Want(0, "1 file")
	w.Run("run_loop", "diff").Want(0, "+2", "!mine")
	w.Run("run_loop", "undo").Want(1, "conflict")
	w.Run("run_loop", "undo", "--round", "2").Want(0)
	kit.Contains(t, shell(w, "cat a b"), "mine\nmine\n")
}

func TestARunsDiffApplies(t *testing.T) {
	w := world(t)
	shell(w, withSecrets+`printf '1\r\n' >'a b'; echo 1 | tee c d e`)
	oneRound(w, `printf '2\r\n3' >'a b'; rm c e; ln -s d e; chmod +x d; echo 1 >"$(printf 'x\ny')"; echo 2 >.env`)
	want := usersFiles(w)
	shell(w, "run_loop diff >~/patch; run_loop undo; git apply ~/patch; echo 2 >.env")
	wantUsersFiles(w, want)
}

func TestIgnoredFilesAreNamedAndRestoredButNeverShown(t *testing.T) {
	w := world(t)
	shell(w, withSecrets+`echo rows >dev.db; echo marlin >~/new`)
	want := usersFiles(w)
	const reviewer = "cat >~/prompt; echo VERDICT: APPROVE"
	report := oneRound(w, "cat ~/new >.env; cp .env copy; rm dev.db", "--reviewer", reviewer)
	report.Want(0, ".env  changed, ignored by git", "dev.db  removed, ignored by git")
	status := w.Run("run_loop", "status", "--json").Stdout
	type change struct {
		Path    string
		Ignored bool
	}
	got := kit.Decode[struct{ Changes []change }](t, status).Changes
	if !slices.Equal(got, []change{{".env", true}, {"copy", false}, {"dev.db", true}, {"work", false}}) {
		t.Errorf("got %+v", got)
	}
	for _, shown := range []string{w.Read("~/prompt"), w.Run("run_loop", "diff").Stdout} {
		kit.Contains(t, shown, ".env", "dev.db", "!swordfish", "!marlin", "!rows")
	}
	kit.Contains(t, w.Run("run_loop", "log").Stdout+status, "!swordfish", "!marlin")
	w.Run("run_loop", "undo").Want(0, "restored .env", "restored dev.db")
	wantUsersFiles(w, want)
}

func TestACopyOfAnIgnoredFileStaysHiddenInLaterDiffs(t *testing.T) {
	w := world(t)
	shell(w, withSecrets)
	const worker = `if [ $LOOPGUARD_ROUND = 1 ]; then cp .env copy; cp .env other; else echo more >>copy; fi`
	task(w, worker, "--verify", "[ $LOOPGUARD_ROUND = 3 ]").Want(0)
	for _, round := range []string{"1", "2", "3"} {
		w.Run("run_loop", "diff", "--round", round).Want(0, "copy", "!swordfish")
	}
	oneRound(w, "rm other", "--reviewer", "cat >~/prompt; echo VERDICT: APPROVE")
	kit.Contains(t, w.Read("~/prompt")+w.Run("run_loop", "diff").Stdout, "removed other", "!swordfish")
}

func TestIgnoredFilesAreNoWork(t *testing.T) {
	w := world(t)
	shell(w, withSecrets)
	task(w, "echo $LOOPGUARD_ROUND >.env").Want(1, "changed nothing in two rounds", ".env  changed, ignored")
}

func TestIgnoredFilesAreNeverCommitted(t *testing.T) {
	w := world(t)
	shell(w, withSecrets+"echo .env >.worktreeinclude; git add .; git commit -qm rules")
	tasks := []string{
		"Lands | do: echo 1 >one; echo marlin >>.env; echo marlin >a.db",
		"Parks | do: echo 2 >two; echo marlin >>.env; echo 'BLOCKED: which?'",
		"Copies | do: echo 3 >three; cp .env leak",
	}
	runList(w, tasks, "--verify", "true", "--max-rounds", "1").Want(1, "may be secret")
	kit.Contains(t, w.Git("log", "--all", "--patch", "--format="), "b/one", "b/two", "!marlin", "!swordfish", "!a.db")
}

func TestATaskIsToldOfOutputThatItsCommitLacks(t *testing.T) {
	w := world(t)
	const fixture = "mkdir -p .next; touch .next/a.js work"
	runList(w, []string{"A task | do: " + fixture}, "--verify", "true").Want(0, ".next is left out of the commit")
	runList(w, []string{"A task | do: " + fixture + "; git add ."}, "--verify", "true").Want(0, "!left out of the commit")
	w.Git("cat-file", "-e", backlogOf(w, "done").Branch+":.next/a.js")
}

func TestProtectHoldsForIgnoredFiles(t *testing.T) {
	t.Parallel()
	const hiddenEdit = "had git ignore it"
	for _, tt := range []struct{ name, setup, protected, step, warning string }{
		{"ignored all along", withSecrets, ".env", "echo 2 >.env", "!" + hiddenEdit},
		{"ignored with the edit", "echo 1 >golden", "golden", "echo golden >.gitignore; echo 2 >golden", hiddenEdit},
		{"ignored as a log", "echo 1 >a.log", "a.log", "echo '*.log' >.gitignore; echo 2 >a.log", hiddenEdit},
		{"ignored as output", "mkdir out; echo 1 >out/a", "out/a", "echo out >.gitignore; echo 2 >out/a", hiddenEdit},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := world(t)
			shell(w, tt.setup)
			task(w, tt.step+"; touch work", "--protect", tt.protected, "--max-rounds", "1").Want(1, "protected", tt.warning)
		})
	}
}

func TestAFileThatIsIgnoredInOneRoundAndOverwrittenInTheNext(t *testing.T) {
	w := world(t)
	w.Write("notes.txt", "mine\n")
	want := usersFiles(w)
	const worker = `if [ $LOOPGUARD_ROUND = 1 ]; then echo '*.txt' >.gitignore; else echo theirs >notes.txt; touch work; fi`
	task(w, worker, "--verify", "test -e work").Want(0, "2 rounds", "changed notes.txt and had git ignore it")
	w.Run("run_loop", "undo").Want(0, "restored notes.txt")
	wantUsersFiles(w, want)
}

func TestUndoSparesAnIgnoredFileThatHasChangedAgain(t *testing.T) {
	w := world(t)
	shell(w, withSecrets)
	id := resultOf(w, oneRound(w, "echo theirs >.env", "--json")).ID
	w.Write(".env", "mine\n")
	w.Run("run_loop", "undo").Want(1, "removed work", "has changed again since: .env", "loopguard restore "+id+" .env")
	kit.Contains(t, w.Read(".env"), "mine")
	w.Run("loopguard", "restore", id, ".env").Want(0)
	kit.Contains(t, w.Read(".env"), "swordfish")
}

func TestUndoNamesARepositoryThatItCannotTakeBack(t *testing.T) {
	t.Parallel()
	t.Run("one that the worker made", func(t *testing.T) {
		w := world(t)
		oneRound(w, "mkdir n; (cd n; "+withCommit+")")
		w.Run("run_loop", "undo").Want(0, "removed n/a", "Left alone, since it is a repository, which no checkpoint holds: n/.git")
		w.Git("-C", "n", "cat-file", "-e", "HEAD:a")
	})
	t.Run("one that the worker removed", func(t *testing.T) {
		w := world(t)
		oneRound(w, "rm -rf .git README.md")
		w.Run("run_loop", "undo").Want(1, "restored README.md", "Not restored", ".git")
	})
}

func TestUndoWorksInReadOnlyFolders(t *testing.T) {
	t.Parallel()
	users := map[string]func(*kit.World) *kit.World{
		"as this user":        func(w *kit.World) *kit.World { return w },
		"as an ordinary user": ownedByUser,
	}
	for name, as := range users {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			t.Cleanup(func() { w.Run("chmod", "-R", "u+rwX", ".") })
			shell(w, "mkdir sealed open; echo 1 | tee sealed/a sealed/b open/a; chmod 555 sealed")
			user, want := as(w), usersFiles(w)
			oneRound(user, `chmod u+w sealed; echo 2 >sealed/a; rm sealed/b; mkdir -p new/deep
				touch sealed/c open/b new/deep/a; chmod 555 sealed open new/deep new`)
			user.Run("run_loop", "undo").Want(0, "restored sealed/b", "removed new/deep/a")
			wantUsersFiles(w, want)
		})
	}
}

func TestTheStateFolderInTheWorkspaceIsNoWork(t *testing.T) {
	w := world(t)
	w = w.With("HOME=" + w.Workspace)
	task(w, "true").Want(1, "changed nothing", "!.local")
	oneRound(w, "true").Want(0, "1 file")
	w.Run("run_loop", "undo").Want(0, "removed work", "!.local")
}

func TestWhatWasMovedInIsNeitherShownNorRemoved(t *testing.T) {
	w := world(t)
	shell(w, "echo swordfish >~/download; echo 1 >old; sleep 0.02")
	oneRound(w, "mv ~/download .; mv old new; echo shown >>new")
	w.Run("run_loop", "diff").Want(0, "+shown", "download", "!swordfish")
	w.Run("run_loop", "undo").Want(0, "Left alone", "download")
	kit.Contains(t, shell(w, "cat download old"), "swordfish\n1\n")
}

func TestUndoMovesALargeFileBack(t *testing.T) {
	w := world(t)
	kit.Check(t, os.Truncate(w.Write("video", ""), 65<<20))
	oneRound(w, "mv video film")
	w.Run("run_loop", "undo").Want(0, "moved film back to video")
	if !w.Exists("video") || w.Exists("film") {
		t.Error("the file is not back")
	}
}

func TestUndoWithoutItsCheckpointsChangesNothing(t *testing.T) {
	w := world(t)
	oneRound(w, "echo 2 >README.md; sleep 0.1") // The stat cache trusts only a file that is older than itself.
	kit.Check(t, os.RemoveAll(w.Path(stateFolder+"/history/blobs")))
	want := usersFiles(w)
	w.Run("run_loop", "diff").Want(1, "checkpoint is missing")
	w.Run("run_loop", "undo").Want(1, "checkpoint is missing")
	wantUsersFiles(w, want)
	oneRound(w, "echo 3 >README.md")
	w.Run("run_loop", "undo").Want(0, "restored README.md")
}

func TestAnUndoThatIsTakenBackStandsAgain(t *testing.T) {
	w := world(t)
	w.Config("[saves]\nenabled = false\n") // A run records its tree all the same.
	oneRound(w, "echo 2 >README.md")
	want := usersFiles(w)
	undone := w.Run("run_loop", "undo").Want(0, "loopguard restore").Stdout
	w.Run("run_loop", "status").Want(0, "undone: run")
	w.Run("loopguard", "restore", regexp.MustCompile(`loopguard restore (\w+)`).FindStringSubmatch(undone)[1]).Want(0)
	wantUsersFiles(w, want)
	w.Run("run_loop", "status").Want(0, "done: run", "!undone", "2 files")
	w.Run("run_loop", "undo").Want(0, "restored README.md")
}

// runEntries reports, for each entry that a run has in the history, whether it is kept for a resume.
func runEntries(w *kit.World) map[string]bool {
	entries := map[string]bool{}
	for _, path := range filesUnder(w, stateFolder+"/history/entries") {
		e := kit.Decode[timeline.Entry](w.T, w.Read(path))
		if e.Kind == timeline.Run && string(e.Workspace) == w.Workspace {
			entries[strings.TrimSuffix(filepath.Base(path), ".json")] = e.Run.CanResume
		}
	}
	return entries
}

func TestOnlyARunThatCanBeResumedOutlastsTheBudget(t *testing.T) {
	w := world(t)
	w.Config("[saves]\nmax_size = \"1MB\"\n")
	const bulky = "head -c 900000 /dev/urandom >bulk"
	bulkyRun := func(exit int, verify string) string {
		defer shell(w, "rm bulk")
		return resultOf(w, task(w, bulky, "--verify", verify, "--max-rounds", "1", "--json").Want(exit)).ID
	}
	failed, done := bulkyRun(1, "test -e work"), bulkyRun(0, "true")
	bulkyRun(0, "true")
	w.Run("run_loop", "diff", failed).Want(0, "b/bulk differ")
	kit.Contains(t, w.Run("run_loop", "diff", done).Stdout, "!b/bulk differ")
	w.Run("run_loop", "--resume", failed, "--max-rounds", "2", "--worker", "touch work").Want(0)
}

func TestATasksEntryIsKeptUntilItsWorkIsInACommit(t *testing.T) {
	w := world(t)
	runList(w, []string{"Lands | do: touch one", "Parks | do: touch two; echo 'BLOCKED: which?'"}, "--verify", "true").Want(1)
	id := resultOf(w, w.Run("run_loop", "status", "--json")).ID
	if got := runEntries(w); !maps.Equal(got, map[string]bool{id: false, id + "-1": false, id + "-2": false}) {
		t.Errorf("got %v", got)
	}
	w.Run("run_loop", "prune", "--all", "--force").Want(0, "Deleted 1 run")
	if left := filesUnder(w, stateFolder+"/history/blobs"); len(left)+len(runEntries(w)) > 0 {
		t.Errorf("prune has left %q and %v", left, runEntries(w))
	}
}

func TestARunsLabelIsMasked(t *testing.T) {
	w := world(t)
	w.Run("run_loop", "--verify", "none", "--task", "Deploy with API_TOKEN=swordfish", "--worker", changes).Want(0)
	w.Run("loopguard", "history", "--json").Want(0, `"run"`, "Deploy with", "work", "!swordfish")
}
