package e2e

import (
	"testing"

	"loopguard/test/kit"
)

func TestFailureFeedsTheNextRound(t *testing.T) {
	w := world(t)
	task := "fix it; $(touch ~/spliced) `touch ~/spliced` '\""
	w.Run("run_loop", "--task", task,
		"--worker", `cat >~/prompt$LOOPGUARD_ROUND; echo $LOOPGUARD_ROUND >round`,
		"--verify", `echo "saw round $(cat round)"; grep -q 2 round`).Want(0, "2 rounds")
	kit.Contains(t, w.Read("~/prompt1"), task, "!saw round 1")
	kit.Contains(t, w.Read("~/prompt2"), task, "saw round 1")
	if w.Exists("~/spliced") {
		t.Error("the task reached a shell")
	}
}

func TestTaskFromAFileOrStdin(t *testing.T) {
	w := world(t)
	w.Run("run_loop", "--task-file", w.Write("~/task.md", "\ufefffrom a\r\nfile"), "--worker", "cat >prompt").Want(0)
	kit.Contains(t, w.Read("prompt"), "from a\nfile", "!\ufeff")
	w.Feed("from stdin").Run("run_loop", "--task-file", "-", "--worker", "cat >prompt").Want(0)
	kit.Contains(t, w.Read("prompt"), "from stdin")
}

func TestBadRequestsLeaveNothingBehind(t *testing.T) {
	w := world(t)
	for want, args := range map[string][]string{
		"there is no task": {"--worker", "true", "--task", " \n"},
		"no such file":     {"--worker", "true", "--task-file", "missing.md"},
		"no such agent":    {"--task", "t", "--worker", "clade"},
		"unknown flag":     {"--task", "t", "--wroker", "true"},
		"not found":        {"--", "no-such-runner"},
	} {
		w.Run("run_loop", args...).Want(2, want, "fix:")
	}
	w.Run("chmod", "a-w", ".").Want(0)
	defer w.Run("chmod", "u+w", ".")
	asUser(w).Run("run_loop", "--task", "t", "--worker", "true").Want(2, "cannot write to the workspace", "fix:")
	if w.Exists(".mam") {
		t.Error(".mam was left behind")
	}
}

func TestShimRunsRunLoop(t *testing.T) {
	w := world(t)
	w.Run("sh", kit.Repo("skills/multi-agent-mux-loop/scripts/run_loop.sh"), "--", "sh", "-c", `echo "$1"; exit 5`, "sh", "a  b").Want(5, "a  b")
}
