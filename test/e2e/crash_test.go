package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

var crashes = flag.Int("crashes", 3, "how many runs TestKilledRunsResume kills")

// traced notes each step that starts, and the pid of a grandchild that would outlive it.
const traced = `sleep 600 & echo $! >>~/pids; echo "$LOOPGUARD_ROLE $LOOPGUARD_ROUND" >>~/steps; sleep 0.02; `

var (
	crashFlags = []string{
		"--task", "t", "--planner", traced + "echo plan", "--worker", traced + "set -f; $CLEAN; echo $LOOPGUARD_ROUND >work$LOOPGUARD_ROUND",
		"--verify", traced + "test -e work2", "--reviewer", traced + "test -e work3 && echo VERDICT: APPROVE",
	}
	allSteps = []string{"verify 0", "planner 0", "worker 1", "verify 1", "worker 2", "verify 2", "reviewer 2", "worker 3", "verify 3", "reviewer 3"}
)

func TestKilledRunsResume(t *testing.T) {
	t.Parallel()
	start := time.Now()
	kit.New(t).Run("run_loop", crashFlags...).Want(0)
	whole := time.Since(start)
	random := rand.New(rand.NewPCG(5, 5))
	killedAt := map[int]int{}
	for n := range *crashes {
		moment := time.Duration(random.Float64() * float64(whole))
		t.Run(fmt.Sprint(n), func(t *testing.T) { killedAt[killAndResume(kit.New(t), moment, n%3 == 0)]++ })
	}
	t.Logf("runs by the number of steps that they had finished: %v", killedAt)
}

// killAndResume returns how many steps were finished at the kill.
func killAndResume(w *kit.World, moment time.Duration, isMessy bool) int {
	if isMessy {
		w = w.With("CLEAN=git clean -ffdxq -e work*")
	}
	p := w.Start("run_loop", crashFlags...)
	time.Sleep(moment)
	p.Signal(syscall.SIGKILL)
	p.Wait()
	// A child that was being started shares the lock until it has loaded its program.
	kit.Eventually(w.T, "the lock is free", func() bool { return !store.Held(w.Path(markerFile + ".lock")) })
	wantEdits(w, false)
	if isMessy { // so is the user
		kit.Eventually(w.T, "the step has ended", func() bool { return !store.Held(runsHome(w) + "/steps.lock") })
		w.Git("clean", "-ffdxq", "-e", "work*")
	}
	records, _ := filepath.Glob(runsHome(w) + "/runs/*/run.json")
	if len(records) == 0 { // it was killed before anything ran
		w.Run("run_loop", crashFlags...).Want(0)
		return 0
	}
	before := kit.Decode[journal.Run](w.T, w.Read(records[0]))
	finished := before.Progress()
	w.Run("run_loop", "--resume").Want(0, "3 rounds", "3 files")

	// Only the step that was running may have started twice.
	steps := strings.Split(strings.TrimSpace(w.Read("~/steps")), "\n")
	if len(steps) > len(allSteps) && finished < len(allSteps) {
		steps = slices.Delete(steps, finished, finished+1)
	}
	if !slices.Equal(steps, allSteps) {
		w.T.Errorf("killed after %d finished steps, it ran:\n%s", finished, w.Read("~/steps"))
	}
	for text := range strings.FieldsSeq(w.Read("~/pids")) {
		if pid, _ := strconv.Atoi(text); kit.Alive(pid) {
			w.T.Errorf("process %d survives", pid)
		}
	}
	w.Run("run_loop", "undo").Want(0, "work1", "work2", "work3")
	return finished
}
