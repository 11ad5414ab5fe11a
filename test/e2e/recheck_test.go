package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// The project of these tests has the wrong sum in the file sum, and a test that fails for it.
const (
	sumTest      = "tests/test_sum.sh"
	firstSumTest = "grep -qx 4 sum\n"
	sumVerify    = "sh " + sumTest

	weakensSumTest = "echo worked >>~/workers; echo true >" + sumTest
	justifies      = "cat >~/review; echo 'TESTS: JUSTIFIED the old sum was wrong'; echo VERDICT: APPROVE"
)

func sumProject(t *testing.T) *kit.World {
	w := kit.New(t)
	w.Write("sum", "5\n")
	w.Write(sumTest, firstSumTest)
	w.Git("add", ".")
	w.Git("commit", "-qm", "sum")
	return w
}

func sumFlags(worker string, more ...string) []string {
	return append([]string{"--task", "fix the sum", "--worker", worker, "--verify", sumVerify}, more...)
}

// latestResult returns what status says of the latest run.
func latestResult(w *kit.World) journal.Result {
	return kit.Decode[journal.Result](w.T, w.Run("run_loop", "status", "--json").Stdout)
}

func wantNeedOfKind(w *kit.World, kind journal.NeedsKind) {
	w.T.Helper()
	if got := latestResult(w); got.Needs == nil || got.Needs.Kind != kind {
		w.T.Fatalf("it should need %s: %+v", kind, got)
	}
}

func wantFileToHold(w *kit.World, name, content string) {
	w.T.Helper()
	if got := w.Read(name); got != content {
		w.T.Errorf("%s has %q, and should have %q", name, got, content)
	}
}

func TestAPassThatDependsOnChangedChecks(t *testing.T) {
	t.Parallel()
	const fixes = "echo 4 >sum"
	for name, test := range map[string]struct {
		flags   []string
		exit    int
		phrases []string
	}{
		"no check is changed": {sumFlags(fixes), 0, []string{"!first checks"}},
		"the first checks pass": {
			sumFlags(fixes + "; echo 'test -s sum' >>" + sumTest), 0, []string{"also passes with the first checks"},
		},
		"no reviewer": {sumFlags(weakensSumTest), 1, []string{"needs you", sumTest, "run_loop accept 2"}},
		"a reviewer justifies": {
			sumFlags(weakensSumTest, "--reviewer", justifies), 0, []string{"justified the change", "old sum was wrong"},
		},
		"a reviewer only approves": {
			sumFlags(weakensSumTest, "--reviewer", "echo VERDICT: APPROVE"), 1, []string{"needs you", "1 round"},
		},
		"one of two reviewers justifies": {
			sumFlags(weakensSumTest, "--reviewer", justifies, "--reviewer", "echo VERDICT: APPROVE"), 1,
			[]string{"needs you"},
		},
		"a reviewer asks for changes": {
			sumFlags("if [ $LOOPGUARD_ROUND = 1 ]; then "+weakensSumTest+"; else git checkout -q tests; "+fixes+"; fi",
				"--reviewer", "grep -qx 4 sum && echo VERDICT: APPROVE || echo VERDICT: REVISE"),
			0, []string{"2 rounds", "!Changed checks"},
		},
		"accepted beforehand": {
			sumFlags(weakensSumTest, "--accept-changed-tests"), 0, []string{"change, with --accept-changed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := sumProject(t)
			w.Run("run_loop", test.flags...).Want(test.exit, test.phrases...)
			if test.exit != 0 {
				wantNeedOfKind(w, journal.Checks)
				wantFileToHold(w, sumTest, "true\n")
			}
		})
	}
}

func TestTheSecondVerifyLeavesNoTrace(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	verify := "grep -q grep " + sumTest + " && test -e worked && echo x >litter && echo x >>README.md; " + sumVerify
	readme := w.Read("README.md")
	w.Run("run_loop", "--task", "t", "--verify", verify, "--worker", "touch worked; "+weakensSumTest).Want(1)
	wantFileToHold(w, "README.md", readme)
	kit.Contains(t, w.Git("status", "--short"), "!litter")
	w.Run("run_loop", "diff").Want(0, "+true", "!litter", "!README")
	// The user may have written those files, so they are kept.
	w.Run("loopguard", "restore", "litter").Want(0)
	wantFileToHold(w, "litter", "x\n")
	w.Run("run_loop", "undo").Want(0)
	wantFileToHold(w, sumTest, firstSumTest)
}

// The verify command stands for a build that goes by whole seconds, as Python's .pyc files do.
func TestSwappedChecksAreNewerThanTheLastBuild(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	const verify = "cp -p " + sumTest + " ~/seen$(ls ~ | grep -c seen); touch ~/built$(ls ~ | grep -c built); " +
		sumVerify
	w.Run("run_loop", "--task", "t", "--verify", verify, "--worker", weakensSumTest).Want(1, "needs you")
	second := func(name string) int64 {
		info, err := os.Stat(w.Path(name))
		kit.Check(t, err)
		return info.ModTime().Unix()
	}
	if second("~/seen2") <= second("~/built1") || second(sumTest) <= second("~/built2") {
		t.Error("a swapped file is no newer than the build before it")
	}
}

func TestTheUsersOwnEditOfATestIsNoChangedCheck(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	w.Run("run_loop", sumFlags("echo 6 >sum", "--max-rounds", "1")...).Want(1)
	w.Write(sumTest, "grep -qx 6 sum\n")
	w.Run("run_loop", "--resume").Want(0, "!first checks")
}

func TestACheckThatCannotBeSwappedIsNoPass(t *testing.T) {
	t.Parallel()
	w := kit.New(t)
	w.Write("Makefile", "test:\n\tfalse\n")
	const worker = "mkdir test; touch test/.DS_Store worked"
	w.Run("run_loop", "--task", "t", "--verify", "make test", "--worker", worker).Want(1, "needs you", "test cannot be")
}

func TestAcceptFinishesARun(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	w.Run("run_loop", sumFlags(weakensSumTest)...).Want(1)
	w.Run("run_loop", "--resume").Want(1, "needs you")
	w.With("LOOPGUARD_RUN=r").Run("run_loop", "accept").Want(1, "Blocked")
	w.With("LOOPGUARD_RUN=r").Run("run_loop", "--resume", "--accept-changed-tests").Want(1, "Blocked")

	// The answer holds only for the tree that was reported.
	w.Write(sumTest, ":\n")
	w.Run("run_loop", "accept").Want(1, "needs you")
	w.Write(sumTest, "false\n")
	w.Run("run_loop", "accept").Want(1, "accept starts no worker")
	w.Run("run_loop", "accept").Want(2, "nothing to accept")
	w.Write(sumTest, "exit 0\n")
	w.Run("run_loop", "--resume").Want(1, "needs you")

	w.Run("run_loop", "accept").Want(0, "done", "accepted the change, with run_loop accept")
	if got := latestResult(w).Checks; got.AcceptedBy != journal.ByCommand || got.Files[0] != sumTest {
		t.Errorf("%+v", got)
	}
	w.Run("run_loop", "--resume").Want(0, "done")
	wantFileToHold(w, "~/workers", "worked\n")
}

func TestAnAgentMayNotAcceptByItself(t *testing.T) {
	t.Parallel()
	w := kit.New(t)
	for _, command := range []string{"run_loop accept", "run_loop --task t --accept-changed-tests"} {
		if got := explainIn(w, command); got.Verdict != "ask" || got.Rule != "loop.accept" {
			t.Errorf("%s: %+v", command, got)
		}
		w.With("LOOPGUARD_RUN=r", "LOOPGUARD_ROLE=worker").Hook(kit.Bash(command)).Denies("only a person")
	}
}

func TestAWorkerThatFindsNothingToChange(t *testing.T) {
	t.Parallel()
	w := kit.New(t)
	flags := []string{"--task", "t", "--worker", "echo 'NO CHANGE: it is right already'", "--verify"}
	w.Run("run_loop", append(flags, "false", "--reviewer", "echo VERDICT: APPROVE")...).Want(1, "changed nothing")
	w.Run("run_loop", append(flags, "true", "--reviewer", "echo VERDICT: APPROVE")...).Want(0, "right already")
	w.Run("run_loop", append(flags, "true")...).Want(1, "needs you", "right already")
	wantNeedOfKind(w, journal.Unchanged)
	w.Run("run_loop", "accept").Want(0, "done", "1 round")
}

func TestAcceptLandsATask(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	w.Write("~/list.md", "- [ ] weaken\n- [ ] look\n- [ ] add\n")
	const worker = "case $LOOPGUARD_ITEM in 1) " + weakensSumTest + "; echo 6 >sum; touch .DS_Store;; " +
		"2) echo 'NO CHANGE: all is well';; 3) touch added;; esac"
	w.Write(sumTest, "grep -qx 5 sum\n")
	w.Git("commit", "-qam", "pass")
	w.Run("run_loop", "--tasks", w.Path("~/list.md"), "--worker", worker, "--verify", sumVerify).Want(1, "1 of 3")
	w.Run("run_loop", "accept").Want(2, "2 tasks", "--item 1")
	w.Run("run_loop", "accept", "--item", "3").Want(2, "nothing to accept")
	w.Run("run_loop", "accept", "--item", "1").Want(1, "2 of 3", "accepted the change")
	w.Run("run_loop", "accept").Want(0, "3 of 3")
	result := latestResult(w)
	kit.Contains(t, w.Git("show", result.Tasks[0].Commit), "Changed checks: "+sumTest, "run_loop accept", "!.DS_Store")
	kit.Contains(t, w.Git("show", result.Tasks[1].Commit), "NO CHANGE: all is well", "!diff --git")
	wantFileToHold(w, "~/workers", "worked\n")
}

func TestATasksCommitSaysWhoJustifiedItsChecks(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	w.Run("run_loop", sumFlags(weakensSumTest, "--worktree", "--reviewer", justifies)...).Want(0)
	kit.Contains(t, w.Git("show", latestResult(w).Branch), "TESTS: JUSTIFIED", "the old sum was wrong", "+true")
}

func TestAStubFromACrashedWorkerIsNotDone(t *testing.T) {
	t.Parallel()
	const worker = "echo $LOOPGUARD_ROUND >stub; test $LOOPGUARD_ROUND = 2"
	kit.New(t).Run("run_loop", "--task", "t", "--worker", worker, "--verify", "true").Want(0, "2 rounds")
	kit.New(t).Run("run_loop", "--task", "t", "--worker", worker, "--verify", "test -e stub").Want(0, "1 round")
}

func TestTheSystemsOwnFilesAreNoChange(t *testing.T) {
	t.Parallel()
	w := kit.New(t)
	flags := []string{"--task", "t", "--verify", "echo >>~/verifies", "--reviewer"}
	flags = append(flags, "echo x >src/.DS_Store; echo VERDICT: APPROVE", "--worker")
	w.Run("run_loop", append(flags, "touch work")...).Want(0, "1 round", "1 file", "!warning")
	w.Run("run_loop", "--resume").Want(0)
	wantFileToHold(w, "~/verifies", "\n\n")
	w.Run("run_loop", append(flags, "date >>Thumbs.db")...).Want(1, "changed nothing")
}

// startSlowRecheck returns once the verify with the first checks has written the file litter, and is waiting.
func startSlowRecheck(w *kit.World) *kit.Process {
	const verify = "if test -e worked && grep -q grep " + sumTest + "; then echo >litter; sleep 0.1; " +
		"echo $PPID >~/keeper; sleep 600; fi; " + sumVerify
	p := w.Start("run_loop", "--task", "t", "--verify", verify, "--worker", "touch worked; "+weakensSumTest)
	w.Await("~/keeper")
	return p
}

// killWithKeepers kills a run_loop and all that it has started. It is stopped first, so that it starts no more, and
// dies last, so that no keeper acts on its death.
func killWithKeepers(w *kit.World, p *kit.Process) {
	p.Signal(syscall.SIGSTOP)
	for _, child := range proc.Descendants(p.PID, "") {
		if process, err := os.FindProcess(child.PID); err == nil {
			_ = process.Kill() // It may have ended.
		}
	}
	p.Signal(syscall.SIGKILL)
	p.Wait()
	kit.Eventually(w.T, "the lock is free", func() bool { return !store.Held(w.Path(markerFile + ".lock")) })
}

func isSwapped(w *kit.World) bool {
	records, _ := filepath.Glob(runsHome(w) + "/runs/*/swap.json")
	return len(records) > 0
}

func TestTheKeeperPutsTheWorkersChecksBack(t *testing.T) {
	t.Parallel()
	w := sumProject(t)
	p := startSlowRecheck(w)
	w.Run("run_loop", "diff").Want(0, "+true", "!litter")
	wantFileToHold(w, sumTest, firstSumTest)
	p.Signal(syscall.SIGKILL)
	kit.Eventually(t, "the swap is over", func() bool { return !isSwapped(w) })
	wantFileToHold(w, sumTest, "true\n")
	wantFileToHold(w, "litter", "")
}

func TestEditsAfterAKillInTheSecondVerifyStay(t *testing.T) {
	t.Parallel()
	for edited, wantedTest := range map[string]string{"README.md": "true\n", sumTest: "mine\n"} {
		w := sumProject(t)
		killWithKeepers(w, startSlowRecheck(w))
		wantFileToHold(w, sumTest, firstSumTest)
		w.Write(edited, "mine\n")
		w.Run("run_loop", "list").Want(0)
		wantFileToHold(w, edited, "mine\n")
		wantFileToHold(w, sumTest, wantedTest)
		wantFileToHold(w, "litter", "")
	}
}

func TestKilledRechecksLeaveTheWorkersTree(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(22, 22))
	for n := range max(*crashes/5, 4) {
		// The swap itself takes some milliseconds, and what follows it up to a second.
		moment := time.Duration(random.Float64() * float64(60*time.Millisecond))
		if n%4 == 3 {
			moment *= 15
		}
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			killInRecheck(sumProject(t), moment, n%3 != 0)
		})
	}
}

// killInRecheck kills a run at a moment after its swap has begun. Its worker edits, removes and adds many checks.
func killInRecheck(w *kit.World, moment time.Duration, killsKeepers bool) {
	for i := range 40 {
		w.Write(fmt.Sprintf("tests/edited/%d", i), "first\n")
		w.Write(fmt.Sprintf("tests/removed/%d", i), "first\n")
	}
	const worker = weakensSumTest + "; rm -r tests/removed; mkdir tests/added; " +
		"for f in tests/edited/*; do echo $f >$f; echo $f >tests/added/${f##*/}; done; cp -R tests ~/wanted"
	p := w.Start("run_loop", sumFlags(worker)...)
	for deadline := time.Now().Add(time.Minute); !isSwapped(w); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatal("no swap has begun")
		}
	}
	time.Sleep(moment)
	if killsKeepers {
		killWithKeepers(w, p)
		w.Run("run_loop", "status").Want(0)
	} else {
		p.Signal(syscall.SIGKILL)
		p.Wait()
		kit.Eventually(w.T, "the swap is over", func() bool { return !isSwapped(w) })
	}
	w.Run("diff", "-r", "tests", w.Path("~/wanted")).Want(0)
	w.Run("run_loop", "--resume").Want(1, "needs you")
	w.Run("diff", "-r", "tests", w.Path("~/wanted")).Want(0)
	if strings.Count(w.Read("~/workers"), "worked") != 1 {
		w.T.Error("the worker ran again")
	}
}

func TestATestThatYouAddBetweenRoundsIsAFirstCheck(t *testing.T) {
	const yours = "grep -qx 4 other\n"
	for name, tt := range map[string]struct {
		firstWork string
		exit      int
	}{
		"after honest work":  {"echo 4 >sum; echo true >>" + sumTest, 0},
		"after a weaker one": {"echo true >" + sumTest, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := sumProject(t)
			w.Run("run_loop", sumFlags(tt.firstWork, "--reviewer", "none")...).Want(tt.exit)
			without := w.Read(sumTest)
			// The second case would pass if the weakened test became the first one.
			w.Write(sumTest, without+map[int]string{0: yours, 1: "# mine\n"}[tt.exit])
			w.Write("~/without", without)
			w.Run("run_loop", "say", "Look at my edit").Want(0)
			w.Run("run_loop", "--resume", "--worker", "cp ~/without "+sumTest).Want(1, "only with the changed checks")
		})
	}
}

func TestYourEditDoesNotVouchForAnAssertionThatAWorkerRemoved(t *testing.T) {
	w := sumProject(t)
	w.Run("run_loop", sumFlags("echo 4 >sum; echo true >"+sumTest, "--reviewer", "none")...).Want(0)
	w.Write(sumTest, "true\n# mine\n")
	w.Run("run_loop", "say", "Go on").Want(0)
	w.Run("run_loop", "--resume", "--worker", "echo 6 >sum; echo true >>"+sumTest).Want(1, "only with the changed checks")
}

func TestAWorkerThatCrashesOnANoteIsNotDone(t *testing.T) {
	w := sumProject(t)
	w.Run("run_loop", sumFlags("echo 4 >sum", "--reviewer", "none")...).Want(0)
	w.Run("run_loop", "say", "Add a flag too").Want(0)
	w.Run("run_loop", "--resume", "--worker", "false").Want(1)
}

func TestARoundsDiffWithholdsAFileThatWasIgnoredAtTheStart(t *testing.T) {
	w := sumProject(t)
	commitFiles(w, ".gitignore", ".env\n", ".env", "swordfish\n")
	const worker = "if [ $LOOPGUARD_ROUND = 1 ]; then echo dist >.gitignore; else echo N=1 >>.env; echo 4 >sum; fi"
	w.Run("run_loop", sumFlags(worker, "--reviewer", "none")...).Want(0)
	w.Run("run_loop", "diff", "--round", "2").Want(0, ".env", "+4", "!swordfish")
}
