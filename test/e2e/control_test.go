package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

// waits is a worker that goes on once the test lets it.
const waits = `cat >~/prompt; echo $$ >~/worker-pid; until [ -e ~/go ]; do sleep 0.02; done; ` + changes

// detached starts a run in the background, and returns its id once the worker is running.
func detached(w *kit.World, flags ...string) string {
	w.T.Cleanup(func() { w.Run("run_loop", "stop") })
	id := resultOf(w, task(w, waits, append(flags, "--detach", "--json")...).Want(0)).ID
	wantEdits(w, true)
	w.PID("~/worker-pid")
	return id
}

func TestDetachWaitAndSay(t *testing.T) {
	w := world(t)
	w.Run("run_loop", "status").Want(2, "none has been started")
	id := detached(w, "--reviewer", "cat >~/review; echo VERDICT: APPROVE")
	task(w, "true", "--detach").Want(3, id)
	w.Run("run_loop", "--resume").Want(3)
	w.Run("run_loop", "undo").Want(3)
	w.In("src").Run("run_loop", "status").Want(0, "running", "round 1/5, work")
	w.Run("run_loop", "wait", id, "--timeout", "50ms", "--json").Want(124, `"status":"running"`)
	w.Run("run_loop", "say", "-", "use tabs").Want(0)
	w.Write("~/go", "")
	w.Run("run_loop", "wait").Want(0, "done", "1 round")
	wantReleased(w)
	kit.Contains(t, w.Read("~/review"), "- use tabs")
	w.Run("run_loop", "--resume").Want(0, "done")
	w.Run("run_loop", "status", "../"+id).Want(2, "no such run", "run_loop list")
}

func TestANoteThatNoAgentSawGetsARound(t *testing.T) {
	w := world(t)
	detached(w)
	w.Run("run_loop", "say", "use tabs").Want(0)
	w.Write("~/go", "")
	w.Run("run_loop", "wait").Want(0, "2 rounds")
	kit.Contains(t, w.Read("~/prompt"), "use tabs")
}

func TestB9Stop(t *testing.T) {
	w := world(t)
	id := detached(w)
	w.With("LOOPGUARD_RUN="+id, "LOOPGUARD_ROLE=worker").Run("run_loop", "stop").Want(1, "Blocked")
	wantEdits(w, true)
	w.Run("run_loop", "stop").Want(0, "interrupted", "--resume")
	wantReleased(w)
	if kit.Alive(w.PID("~/worker-pid")) {
		t.Error("the worker lives")
	}
	w.Run("run_loop", "say", "on resume").Want(0)
	w.Write("~/go", "")
	w.Run("run_loop", "--resume", id).Want(0, "1 round")
	kit.Contains(t, w.Read("~/prompt"), "on resume")
}

func TestStopSignalsNoStranger(t *testing.T) {
	w := world(t)
	inside := unshared(w, "--pid", "--fork", "--mount-proc")
	detached(w)
	inside.Run("run_loop", "stop").Want(0, "interrupted") // by a request, since the pid means nothing there

	stranger := w.Start("sleep", "600")
	w.Write(markerFile, strings.Replace(markerOf(w, stranger.PID), "lstart=", "lstart=x", 1))
	w.Run("run_loop", "stop").Want(0)
	if !kit.Alive(stranger.PID) {
		t.Error("a stranger was signalled")
	}
}

func TestAFailedRunGoesOnWithNewLimits(t *testing.T) {
	w := world(t)
	task(w, changes, "--verify", "grep -q 3 work", "--max-rounds", "2").Want(1)
	w.Run("run_loop", "--resume").Want(1, "its 2 rounds")
	w.Run("run_loop", "--resume", "--max-rounds", "4").Want(0, "3 rounds")
}

func TestDamagedJournal(t *testing.T) {
	w := world(t)
	id := resultOf(w, task(w, changes, "--json").Want(0)).ID
	file := runsHome(w) + "/runs/" + id + "/run.json"
	later := strings.Replace(w.Read(file), `"v":1`, `"v":9`, 1)
	for text, cause := range map[string]string{w.Read(file)[:80]: "is damaged", "{}": "is damaged", later: "older than it"} {
		w.Write(file, text)
		w.Run("run_loop", "--resume").Want(2, cause, "fix:")
		w.Run("run_loop", "list").Want(0, cause)
	}
	task(w, changes).Want(0)
}

func TestDiffAndUndo(t *testing.T) {
	t.Parallel()
	for name, makeWorld := range map[string]func(testing.TB) *kit.World{"git": kit.New, "no git": kit.NewBare} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := makeWorld(t)
			w.Write("README.md", "uncommitted\n")
			w.Write("gone", "x\n")
			index := w.Read(".git/index")
			task(w, `echo round$LOOPGUARD_ROUND | tee -a README.md >new$LOOPGUARD_ROUND; rm -f gone`, "--verify", "test -e new2").Want(0)
			w.Run("run_loop", "diff").Want(0, "+round1\n+round2", "gone", "!+uncommitted")
			w.Run("run_loop", "diff", "--round", "2").Want(0, "new2", "!new1")
			w.Run("run_loop", "undo", "--round", "3").Want(2, "no round 3")
			w.Run("run_loop", "undo", "--round", "1").Want(1, "README.md", "nothing was undone")

			w.Write("new2", "a later edit")
			w.Run("run_loop", "undo").Want(1, "new2")
			kit.Contains(t, w.Read("README.md"), "round2")
			w.Write("new2", "round2\n")
			w.Write("mine", "kept")
			w.Run("run_loop", "undo", "--round", "2").Want(0, "removed new2")
			w.In("sub").Run("run_loop", "undo").Want(0, "restored gone")
			if w.Read("README.md")+w.Read("gone")+w.Read("mine") != "uncommitted\nx\nkept" || w.Exists("new1") || w.Read(".git/index") != index {
				t.Errorf("after undo: %q", w.Files("."))
			}
		})
	}
}

func TestC1ToC5RestartBreaker(t *testing.T) {
	w := world(t)
	restarts := func(args string) kit.Result {
		return w.Run("loopguard", append([]string{"restarts"}, strings.Fields(args)...)...)
	}
	for range 5 {
		restarts("status").Want(0, "0 recent boots")
		restarts("record --name slow --window 1ns").Want(0)
		restarts("record --name off --max 0").Want(0)
	}
	restarts("record").Want(0, "closed")
	restarts("record").Want(0, "closed")
	restarts("record").Want(4, "open", "restarts clear")
	restarts("status --json").Want(4, `"open":true`)
	restarts("clear").Want(0)
	restarts("record").Want(0, "1 recent boot")
	restarts("reset").Want(2, "record, status or clear")
}

func TestC6OnlyTheResumeIsRefused(t *testing.T) {
	w := world(t)
	w.Config("[restarts]\nwindow = '1ns'") // so it is the lack of progress that opens it
	killed := func(args ...string) {
		kit.Check(t, os.RemoveAll(w.Path("~/worker-pid")))
		p := w.Start("run_loop", args...)
		w.PID("~/worker-pid")
		p.Signal(syscall.SIGKILL)
		p.Wait()
	}
	killed("--verify", "none", "--task", "t", "--worker", waits)
	id := resultOf(w, w.Run("run_loop", "status", "--json").Want(0, `"interrupted"`)).ID
	killed("--resume")
	killed("--resume")
	w.Write("~/go", "")
	w.Run("run_loop", "--resume").Want(4, "restarts clear --name "+id)
	task(w, changes).Want(0)
	w.Run("run_loop", "--resume", id, "--json").Want(4, `"status":"interrupted"`)
	w.Run("loopguard", "restarts", "clear", "--name", id).Want(0)
	w.Run("run_loop", "--resume", id).Want(0)
}

func TestEditsAfterAKillAreNotTheWorkers(t *testing.T) {
	t.Parallel()
	for _, resumes := range []bool{false, true} {
		w := kit.New(t)
		p := w.Start("run_loop", "--verify", "none", "--task", "t", "--worker", "touch by-worker; "+waits)
		worker := w.PID("~/worker-pid")
		p.Signal(syscall.SIGKILL)
		kit.Eventually(t, "the step has ended", func() bool { return !kit.Alive(worker) && !store.Held(runsHome(w)+"/steps.lock") })
		time.Sleep(20 * time.Millisecond) // file times are coarse
		w.Write("mine", "x")
		w.Write("README.md", "mine")
		if resumes {
			w.Run("run_loop", "--resume", "--worker", "true").Want(0, "1 file", "by-worker")
		}
		w.Run("run_loop", "undo").Want(0, "removed by-worker")
		if got := w.Read("mine") + w.Read("README.md"); got != "xmine" {
			t.Errorf("undo left %q", got)
		}
	}
}

func TestWhatWasUndoneIsNoEvidence(t *testing.T) {
	w := world(t)
	task(w, changes, "--verify", "false", "--max-rounds", "1").Want(1)
	w.Run("run_loop", "undo").Want(0)
	w.Run("run_loop", "status").Want(0, "undone")
	w.Run("run_loop", "--resume", "--max-rounds", "2", "--verify", "true", "--worker", "true").Want(1)
}

func TestAChangeToGitignoreChangesNoOtherFile(t *testing.T) {
	w := world(t)
	w.Write(".gitignore", ".env\n")
	w.Write(".env", "SECRET\n")
	w.Write("notes", "x\n")
	task(w, "echo notes >.gitignore", "--reviewer", "cat >~/review; echo VERDICT: APPROVE").Want(0, "1 file")
	kit.Contains(t, w.Read("~/review"), "+notes", "!SECRET", "!deleted")
}
