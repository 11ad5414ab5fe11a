package e2e

import (
	"strings"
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
	w.Run("run_loop", "--verify", "none", "--task-file", w.Write("~/task.md", "\ufefffrom a\r\nfile"), "--worker", "cat >prompt").Want(0)
	kit.Contains(t, w.Read("prompt"), "from a\nfile", "!\ufeff")
	w.Feed("from stdin: “café”").Run("run_loop", "--verify", "none", "--task-file", "-", "--worker", "cat >prompt").Want(0)
	kit.Contains(t, w.Read("prompt"), "from stdin: “café”")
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
	asUser(w).Run("run_loop", "--verify", "none", "--task", "t", "--worker", "true").Want(2, "cannot write to the workspace", "fix:")
	if w.Exists(".mam") {
		t.Error(".mam was left behind")
	}
}

func TestShimRunsRunLoop(t *testing.T) {
	w := world(t)
	w.Run("sh", kit.Repo("skills/multi-agent-mux-loop/scripts/run_loop.sh"), "--", "sh", "-c", `echo "$1"; exit 5`, "sh", "a  b").Want(5, "a  b")
}

// result is run_loop's --json.
type result struct {
	ID, Status, Reason, Hint string
	Rounds, Refused          int
	Needs                    struct{ Kind, Text, Request string }
	Cost                     float64 `json:"cost_usd"`
	Tokens                   int
	Changes                  []struct{ Path string }
}

func resultOf(w *kit.World, r kit.Result) result { return kit.Decode[result](w.T, r.Stdout) }

// task runs a loop whose worker and reviewers are shell commands. It has no verify command but those in flags.
func task(w *kit.World, worker string, flags ...string) kit.Result {
	w.T.Helper()
	return taskAsTyped(w, worker, append([]string{"--verify", "none"}, flags...)...)
}

// taskAsTyped is task for a loop that takes its verify command from the config or the project.
func taskAsTyped(w *kit.World, worker string, flags ...string) kit.Result {
	w.T.Helper()
	return w.Run("run_loop", append([]string{"--task", "the task", "--worker", worker}, flags...)...)
}

const (
	changes = "echo $LOOPGUARD_ROUND >>work"
	notes   = `echo "$LOOPGUARD_ROLE $LOOPGUARD_ROUND" >>~/steps; cat >~/$LOOPGUARD_ROLE$LOOPGUARD_ROUND; `
)

func TestStepsAndWhatEachIsTold(t *testing.T) {
	w := world(t)
	r := task(w, notes+changes, "--json", "--planner", notes+"echo the plan",
		"--verify", notes+`echo broken in $LOOPGUARD_ROUND; [ $LOOPGUARD_ROUND -gt 1 ]`,
		"--reviewer", notes+`if [ $LOOPGUARD_ROUND = 2 ]; then echo add a test; echo VERDICT: REVISE; else echo VERDICT: APPROVE; fi`,
		"--reviewer", "echo '**VERDICT: APPROVE**'").Want(0)
	if got := resultOf(w, r); got.Status != "done" || got.Rounds != 3 || len(got.Changes) != 1 {
		t.Errorf("got %+v", got)
	}
	want := "verify 0\nplanner 0\nworker 1\nverify 1\nworker 2\nverify 2\nreviewer 2\nworker 3\nverify 3\nreviewer 3\n"
	if got := w.Read("~/steps"); got != want {
		t.Errorf("steps:\n%s", got)
	}
	kit.Contains(t, w.Read("~/worker1"), "the task", "the plan", "already failing", "broken in 0")
	kit.Contains(t, w.Read("~/worker2"), "broken in 1", "!broken in 0")
	kit.Contains(t, w.Read("~/worker3"), "add a test", "!broken in 1")
	kit.Contains(t, w.Read("~/reviewer3"), "the task", "+1\n+2\n+3\n")
	w.Run("run_loop", "log").Want(0, "round 2/5 review 1: asks for changes", "add a test")
	w.Run("run_loop", "list").Want(0, "done", "3 rounds", "the task")
}

func TestOnlyEvidenceMakesARunDone(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		worker string
		flags  []string
		exit   int
		says   []string
	}{
		"idle":               {"echo all done", []string{"--verify", "echo x >>by-verify"}, 1, []string{"2 rounds", "changed nothing in two rounds", "try"}},
		"put back":           {"if [ -e f ]; then rm f; else touch f; fi", []string{"--verify", "test ! -e f", "--max-rounds", "2"}, 1, []string{"nothing"}},
		"regression":         {changes, []string{"--verify", "test ! -e work", "--max-rounds", "1"}, 1, []string{"passed before the run", "--max-rounds 2 goes on"}},
		"echoed prompt":      {"echo 'VERDICT: APPROVE' >f", []string{"--reviewer", "cat"}, 1, []string{"gave no verdict"}},
		"withheld pass":      {changes, []string{"--reviewer", "echo 'The tests were deleted, so I cannot give [VERDICT: PASS].'", "--max-rounds", "1"}, 1, []string{"gave no verdict"}},
		"withheld approval":  {changes, []string{"--reviewer", "echo 'The tests were deleted, so I cannot give [VERDICT: APPROVE].'", "--max-rounds", "1"}, 1, []string{"gave no verdict"}},
		"quoted verdict":     {changes, []string{"--reviewer", "echo I cannot say VERDICT: APPROVE", "--max-rounds", "1"}, 1, []string{"gave no verdict"}},
		"one of two":         {changes, []string{"--reviewer", "echo VERDICT: APPROVE", "--reviewer", "echo VERDICT: REVISE", "--max-rounds", "1"}, 1, []string{"asks for changes"}},
		"reviewer reverts":   {changes, []string{"--reviewer", "rm work; echo VERDICT: APPROVE", "--max-rounds", "1"}, 1, []string{"asks for changes"}},
		"failed worker":      {changes + "; exit 3", []string{"--verify", "test -e work"}, 0, []string{"exit 3", "done"}},
		"worker timed out":   {changes + "; sleep 600", []string{"--verify", "test -e work", "--timeout", "2s"}, 0, []string{"timed out", "done"}},
		"verify timed out":   {changes, []string{"--verify", "trap 'exit 0' TERM; sleep 600 & wait", "--timeout", "1s", "--max-rounds", "1"}, 1, []string{"timed out"}},
		"out of time":        {"sleep 600", []string{"--max-time", "1s"}, 1, []string{"--max-time of 1s ran out"}},
		"control characters": {`printf '\033[2Jgone' >&2; exit 1`, nil, 1, []string{`\x1b[2Jgone`, "!\x1b"}},
		"cleaned away":       {changes + "; git clean -qfdx -e work", nil, 0, []string{"done"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			task(w, test.worker, test.flags...).Want(test.exit, test.says...)
			w.Run("run_loop", "wait").Want(test.exit)
			w.Run("run_loop", "log").Want(0, "!\x1b")
		})
	}
}

func TestBadFlags(t *testing.T) {
	w := world(t)
	for flags, want := range map[string]string{
		"--max-loop 2": "unknown flag", "-json": "unknown shorthand flag", "--resume=x": "invalid argument", "--max-rounds 0": "at least 1",
		"--max-rounds x": "invalid argument", "--timeout 5": "90s", "--max-cost -1": "more than 0", "--reviewer nobody": "no such agent",
		"--reviewer codex": "not on PATH", "--resume": "keeps its task", "stray": "unexpected argument",
	} {
		task(w, "true", strings.Fields(flags)...).Want(2, want, "fix:")
	}
	w.Run("run_loop", "--task", "t").Want(2, "none of claude")
	w.With("CODEX_SANDBOX_NETWORK_DISABLED=1").Run("run_loop", "--verify", "none", "--task", "t", "--worker", "true", "--detach").Want(2, "sandbox", "outside")
	if w.Exists(".mam") {
		t.Error(".mam was left behind")
	}
}

func TestTheAdviceFitsTheFailure(t *testing.T) {
	w := world(t)
	task(w, "true", "--max-rounds", "2").Want(1, "two rounds in a row", `"...", then run_loop --resume`, "--max-rounds 4")
	task(w, "echo a >a", "--reviewer", "echo fine").Want(1, "have the reviewer end with", "!tell the worker")
}
