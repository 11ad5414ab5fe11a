package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// These tests hold the safeguards that only a rare event brings into play. Of the store they know only where the state
// folder is, and that a record has its version in "v".

const stateFolder = "~/.local/state/loopguard"

// editReadme does a run that adds a line to README.md, and returns the run's ID.
func editReadme(w *kit.World, line string) string {
	w.T.Helper()
	return resultOf(w, task(w, "echo "+line+" >>README.md", "--json").Want(0)).ID
}

// wantRunIsWhole checks that a run of editReadme can still be shown and taken back.
func wantRunIsWhole(w *kit.World, id, line string) {
	w.T.Helper()
	w.Run("run_loop", "diff", id).Want(0, "+"+line)
	w.Run("run_loop", "undo", id).Want(0, "restored README.md")
	kit.Contains(w.T, w.Read(filepath.Join(w.Dir, "README.md")), "# Shop", "!"+line)
}

// wantUnchanged checks that nothing in a folder was changed, removed or added since treeOf described it.
func wantUnchanged(w *kit.World, dir string, before map[string]string) {
	w.T.Helper()
	wantBack(w, dir, before)
	for path := range treeOf(w, dir) {
		if _, wasThere := before[path]; !wasThere {
			w.T.Errorf("%s is new", path)
		}
	}
}

// ownedByUser is asUser for a test that writes: it also hands the user all that is in HOME.
func ownedByUser(w *kit.World) *kit.World {
	if os.Getuid() == 0 {
		w.Run("chown", "-R", "65534:65534", w.Home).Want(0)
	}
	return asUser(w)
}

// breakSaving makes every later save fail, until mend is called. It learns where saves go by watching one, and takes
// the write permission from those places alone, so the rest of the state folder still works.
func breakSaving(w *kit.World) (mend func()) {
	w.T.Helper()
	really(w, "echo 1 >probe")
	really(w, "echo 2 >probe") // The first save also makes the store's folders.
	before := treeOf(w, stateFolder)
	really(w, "rm probe")
	var places []string
	for path, now := range treeOf(w, stateFolder) {
		if was, existed := before[path]; !existed {
			places = append(places, filepath.Dir(path))
		} else if was != now {
			places = append(places, path)
		}
	}
	w.Run("chmod", append([]string{"u-w"}, places...)...).Want(0)
	mend = func() { w.Run("chmod", append([]string{"u+w"}, places...)...) }
	w.T.Cleanup(mend)
	return mend
}

func TestUndoChangesNothingIfItsOwnSaveFails(t *testing.T) {
	w := ownedByUser(world(t))
	task(w, "echo changed >src/app.py; echo added >src/new.py").Want(0)
	mend := breakSaving(w)
	before := treeOf(w, "src")
	w.Run("run_loop", "undo").Want(1, "nothing was undone", "permission denied")
	wantUnchanged(w, "src", before)

	mend()
	w.Run("run_loop", "undo").Want(0, "restored src/app.py", "removed src/new.py")
}

func TestRestoreChangesNothingIfItsOwnSaveFails(t *testing.T) {
	w := ownedByUser(world(t))
	really(w, "echo 'the only copy' >src/app.py")
	id := savesOf(w)[0].ID
	mend := breakSaving(w)
	before := treeOf(w, "src")
	w.Run("loopguard", "restore", id).Want(1, "permission denied")
	wantUnchanged(w, "src", before)

	mend()
	w.Run("loopguard", "restore", id).Want(0, "restored src/app.py")
}

// anotherWorkspace clones the world's workspace, and returns the world with its commands starting in the clone.
func anotherWorkspace(w *kit.World) *kit.World {
	w.Git("clone", "-q", ".", "../other")
	return w.In("../other")
}

// ageStateFolder makes the state folder look as if nothing had been written there for a year.
func ageStateFolder(w *kit.World) {
	then := time.Now().AddDate(-1, 0, 0)
	kit.Check(w.T, filepath.WalkDir(w.Path(stateFolder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, then, then)
	}))
}

// runAndPrune does the two things that delete old records.
func runAndPrune(w *kit.World) {
	w.T.Helper()
	editReadme(w, "passing")
	w.Run("run_loop", "prune", "--all").Want(0, "Deleted 1 run")
}

// whileAway hides a workspace for the time of an action, as unplugging its disk would.
func whileAway(w *kit.World, action func()) {
	kit.Check(w.T, os.Rename(w.Dir, w.Dir+".away"))
	action()
	kit.Check(w.T, os.Rename(w.Dir+".away", w.Dir))
}

func TestARunLeavesTheRecordsOfAnotherWorkspace(t *testing.T) {
	t.Parallel()
	t.Run("that has long been idle", func(t *testing.T) {
		w := world(t)
		other := anotherWorkspace(w)
		id := editReadme(other, "theirs")
		ageStateFolder(w)
		runAndPrune(w)
		wantRunIsWhole(other, id, "theirs")
	})
	t.Run("that cannot be found just now", func(t *testing.T) {
		w := world(t)
		other := anotherWorkspace(w)
		id := editReadme(other, "theirs")
		ageStateFolder(w)
		whileAway(other, func() { runAndPrune(w) })
		wantRunIsWhole(other, id, "theirs")
	})
	t.Run("that has a backlog, and was moved long ago", func(t *testing.T) {
		w := world(t)
		other := anotherWorkspace(w)
		runList(other, []string{"A task | do: echo half >work; echo 'BLOCKED: which?'"}, "--verify", "true").Want(1)
		kit.Check(t, os.Rename(other.Dir, w.Path("../moved")))
		ageStateFolder(w)
		runAndPrune(w)
		w.In("../moved").Run("run_loop", "diff", "--item", "1").Want(0, "+half")
	})
	t.Run("of which its own is a copy", func(t *testing.T) {
		w := world(t)
		id := editReadme(w, "theirs")
		w.Run("cp", "-R", ".", "../copy").Want(0)
		runAndPrune(w.In("../copy"))
		wantRunIsWhole(w, id, "theirs")
	})
}

// racingGit stands in for git. Just before the first command that would write a branch that matches $RACED_BRANCH, it
// commits to that branch as the user might, and notes the branch and the commit in ~/raced.
const racingGit = `
users_git() { (unset GIT_INDEX_FILE GIT_WORK_TREE; GIT_DIR=$USERS_GIT_DIR "$REAL_GIT" "$@"); }
case " $* " in *" update-ref "* | *" branch "* | *" fetch "* | *" push "*)
	for word; do
		branch=${word##*:}
		branch=${branch#refs/heads/}
		case $branch in $RACED_BRANCH) ;; *) continue ;; esac
		[ -e "$RACE_STARTS_WITH" ] && [ ! -e ~/raced ] || continue
		tip=$(users_git rev-parse -q --verify "refs/heads/$branch" || users_git rev-parse HEAD)
		commit=$(users_git commit-tree -p "$tip" -m "The user's own" "$tip^{tree}")
		users_git update-ref "refs/heads/$branch" "$commit" && echo "$branch $commit" >~/raced
	done
esac
exec "$REAL_GIT" "$@"`

// raceForBranch returns the world with racingGit as its git. The race starts once the file ~/worked exists.
func raceForBranch(w *kit.World, pattern string) *kit.World {
	git, err := exec.LookPath("git")
	kit.Check(w.T, err)
	w.Program("git", racingGit)
	return w.With("REAL_GIT="+git, "USERS_GIT_DIR="+w.Path(".git"), "RACED_BRANCH="+pattern,
		"RACE_STARTS_WITH="+w.Path("~/worked"))
}

// wantRacedCommitKept checks that racingGit made its commit, and that the branch still holds that commit.
func wantRacedCommitKept(w *kit.World) {
	w.T.Helper()
	branch, commit, raced := strings.Cut(strings.TrimSpace(w.Read("~/raced")), " ")
	if !raced {
		w.T.Fatal("racingGit saw no command that writes the branch; teach it the one that run_loop uses")
	}
	if w.Run("git", "merge-base", "--is-ancestor", commit, branch).Exit != 0 {
		w.T.Errorf("the user's commit is no longer on %s", branch)
	}
}

func TestABranchMovesOnlyFromTheValueThatWasExpected(t *testing.T) {
	t.Parallel()
	const working = "A task | do: touch work ~/worked"
	t.Run("when a task lands", func(t *testing.T) {
		w := world(t)
		runList(raceForBranch(w, "loop/*"), []string{working}, "--verify", "true")
		wantRacedCommitKept(w)
	})
	t.Run("when a task is parked", func(t *testing.T) {
		w := world(t)
		const asking = working + "; echo 'BLOCKED: which?'"
		runList(raceForBranch(w, "loop/*-1"), []string{asking}, "--verify", "true").Want(1)
		wantRacedCommitKept(w)
	})
	t.Run("when prune deletes it", func(t *testing.T) {
		w := world(t)
		runList(w, []string{working}, "--verify", "true").Want(0)
		w.Git("merge", "-q", backlogOf(w, "done").Branch)
		raceForBranch(w, "loop/*").Run("run_loop", "prune")
		wantRacedCommitKept(w)
	})
}

// asLaterVersion gives version 99 to each stored record that mentions a text. The function that it returns checks that
// those records are untouched, and gives them their own version back: that stands for going back to the later program.
func asLaterVersion(w *kit.World, mention string) (upgrade func()) {
	w.T.Helper()
	version := regexp.MustCompile(`"v":\d+`)
	original, later := map[string]string{}, map[string]string{}
	for path := range treeOf(w, stateFolder) {
		record := w.Read(path)
		if filepath.Ext(path) == ".json" && strings.Contains(record, mention) && version.MatchString(record) {
			original[path] = record
			later[path] = version.ReplaceAllString(record, `"v":99`)
			w.Write(path, later[path])
		}
	}
	if len(original) == 0 {
		w.T.Fatalf("no record with a version mentions %q", mention)
	}
	return func() {
		w.T.Helper()
		for path, record := range original {
			if w.Read(path) != later[path] {
				w.T.Errorf("%s was changed or deleted", path)
			}
			w.Write(path, record)
		}
	}
}

func TestPruningLeavesALaterVersionsDataAlone(t *testing.T) {
	t.Parallel()
	t.Run("a run", func(t *testing.T) {
		w := world(t)
		id := editReadme(w, "later")
		task(w, "touch work").Want(0)
		upgrade := asLaterVersion(w, id)
		pruned := w.Run("run_loop", "prune", "--all")
		upgrade()
		wantRunIsWhole(w, id, "later")
		kit.Contains(t, pruned.Stdout+pruned.Stderr, "upgrade loopguard")
	})
	t.Run("a save", func(t *testing.T) {
		w := world(t)
		w.Write("notes", "the only copy")
		really(w, "rm notes")
		really(w, "rm README.md")
		saves := savesOf(w)
		newer, older := saves[0].ID, saves[1].ID
		upgrade := asLaterVersion(w, older)
		w.Run("loopguard", "saves", "--forget", newer) // Forgetting a save frees the contents that no other needs.
		upgrade()
		w.Run("loopguard", "restore", older).Want(0)
		kit.Contains(t, w.Read("notes"), "the only copy")
	})
	t.Run("an idle workspace that cannot be found", func(t *testing.T) {
		w := world(t)
		other := anotherWorkspace(w)
		id := editReadme(other, "later")
		upgrade := asLaterVersion(w, other.Dir)
		ageStateFolder(w)
		whileAway(other, func() { runAndPrune(w) })
		upgrade()
		wantRunIsWhole(other, id, "later")
	})
}

// A workspace points at the folder that has its runs, and a pointer can come with a clone or an archive. A run with
// another state folder leaves a real pointer to a folder outside the usual one.
func TestAPointerCannotClaimAFolderOutsideTheStateFolder(t *testing.T) {
	t.Parallel()
	starts := map[string]func(w *kit.World){
		"a run":     func(w *kit.World) { editReadme(w, "more") },
		"a backlog": func(w *kit.World) { runList(w, []string{"A task | do: touch work"}, "--verify", "true").Want(0) },
	}
	for name, start := range starts {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			start(w.With("XDG_STATE_HOME=" + w.Path("~/outside")))
			before := treeOf(w, "~/outside")
			w.Run("run_loop", "prune", "--all", "--force").Want(0)
			wantUnchanged(w, "~/outside", before)
			start(w)
			w.Run("run_loop", "prune", "--all", "--force").Want(0)
			wantUnchanged(w, "~/outside", before)
		})
	}
}
