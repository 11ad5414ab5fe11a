package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/test/kit"
)

// failsWith ends as Claude Code was seen to after an error.
func failsWith(w *kit.World, name string) string {
	capture := w.Fixture("headless/claude/errors/" + name + ".json")
	return "{ cat " + w.Write("~/error", gjson.Get(capture, "stdout_tail").Str) + "; exit 1; }; "
}

// once runs script the first time only.
func once(script string) string { return "[ -e ~/once ] || { touch ~/once; " + script + "}; " }

const countsSteps = `echo $LOOPGUARD_ROLE >>~/steps; `

func wantSteps(w *kit.World, want string) {
	w.T.Helper()
	if got := strings.Join(strings.Fields(w.Read("~/steps")), " "); got != want {
		w.T.Errorf("the steps were %q, want %q", got, want)
	}
}

func TestWhatOnlyAPersonCanMendEndsTheRunAtOnce(t *testing.T) {
	t.Parallel()
	for capture, kind := range map[string]string{"401": "login", "billing": "account"} {
		t.Run(kind, func(t *testing.T) {
			w := world(t)
			standInAgent(w, "claude", countsSteps+once(failsWith(w, capture))+approves)
			got := resultOf(w, task(w, "claude", "--json", "--max-rounds", "1").Want(1))
			if got.Status != "failed" || got.Needs.Kind != kind || !strings.HasSuffix(got.Hint, "run_loop --resume "+got.ID) {
				t.Errorf("got %+v", got)
			}
			w.Run("run_loop", "list").Want(0, "needs you")
			w.Run("run_loop", "--resume").Want(0, "1 round", "!needs you")
			wantSteps(w, "worker worker reviewer")
		})
	}
}

func TestAReviewersTroubleNeverRepeatsTheWork(t *testing.T) {
	t.Parallel()
	const ifReviewer = countsSteps + "[ $LOOPGUARD_ROLE = worker ] || "
	t.Run("a server error", func(t *testing.T) {
		w := world(t)
		standInAgent(w, "claude", ifReviewer+once(failsWith(w, "500"))+approves)
		task(w, "claude").Want(0, "server error; trying again", "1 round")
		wantSteps(w, "worker reviewer reviewer")
	})
	t.Run("a login", func(t *testing.T) {
		w := world(t)
		standInAgent(w, "claude", ifReviewer+once(failsWith(w, "401"))+approves)
		task(w, "claude").Want(1, "needs you", "the reviewer, claude, cannot work")
		w.Run("run_loop", "--resume").Want(0, "1 round")
		wantSteps(w, "worker reviewer reviewer")
	})
}

func TestASilentAgentIsEnded(t *testing.T) {
	t.Parallel()
	t.Run("built in, and tried again", func(t *testing.T) {
		w := world(t)
		w.Program("claude", once("sleep 600; ")+changes+"; "+approves)
		task(w, "claude", "--idle-timeout", "2s", "--max-rounds", "1", "--reviewer", "none").Want(0, "stall; trying again")
	})
	t.Run("not while a call is open", func(t *testing.T) {
		w := world(t)
		standInAgent(w, "claude", calls("1", "make")+"sleep 3; "+returns("1", true, "no")+approves)
		task(w, "claude", "--idle-timeout", "2s", "--reviewer", "none").Want(0, "!silence", "!trying again")
	})
	t.Run("a command, whose work is still verified", func(t *testing.T) {
		w := world(t)
		task(w, changes+"; sleep 600", "--idle-timeout", "1s", "--verify", "test -e work").Want(0, "after a long silence")
	})
}

func TestAQuestionIsAnsweredNextMorning(t *testing.T) {
	w := world(t)
	const worker = `cat >~/prompt; grep -q 'use port 80' ~/prompt && ` + changes + ` || printf 'I looked.\n\nBLOCKED: which port?\n'`
	got := resultOf(w, task(w, worker, "--json", "--max-rounds", "1").Want(1))
	if got.Needs.Kind != "question" || got.Needs.Text != "which port?" {
		t.Fatalf("got %+v", got)
	}
	task(w, "echo other >other").Want(0) // the hint must still mean its own run
	w.Run("run_loop", "status", got.ID).Want(0, "needs you", "the worker asks: which port?")
	w.Run("sh", "-c", strings.Replace(got.Hint, "YOUR ANSWER", "use port 80", 1)).Want(0, "done: run "+got.ID+", 1 round")
	kit.Contains(t, w.Read("~/prompt"), "which port?")
}

func TestAnApprovalIsGivenNextMorning(t *testing.T) {
	w := world(t)
	w.Write("~/call", w.Fill(kit.Bash(forcePush)))
	got := resultOf(w, task(w, "loopguard hook <~/call | grep -q deny || "+changes, "--json").Want(1))
	if got.Needs.Kind != "approval" || got.Refused != 1 || !strings.Contains(got.Hint, got.Needs.Request) {
		t.Fatalf("got %+v", got)
	}
	expires := gjson.Get(w.Read(stateDir+"/approvals.json"), "requests.0.expires").Time()
	if left := time.Until(expires); left < 6*24*time.Hour || left > 7*24*time.Hour {
		t.Errorf("it is open for %s", left)
	}
	w.Run("run_loop", "status").Want(0, "waiting   "+forcePush)
	w.Run("loopguard", "approve", got.Needs.Request).Want(0)
	w.Run("run_loop", "status").Want(0, "!waiting", "!loopguard approve", "no longer open")
	w.Run("run_loop", "--resume").Want(0, "1 round")
}

func TestAWorkerThatGoesOnWithoutAnApprovalIsDone(t *testing.T) {
	w := world(t)
	for i := range 7 {
		w.Write(fmt.Sprint("~/call", i), w.Fill(kit.Bash(forcePush)))
	}
	task(w, "for call in ~/call?; do loopguard hook <$call >/dev/null; done; "+changes).
		Want(0, "refused   7 calls", "waiting   "+forcePush)
}

func TestAPersonsStopIsNoCrash(t *testing.T) {
	w := world(t)
	detached(w)
	for range 4 {
		w.Run("run_loop", "stop").Want(0, "interrupted")
		w.Run("run_loop", "--resume", "--detach").Want(0)
	}
}
