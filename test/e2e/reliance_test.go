package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// The tasks in this file rely on a change that the first task has made. No test asks for it, so verify cannot tell.

const findsNoChange = "Same | do: echo NO CHANGE: it is there | do2: echo shared >a"

// landTwins lands two tasks that were worked side by side, and have both written the file a.
func landTwins(w *kit.World, firstDoes, secondDoes string) backlogResult {
	w.T.Helper()
	tasks := []string{first + "echo shared >a; " + firstDoes, second + "echo shared >a; " + secondDoes}
	runList(w, tasks, "--parallel", "2", "--verify", "true").Want(0)
	return backlogOf(w, "done done")
}

func TestATaskThatSharedADroppedChangeIsDoneAgain(t *testing.T) {
	for name, rest := range map[string]string{"all of it": "true", "a part of it": "touch b"} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			b := landTwins(w, "true", rest+" | do2: echo shared >a")
			w.Run("run_loop", "drop", "--item", "1").Want(0, "relied on another task's change in a")
			backlogOf(w, "dropped waiting")
			w.Run("run_loop", "--resume", "--max-rounds", "1").Want(0, "1 of 1", "round 2 work", "!changes nothing")
			kit.Contains(t, w.Read("~/prompt2"), "add only what it lacks.\n\n    a")
			wantBranch(w, b, "grep -q shared a", "Second")
		})
	}
}

func TestAChangeThatIsSharedWithinOneFileIsSeen(t *testing.T) {
	w := world(t)
	w.Write("code", "imports\n"+strings.Repeat("-\n", 9)+"body\n")
	w.Git("add", "code")
	w.Git("commit", "-qm", "code")
	const addImport = "sed s/imports/shared/ code >~/new$LOOPGUARD_ITEM; cat ~/new$LOOPGUARD_ITEM >code"
	runList(w, []string{first + addImport, second + addImport + "; echo more >>code"}, "--parallel", "2").Want(0)
	w.Run("run_loop", "drop", "--item", "1").Want(0, "relied on another task's change in code")
}

func TestAWorkerThatLeavesOutTheSharedChangeIsNotDone(t *testing.T) {
	w := world(t)
	landTwins(w, "true", "true | do2: true | do3: true")
	w.Run("run_loop", "drop", "--item", "1").Want(0)
	w.Run("run_loop", "--resume").Want(1, "changed nothing")
	backlogOf(w, "dropped failed")
}

func TestADroppedTaskThatSharedAChangeComesBackWhole(t *testing.T) {
	w := world(t)
	b := landTwins(w, "true", "touch b | do2: echo shared >a")
	w.Run("run_loop", "drop", "--item", "2").Want(0)
	w.Run("run_loop", "drop", "--item", "1").Want(0)
	w.Run("run_loop", "--resume", "--item", "2").Want(0, "round 2 work")
	wantBranch(w, b, "grep -q shared a && test -e b", "Second")
}

func TestARevisionThatKeepsTheSharedChangeCostsNoRound(t *testing.T) {
	w := world(t)
	b := landTwins(w, "touch c | do2: echo revised >c", "touch b")
	w.Run("run_loop", "say", "--item", "1", "Fill c").Want(0)
	w.Run("run_loop", "--resume").Want(0, "2 of 2", "!came off")
	wantBranch(w, b, "grep -q shared a", "First Second")
}

func TestAChangeThatWasSharedAtARetryIsSeen(t *testing.T) {
	w := world(t)
	const verify = "test ! -e broken"
	runList(w, []string{"A | do: echo shared >a; touch broken | do2: rm broken; touch b", "B | do: echo shared >a"},
		"--verify", verify, "--max-rounds", "1").Want(1)
	w.Run("run_loop", "--resume", "--max-rounds", "2").Want(0, "2 of 2")
	w.Run("run_loop", "drop", "--item", "2").Want(0, "relied on another task's change in a")
}

func TestNoChangeDoesNotOutliveTheTaskThatMadeIt(t *testing.T) {
	w := world(t)
	tasks := []string{"Needless | do: echo NO CHANGE: all is well", "A | do: echo shared >a", findsNoChange}
	runList(w, tasks, "--reviewer", "echo VERDICT: APPROVE").Want(0)
	w.Run("run_loop", "drop", "--item", "2").Want(0)
	b := backlogOf(w, "done dropped waiting")
	w.Run("run_loop", "--resume").Want(0, "2 of 2")
	wantBranch(w, b, "true", "Needless Same")
	kit.Contains(t, w.Git("show", b.Branch), "+shared")
	w.Run("run_loop", "status").Want(0, "1 with no change")
}

func TestAcceptingNoChangeAfterADropGivesItBackToTheWorker(t *testing.T) {
	w := world(t)
	runList(w, []string{"A | do: echo shared >a", findsNoChange}, "--verify", "true").Want(1, "found nothing to change")
	w.Run("run_loop", "drop", "--item", "1").Want(0)
	w.Run("run_loop", "accept", "--item", "2").Want(1)
	w.Run("run_loop", "--resume").Want(0, "1 of 1")
	wantBranch(w, backlogOf(w, "dropped done"), "grep -q shared a", "Same")
}

func TestNoChangeOutlivesATaskThatOnlyAddsToTheBranch(t *testing.T) {
	w := world(t)
	const waitsForSame = "First (after 1) | do: until [ -e ~/prompt3 ]; do sleep 0.02; done; echo more >>a"
	tasks := []string{"A | do: echo shared >a", waitsForSame, "Same (after 1) | do: " + afterFirst + "echo NO CHANGE: it is there"}
	runList(w, tasks, "--parallel", "2", "--reviewer", "echo VERDICT: APPROVE").Want(0, "3 of 3", "!round 2")
}

func TestNoChangeDoesNotRelyOnATickInTheList(t *testing.T) {
	w := world(t)
	w.Write("TODO.md", "- [ ] One\n- [ ] Two\n")
	w.Git("add", "TODO.md")
	w.Git("commit", "-qm", "list")
	w.Run("run_loop", "--tasks", "TODO.md", "--verify", "true", "--worker", "echo NO CHANGE: all is well",
		"--reviewer", "echo VERDICT: APPROVE").Want(0)
	w.Run("run_loop", "drop", "--item", "1").Want(0)
	backlogOf(w, "dropped done")
}
