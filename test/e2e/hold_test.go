package e2e

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/workspace/marker"
	"loopguard/test/kit"
)

// busy is a step that starts a grandchild, tells both pids and waits.
const busy = `sleep 600 & echo $! >~/grandchild; echo $$ >~/child; wait`

func wantReleased(w *kit.World) {
	w.T.Helper()
	if w.Exists(markerFile) {
		w.T.Error("the marker is still there")
	}
	wantEdits(w, false)
}

func TestA7MarkerAgreesWithPs(t *testing.T) {
	w := world(t).With("TZ=Asia/Kolkata")
	loop := w.StartLoop()
	m := marker.Parse([]byte(w.Read(markerFile)))
	ours, err := time.Parse(time.ANSIC, m.Lstart)
	kit.Check(t, err)
	theirs, err := time.Parse(time.ANSIC, lstart(w, loop.PID))
	kit.Check(t, err)
	if m.PID != loop.PID || m.Run != loop.Run || m.Started.IsZero() || ours.Sub(theirs).Abs() > 2*time.Second {
		t.Errorf("marker %+v; ps says %s", m, theirs)
	}
	if status := w.Git("status", "--porcelain"); status != "" {
		t.Errorf("git sees %s", status)
	}
}

func TestA8ExitReleases(t *testing.T) {
	w := world(t)
	w.Run("run_loop", "--task", "t", "--worker", "echo x >new", "--verify", "test -e "+markerFile).Want(0)
	wantReleased(w)
	w.Run("run_loop", "--task", "t", "--worker", "exit 9", "--verify", "false", "--max-rounds", "1").Want(1)
	wantReleased(w)
	w.Feed("in").Run("run_loop", "--", "sh", "-c", `cat; echo " $LOOPGUARD_ROLE"; exit 7`).Want(7, "in worker")
	wantReleased(w)
}

func TestA8SignalsEndChildrenThenRelease(t *testing.T) {
	t.Parallel()
	for step, args := range map[string][]string{
		"work":    {"--verify", "none", "--task", "t", "--worker", busy},
		"verify":  {"--task", "t", "--worker", "echo x >new", "--verify", "test ! -e new || { " + busy + "; }"},
		"wrapped": {"--", "sh", "-c", busy},
	} {
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			t.Run(step+" "+sig.String(), func(t *testing.T) {
				w := world(t)
				p := w.Start("run_loop", args...)
				child, grandchild := w.PID("~/child"), w.PID("~/grandchild")
				p.Signal(sig)
				p.Wait().Want(128 + int(sig))
				if kit.Alive(child) || kit.Alive(grandchild) {
					t.Error("a child outlived the loop")
				}
				wantReleased(w)
			})
		}
	}
}

func TestA8SignalWhileStarting(t *testing.T) {
	w := world(t)
	for wait := range 30 {
		p := w.Start("run_loop", "--verify", "none", "--task", "t", "--worker", "sleep 600")
		time.Sleep(time.Duration(wait) * 400 * time.Microsecond)
		p.Signal(syscall.SIGTERM)
		p.Wait()
		wantReleased(w)
	}
}

func TestMarkerOutlastsAChildThatIgnoresTerm(t *testing.T) {
	w := world(t)
	p := w.Start("run_loop", "--", "sh", "-c", `trap 'touch ~/termed' TERM; echo $$ >~/child; while :; do sleep 0.05; done`)
	child := w.PID("~/child")
	p.Signal(syscall.SIGTERM)
	w.Await("~/termed")
	kit.Eventually(t, "the marker is gone", func() bool { return !w.Exists(markerFile) })
	if kit.Alive(child) {
		t.Error("the marker was released while the child lived")
	}
	p.Wait().Want(143)
}

func TestSIGKILLLeavesAStaleMarkerAndNoWorker(t *testing.T) {
	w := world(t)
	kit.Need(t, "setsid")
	p := w.Start("run_loop", "--verify", "none", "--task", "t", "--worker", `trap '' TERM; (setsid sleep 600 & echo $! >~/escaped); `+busy)
	pids := []int{w.PID("~/child"), w.PID("~/grandchild"), w.PID("~/escaped")}
	p.Signal(syscall.SIGKILL)
	p.Wait()
	wantEdits(w, false)
	w.Run("loopguard", "status").Want(0, "stale")
	w.Run("run_loop", "--", "true").Want(0) // which waits for the keeper
	for _, pid := range pids {
		if kit.Alive(pid) {
			t.Errorf("process %d outlived the loop", pid)
		}
	}
}

func TestOneOfTwentyLoopsRuns(t *testing.T) {
	w := world(t)
	exits := make(chan int)
	for range 20 {
		p := w.Start("run_loop", "--", "sh", "-c", "echo ran >>~/ran; until [ -e ~/go ]; do sleep 0.05; done")
		go func() { exits <- p.Wait().Exit }()
	}
	for range 19 {
		if exit := <-exits; exit != 3 {
			t.Errorf("a second loop exited %d", exit)
		}
	}
	wantEdits(w, true)
	w.Write("~/go", "")
	if exit := <-exits; exit != 0 || w.Read("~/ran") != "ran\n" {
		t.Errorf("exit %d, ran %q", exit, w.Read("~/ran"))
	}
}

func TestALoopRunnerWithoutTheLockCountsAsLive(t *testing.T) {
	w := world(t)
	text := markerOf(w, os.Getpid())
	w.Write(markerFile, text)
	w.Run("run_loop", "--", "true").Want(3, "another loop is live")
	kit.Contains(t, w.Read(markerFile), text)
}

func TestDeletedMarkerAndLockComeBack(t *testing.T) {
	w := world(t)
	loop := w.StartLoop()
	kit.Check(t, os.Rename(w.Path(".mam"), w.Path("~/gone")))
	kit.Eventually(t, "the marker is back", func() bool { return strings.Contains(w.Read(markerFile), strconv.Itoa(loop.PID)) })
	wantEdits(w.With("TZ=Pacific/Chatham"), true) // where only the lock shows that it is live
	loop.Finish()
	wantReleased(w)
}
