package e2e

import (
	"os"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// These tests are of what a backlog tells a person, where its words could mislead.

func TestABacklogSaysWhatItsWorkerMayRunBeforeItDetaches(t *testing.T) {
	w := world(t)
	runList(w, []string{"A | do: touch a"}, "--detach").Want(0, "may run   any command; not guarded")
	w.Run("run_loop", "wait").Want(0)
}

func TestNotesAreInTheReportOfTheTaskThatTheyWereFor(t *testing.T) {
	w := world(t)
	b := night(w, "true", "A | do: touch a | do2: echo new >a", "B | do: touch b")
	w.Run("run_loop", "say", b.ID, "--item", "1", "Use <b>the helper").Want(0, "Noted for task 1")
	w.Run("run_loop", "--resume").Want(0)
	kit.Contains(t, w.Read("~/prompt1"), "Use <b>the helper", "!"+b.ID+" --item")
	if report := w.Run("run_loop", "report").Want(0, "Asked later").Stdout; strings.Count(report, " helper") != 1 {
		t.Errorf("the note is not there once:\n%s", report)
	}
	w.Run("run_loop", "report", "--html", "-").Want(0, "Your notes", "Use &lt;b&gt;the helper")
}

func TestAResumeIsAdvisedWithTheRoundsThatItNeeds(t *testing.T) {
	w := world(t)
	const verify = "test ! -e a || { echo FAILED a.py::x; echo '3 failed, 1 passed'; false; }"
	runList(w, []string{"A | do: touch a; echo It cannot pass."}, "--verify", verify, "--max-rounds", "1").
		Want(1, "3 tests fail; one is: FAILED a.py::x", "--item 1 --max-rounds 2 goes on", "--max-rounds 2 tries again, with more")
	w.Run("run_loop", "--resume", "--max-rounds", "5").Want(1, "changed nothing in two rounds", "tries again\n")
	w.Run("run_loop", "report", "--html", "-").Want(0, "Go on", "The worker says: It cannot", "!ell the worker more")
	w.Run("run_loop", "say", "--item", "1", "Try b").Want(0)
	w.Run("run_loop", "status").Want(0, "your note: Try b", "try: run_loop --resume", "!tell the worker more")
}

func TestWhatAWorkerSaidOfAConflictIsShown(t *testing.T) {
	w := world(t)
	dropFirstOfTwo(w, "echo I kept both sides.")
	w.Write("~/resolve", "echo I leave the markers.")
	w.Run("run_loop", "--resume").Want(1, "of the conflict, it said: I kept both sides.", "!I leave the markers")
	w.Run("run_loop", "report").Want(0, "On the conflict", "I kept both sides.")
	w.Run("run_loop", "report", "--html", "-").Want(0, "On the conflict", "I kept both sides.")
}

func TestRestoreSaysWhyAWorkersIgnoredFileDidNotReplaceTheUsers(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", "my.lock\n")
	w.Write("my.lock", "old\n")
	report := runList(w, []string{"A | do: touch a; echo new >my.lock"}).Want(0, "that your tree lacks").Stdout
	_, rest, _ := strings.Cut(report, "loopguard restore ")
	id, _, _ := strings.Cut(rest, " ")
	w.Run("loopguard", "restore", id).Want(0, "loopguard restore "+id+" 'my.lock'", "!as they were then")
	kit.Contains(t, w.Read("my.lock"), "old")
	w.Run("loopguard", "restore", id, "my.lock").Want(0, "restored my.lock")
	w.Run("loopguard", "restore", id).Want(0, "as they were then")
}

func TestAResumedTaskIsSaidToHaveLandedThoughAnotherHasFailed(t *testing.T) {
	w := world(t)
	runList(w, []string{"A | do2: touch a", "B | do: true"}, "--max-rounds", "1").Want(1, "0 of 2")
	w.Run("run_loop", "--resume", "--item", "1", "--max-rounds", "2").Want(1, "Task 1 has landed. The backlog")
}

func TestARewindThatOnlyAddedFilesIsListedAsSuch(t *testing.T) {
	w := world(t)
	w.Write("clean.sh", "rm README.md")
	w.Play("clean up", "sh clean.sh")
	w.Run("loopguard", "rewind").Want(0)
	w.Run("loopguard", "saves").Want(0, "it replaced no file")
}

func TestAReviewerThatGaveNoVerdictIsNamedAndAskedAgain(t *testing.T) {
	w := world(t)
	w.Write("~/verdict", "VERDICT: PASS")
	runList(w, []string{"A | do: touch a"}, "--reviewer", "cat ~/verdict", "--max-rounds", "1").
		Want(1, "did not land: a reviewer gave no verdict", "!--max-rounds")
	w.Write("~/verdict", "VERDICT: REVISE")
	w.Run("run_loop", "--resume").Want(1, "a reviewer asks for changes", "!no verdict", "!round 2")
}

func TestWhatAnInstallWritesIsKeptButIsNoWarning(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", "package-lock.json\n*.egg-info\n")
	runList(w, []string{"A | do: mkdir a.egg-info; touch a package-lock.json a.egg-info/PKG-INFO"}).Want(0, "!warning")
	w.Run("loopguard", "saves").Want(0, "package-lock.json")
}

func TestATaskThatWaitsForItsTurnSaysSo(t *testing.T) {
	w := world(t)
	const holdsTheTurn = `case $PWD in *-landing*) while [ -e ~/hold ]; do sleep 0.05; done; esac`
	w.Write("~/hold", "")
	runList(w, []string{"A | do: touch a", "B | do: touch b"}, "--verify", holdsTheTurn, "--parallel", "2", "--detach").Want(0)
	kit.Eventually(t, "one task waits", func() bool {
		return strings.Contains(w.Run("run_loop", "status").Stdout, "waiting for its turn")
	})
	kit.Check(t, os.Remove(w.Path("~/hold")))
	w.Run("run_loop", "wait").Want(0)
}

func TestPackagesThatGitDoesNotIgnoreAreNoUncommittedWork(t *testing.T) {
	w := world(t)
	for _, name := range []string{".venv/bin/pip", ".venv/pyvenv.cfg", "web/node_modules/a/index.js", "notes.txt"} {
		w.Write(name, "")
	}
	runList(w, []string{"A | do: touch a"}).Want(0, "uncommitted work: notes.txt\n")
}

func TestASetUpThatFailsOnTheBranchStopsTheBacklogOnce(t *testing.T) {
	w := world(t)
	runList(w, []string{"A | do: touch a", "B | do: touch b"}, "--setup", "false").Want(1, "fail in the same way", "--setup")
	backlogOf(w, "failed waiting")
	w.Run("run_loop", "--resume", "--setup", "true").Want(0)
}

func TestAFailedLandingWithNoSetUpPointsToIt(t *testing.T) {
	w := world(t)
	w.Write(".git/info/exclude", "installed\n")
	const verify = "test ! -e a || ls installed"
	runList(w, []string{"A | do: touch a installed"}, "--setup", "none", "--verify", verify).Want(1, "set-up is off")
	kit.Contains(t, w.Read("~/prompt1"), "!set-up runs")
}

func TestABacklogWhoseTasksAllAskDoesNotAdviseABareResume(t *testing.T) {
	runList(world(t), []string{"A | do: echo BLOCKED: where?"}).Want(1, "each task's own line", "!tries again")
}

func TestABuiltInAgentsWarningIsNotItsLastAction(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", "echo WARNING: prompts are on >&2; sleep 0.3; touch ~/warned; sleep 600")
	task(w, "claude", "--reviewer", "none", "--detach").Want(0)
	w.Await("~/warned")
	w.Run("run_loop", "status").Want(0, "!WARNING")
	w.Run("run_loop", "stop").Want(0)
	w.Run("run_loop", "log").Want(0, "WARNING")
}

func TestStatusAndHistorySayWhatThePageSays(t *testing.T) {
	w := world(t)
	tasks := []string{first + "echo 1 >go.mod", second + "echo 2 >go.mod | do2: echo 1 2 >go.mod"}
	runList(w, tasks, "--parallel", "2", "--setup", "none").
		Want(0, "resolved a conflict in go.mod", "changes the dependencies in go.mod")
	w.Run("loopguard", "history").Want(0, "First", "Second", "!Do this one task", "!taken back")
}
