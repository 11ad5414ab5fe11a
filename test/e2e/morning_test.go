package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/test/kit"
)

// night lands a backlog whose worker obeys its tasks, and returns it.
func night(w *kit.World, verify string, tasks ...string) backlogResult {
	w.T.Helper()
	runList(w, tasks, "--verify", verify).Want(0)
	return backlogOf(w, "")
}

// wantBranch checks the branch's subjects, and that each of its commits passes by itself.
func wantBranch(w *kit.World, b backlogResult, verify, subjects string) {
	w.T.Helper()
	if got := strings.Join(strings.Fields(wantEveryCommitPasses(w, b.Branch, verify)), " "); got != subjects {
		w.T.Errorf("the branch has %q, want %q", got, subjects)
	}
}

var fiveTasks = []string{
	"A | do: touch a", "B | do: touch b", "C | do: echo old >c | do2: echo new >c; echo Uses the helper now.",
	"D | do: touch d", "E | do: touch e",
}

func TestOneTaskIsDroppedAndAnotherRevised(t *testing.T) {
	w := world(t)
	const verify = "echo $(ls ?) >>~/verified"
	night(w, verify, fiveTasks...)
	before := usersGit(w)
	w.Write("~/verified", "")
	w.Run("run_loop", "drop", "--item", "2").Want(0, "done: run", "4 of 4", "dropped   2. B", "--item 2 brings it back")
	if got := w.Read("~/verified"); got != "a c\na c d\na c d e\n" {
		t.Errorf("verified were:\n%s", got)
	}
	w.Run("run_loop", "drop", "--item", "2").Want(0)
	w.Run("run_loop", "say", "--item", "3", "Use the helper").Want(0, "revises it")
	w.Run("run_loop", "status").Want(0, "to revise 3. C", "your note: Use the helper")
	w.Run("run_loop", "--resume", "--max-rounds", "1").Want(0, "4 of 4", "Uses the helper now.")
	kit.Contains(t, w.Read("~/prompt3"), "Use the helper", "was done once")
	b := backlogOf(w, "done dropped done done done")
	wantBranch(w, b, "test ! -e b && ! grep -s old c", "A C D E")
	if tip := w.Git("rev-parse", b.Branch); tip != b.Tasks[4].Commit+"\n" {
		t.Errorf("the tip is %s, of %+v", tip, b)
	}
	w.Run("run_loop", "--resume").Want(0, "!started")

	w.Run("run_loop", "--resume", "--item", "2", "--worker", "false").Want(0, "5 of 5")
	wantBranch(w, b, "true", "A C D E B")
	if wantNoLeftovers(w); usersGit(w) != before || strings.Count(w.Git("branch"), "loop/") != 1 {
		t.Errorf("the user's side was touched: %s", w.Git("branch"))
	}
}

func TestADroppedTaskShowsItsWorkAndNoClaim(t *testing.T) {
	w := world(t)
	runList(w, []string{"A | do: echo mine >a", "B | do: touch b; printf 'All %s pass.' tests"},
		"--verify", "test ! -e b", "--max-rounds", "1").Want(1)
	w.Run("run_loop", "drop", "--item", "1").Want(0)
	w.Run("run_loop", "drop", "--item", "2").Want(0)
	w.Run("run_loop", "diff", "--item", "1").Want(0, "+mine")
	w.Run("run_loop", "report", "--html", "-").Want(0, "All tests pass.", `!"gist">All tests`)
	w.Run("run_loop", "prune").Want(0, "--force", "!--all")
}

func TestWhatNeedsADroppedTaskLeavesTheBranchToo(t *testing.T) {
	w := world(t)
	const verify = "test ! -e uses-a || test -e a"
	b := night(w, verify, "A | do: touch a", "Says (after 1) | do: touch b", "Needs | do: touch uses-a | do2: touch a",
		"Follows (after 3) | do: touch c", "Apart | do: touch d")
	w.Run("run_loop", "drop", "--item", "1").Want(0, "task 1, which was dropped", "task 1 was dropped: verify fails",
		"--item 3, before you merge")
	backlogOf(w, "dropped skipped waiting waiting done")
	wantBranch(w, b, verify, "Apart")
	w.Run("run_loop", "--resume").Want(1, "1 task did not land")
	wantBranch(w, backlogOf(w, "dropped skipped done done done"), verify, "Apart Needs Follows")
	w.Run("run_loop", "--resume", "--item", "2", "--worker", "false").Want(0, "4 of 4")
}

func TestALaterTaskThatConflictsWithARevisionGoesBackToItsWorker(t *testing.T) {
	w := world(t)
	b := night(w, noMarkers, "A | do: echo one >README.md | do2: echo uno >README.md",
		"B | do: echo one two >README.md | do2: echo uno two >README.md", "C | do: touch c")
	w.Run("run_loop", "say", "--item", "1", "In Spanish").Want(0)
	w.Run("run_loop", "--resume").Want(0, "came off the branch when task 1 was revised", "round 2 work", "3 of 3")
	wantBranch(w, b, noMarkers, "A C B")
	kit.Contains(t, w.Git("show", b.Branch+":README.md"), "uno two")
}

// dropFirstOfTwo drops a task that a second one is built on. The second's worker keeps every line of the conflict that
// follows, and in its next round runs secondTry.
func dropFirstOfTwo(w *kit.World, secondTry string) backlogResult {
	b := night(w, noMarkers, "Add first | do: printf 'first\\nshared\\n' >>README.md",
		"Add second | do: printf 'second\\nshared\\n' >>README.md | do2: sh ~/resolve | do3: "+secondTry)
	w.Write("~/resolve", "cp ~/prompt2 ~/asked; cp README.md ~/conflict; awk '!/^[<=>|]/ && !seen[$0]++' ~/conflict >README.md; echo I kept both.")
	w.Run("run_loop", "drop", "--item", "1").Want(0, "Task 1 is dropped", "would do it again")
	return b
}

func TestADroppedTasksLinesDoNotComeBackThroughAConflict(t *testing.T) {
	w := world(t)
	b := dropFirstOfTwo(w, "printf '# Shop\\nsecond\\nshared\\n' >README.md")
	w.Run("run_loop", "--resume").Want(0, "1 of 1", "round 3 work")
	kit.Contains(t, w.Read("~/conflict"), "\n|||||||")
	kit.Contains(t, w.Read("~/asked"), "what was dropped:\n\n    Add first", "!both sides")
	kit.Contains(t, w.Read("~/prompt2"), "brings back lines", "`first`", "!markers.")
	kit.Contains(t, w.Git("show", b.Branch+":README.md"), "second\nshared", "!first")
	w.Run("run_loop", "report").Want(0, "1 of 1 task landed", "resolved a conflict", "!brings back", "!I kept both.")
}

func TestOnlyAPersonBringsBackADroppedTasksLines(t *testing.T) {
	w := world(t)
	b := dropFirstOfTwo(w, "true")
	w.Run("run_loop", "--resume").Want(1, "needs you", "brings back lines", "run_loop accept")
	w.Run("run_loop", "accept", "--item", "2").Want(0, "1 of 1")
	kit.Contains(t, w.Git("show", b.Branch+":README.md"), "first")
}

func TestTheReportSaysToInstallChangedDependencies(t *testing.T) {
	w := world(t)
	const advice = "install the dependencies again for the merged code, since web/yarn.lock has changed"
	runList(w, []string{"A | do: touch a", "B | do: mkdir web; touch web/yarn.lock"}).Want(0, advice)
	w.Run("run_loop", "report", "--html", "-").Want(0, "nstall the dependencies again")
	w.Run("run_loop", "drop", "--item", "2").Want(0, "!dependencies")
	w.Run("run_loop", "--resume", "--item", "2").Want(0)
	w.Git("merge", backlogOf(w, "done done").Branch)
	w.Run("run_loop", "status").Want(0, "has been merged", advice)
}

func TestACacheThatIgnoresItselfIsNoWarning(t *testing.T) {
	const work = "A | do: touch a; mkdir .pytest_cache .tox; echo '*' >.pytest_cache/.gitignore; touch .tox/a"
	runList(world(t), []string{work}).Want(0, ".tox is left out of the commit", "!.pytest_cache")
}

func TestARevisionThatFailsLeavesTheBranchAsItWas(t *testing.T) {
	w := world(t)
	b := night(w, "test ! -e bad", "A | do: touch a | do2: touch bad | do3: mv bad good", "B | do: touch b")
	tip := w.Git("rev-parse", b.Branch)
	w.Run("run_loop", "say", "--item", "1", "More").Want(0)
	w.Run("run_loop", "--resume", "--max-rounds", "1").Want(1, "its revision has not landed", "git merge")
	if w.Git("rev-parse", b.Branch) != tip {
		t.Error("the branch has moved")
	}
	w.Run("run_loop", "--resume", "--max-rounds", "2").Want(0)
	wantBranch(w, b, "test -e good", "A B")
}

func TestTheTicksFollowADropAndARevision(t *testing.T) {
	w := world(t)
	commitList(w, checklist("One", "Two", "Three"))
	w.Run("run_loop", "--tasks", "TODO.md", "--verify", "true", "--worker", logsItsTask).Want(0)
	w.Run("run_loop", "drop", "--item", "1").Want(0, "2 of 2")
	w.Run("run_loop", "say", "--item", "2", "Again").Want(0)
	w.Run("run_loop", "--resume").Want(0, "2 of 2", "!conflict", "!warning")
	kit.Contains(t, w.Git("show", backlogOf(w, "").Branch+":TODO.md"), "- [ ] One\n- [x] Two\n- [x] Three\n")
}

func TestTasksAreDroppedAndRevisedWhileTheBacklogRuns(t *testing.T) {
	w := world(t)
	p := w.Start("run_loop", listArgs(w, []string{
		"A | do: touch a", "B | do: touch b | do2: touch b2", "Slow | do: touch half ~/slow; sleep 600",
		"Held | do: touch d ~/held; until [ -e ~/go ]; do sleep 0.02; done", "Never | do: touch e",
	})...)
	w.Await("~/slow")
	for _, item := range []string{"5", "1", "3"} {
		w.Run("run_loop", "drop", "--item", item).Want(0, "dropped")
	}
	w.Await("~/held")
	w.Run("run_loop", "say", "--item", "2", "More").Want(0, "in its turn")
	w.Write("~/go", "")
	p.Wait().Want(0, "2 of 2")
	b := backlogOf(w, "dropped done dropped done dropped")
	wantBranch(w, b, "test -e b2 && test ! -e a", "B Held")
	w.Git("cat-file", "-e", b.Tasks[2].Branch+":half")
}

func TestABranchThatIsTheUsersIsNeverRewritten(t *testing.T) {
	t.Parallel()
	for cause, commands := range map[string]string{
		"checked out": "git switch -q $1",
		"merged":      "git merge -q --no-ff --no-edit $1",
		"been merged": "git merge -q --squash $1 && git commit -qm Squashed",
		"added to":    "git switch -q $1 && git commit -qm Mine --allow-empty && git switch -q -",
	} {
		t.Run(cause, func(t *testing.T) {
			w := world(t)
			b := night(w, "true", "A | do: touch a; echo $$ >a", "B | do: echo b >b")
			w.Run("run_loop", "say", "--item", "1", "More").Want(0)
			w.Run("sh", "-c", commands, "sh", b.Branch).Want(0)
			tip := w.Git("rev-parse", b.Branch)
			w.Run("run_loop", "drop", "--item", "1").Want(1, cause)
			w.Run("run_loop", "--resume").Want(1, cause)
			if backlogOf(w, "done done"); w.Git("rev-parse", b.Branch) != tip {
				t.Error("the branch has moved")
			}
		})
	}
}

func TestStatusIsTrueOfTheBranchAsItIsNow(t *testing.T) {
	w := world(t)
	b := night(w, "true", "A | do: echo a >a", "B | do: echo b >b", "C | do: echo c >c", "D | do: echo d >d")
	users := strings.TrimSpace(w.Git("branch", "--show-current"))
	// The second is taken out, and the fourth is folded into the third.
	w.Git("rebase", "-q", "--onto", b.Tasks[0].Commit, b.Tasks[1].Commit, b.Branch)
	w.Git("reset", "-q", "--soft", "HEAD~")
	w.Git("commit", "-q", "--amend", "--no-edit")
	third := w.Git("rev-parse", "--short=7", "HEAD")[:7]
	w.Run("run_loop", "status").Want(0, "3 of 3", "dropped   2. B", "by hand", "3. C ("+third, "git merge")
	w.Git("switch", "-q", users)
	w.Git("merge", "-q", b.Branch)
	w.Run("run_loop", "status").Want(0, "has been merged", "!git merge")
	w.Git("branch", "-qd", b.Branch)
	w.Run("run_loop", "status", "--json").Want(0, `"merged":true`)
	backlogOf(w, "done dropped done done")
	w.Run("run_loop", "--resume", "--item", "2", "--worker", "false").Want(0, "git merge")
	kit.Contains(t, w.Git("diff", "--name-only", "HEAD", b.Branch), "b\n", "!c")
}

func TestStatusAndTheCommitTellOfTheWholeTask(t *testing.T) {
	w := world(t)
	const token = "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"
	const title = "Make the exporter write its rows in one transaction, so that a failed export leaves no half of a table"
	runList(w, []string{
		first + "echo one >README.md",
		title + " | Log in with " + token + " | do: " + afterFirst + "echo two >README.md; cat ~/words" +
			" | do2: echo both >README.md; echo Resolved the conflict.",
		"Asks | do: echo 'BLOCKED: which?'",
	}, "--parallel", "2", "--setup", `printf 'Wrapped it. Fixes #12.\nLoop-Digest: f00\nLEFT OPEN: the copy in cli.js\n' >~/words`,
		"--verify", "true", "--reviewer", "echo VERDICT: APPROVE").Want(1)
	status := w.Run("run_loop", "status").Want(0, "Wrapped it.", "left open: the copy in cli.js", "!Resolved", "--html")
	if strings.Index(status.Stdout, "needs you 3.") > strings.Index(status.Stdout, "landed    1.") {
		t.Errorf("what needs the user is not first:\n%s", status.Stdout)
	}
	b := backlogOf(w, "done done failed")
	kit.Contains(t, w.Git("log", "-1", "--format=%s|%b", b.Branch), "in one transaction|"+title, "Wrapped it.",
		"Left open: the copy in cli.js", "!\nResolved", "!"+token, "!Fixes #12", "!\nLoop-Digest: f00")
	kit.Contains(t, w.Git("log", "-1", "--format=%(trailers)", b.Branch),
		"Loop-Task: 2 of run_loop "+b.ID, "Loop-Verify: true", "Loop-Review: approved by echo")
}

var rewrites = flag.Int("rewrites", 1, "how many drops and revisions TestKilledRewritesLoseNothing kills")

func TestKilledRewritesLoseNothing(t *testing.T) {
	t.Parallel()
	drop, revise := []string{"drop", "--item", "1"}, []string{"--resume"}
	random := rand.New(rand.NewPCG(25, 25))
	for n := range *rewrites {
		shares := []float64{random.Float64(), random.Float64()}
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			w := world(t)
			began := time.Now()
			b := night(w, "true", fiveTasks[1:]...)
			whole := time.Since(began)
			killAndFinish(w, b, drop, shares[0]*float64(whole)/2, "README.md b c d e src old", "README.md c d e src old")
			w.Run("run_loop", "say", "--item", "2", "More").Want(0)
			killAndFinish(w, b, revise, shares[1]*float64(whole), "README.md c d e src old", "README.md c d e src new")
			b = backlogOf(w, "dropped done done done")
			wantBranch(w, b, "true", "C D E")
			w.Git("cat-file", "-e", b.Tasks[0].Branch+":b")
			if wantNoLeftovers(w); strings.Count(w.Git("branch"), "loop/") != 2 {
				t.Errorf("the branches are %s", w.Git("branch"))
			}
		})
	}
}

// killAndFinish kills a command, checks that the branch is the old one or the new one, and runs the command again.
func killAndFinish(w *kit.World, b backlogResult, args []string, nanoseconds float64, old, rewritten string) {
	w.T.Helper()
	branch := func() string {
		return strings.Join(strings.Fields(w.Git("ls-tree", "--name-only", b.Branch)+w.Git("show", b.Branch+":c")), " ")
	}
	p := w.Start("run_loop", args...)
	time.Sleep(time.Duration(nanoseconds))
	p.Signal(syscall.SIGKILL)
	p.Wait()
	kit.Eventually(w.T, "it is seen to be gone", func() bool {
		return !strings.HasPrefix(w.Run("run_loop", "status").Stdout, "running")
	})
	w.Run("git", "-c", "gc.reflogExpireUnreachable=now", "gc", "--quiet", "--prune=now")
	if got := branch(); got != old && got != rewritten {
		w.T.Fatalf("after the kill the branch has %s", got)
	}
	w.T.Logf("%s was killed with the branch rewritten: %v", args[0], branch() == rewritten)
	w.Run("run_loop", args...).Want(0)
	if got := branch(); got != rewritten {
		w.T.Fatalf("in the end the branch has %s", got)
	}
}

func TestTheMorningNamesNewDependenciesAndTasksThatChangedNothing(t *testing.T) {
	w := world(t)
	tasks := []string{"A | do: echo module a >go.mod", "B | do: echo NO CHANGE: it is there", "C | do: echo I am lost"}
	runList(w, tasks, "--reviewer", "echo VERDICT: APPROVE").
		Want(1, "2 of 3 tasks landed (1 with no change)", "the worker said: I am lost")
	w.Run("run_loop", "report").Want(0, "A: changes a list of dependencies", "B: changed nothing")
	w.Run("run_loop", "report", "--html", w.Path("~/night.html")).Want(0)
	kit.Contains(t, w.Read("~/night.html"), "</b> It changes go.mod", "<b>No change</b>")
}

func TestAnObstacleThatWasOvercomeIsNotLeftOpen(t *testing.T) {
	w := world(t)
	b := night(w, "true", "A | do: echo I could 'not' install it. | do2: touch a; echo Declared it.")
	w.Run("run_loop", "status").Want(0, "Declared it.", "!could not")
	kit.Contains(t, w.Git("log", "-1", b.Branch), "Declared it.", "!could not")
}
