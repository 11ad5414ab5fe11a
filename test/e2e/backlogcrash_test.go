package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/test/kit"
)

var backlogs = flag.Int("backlogs", 2, "how many backlogs TestKilledBacklogsResume kills")

// The second and third conflict, whichever comes first; the fourth waits for the first.
var crashList = []string{
	"A | do: echo a >a",
	"B | do: { grep -v '^[<=>b]' README.md; echo b; } >t; mv t README.md",
	"C | do: { grep -v '^[<=>c]' README.md; echo c; } >t; mv t README.md",
	"D (after 1) | do: cp a d",
}

const noMarkers = "! grep -q '^[<=>]' README.md"

func crashArgs(w *kit.World) []string {
	const traced = "sleep 600 & echo $! >>~/pids; "
	return listArgs(w, crashList, "--parallel", "3", "--setup", "true", "--verify", traced+noMarkers)
}

func TestKilledBacklogsResume(t *testing.T) {
	t.Parallel()
	w, start := kit.New(t), time.Now()
	w.Run("run_loop", crashArgs(w)...).Want(0)
	whole := time.Since(start)
	random := rand.New(rand.NewPCG(14, 14))
	landedAt := map[int]int{}
	for n := range *backlogs {
		moments := []time.Duration{time.Duration(random.Float64() * float64(whole)), time.Duration(random.Float64() * float64(whole/2))}
		t.Run(fmt.Sprint(n), func(t *testing.T) { landedAt[killBacklog(kit.New(t), moments)]++ })
	}
	t.Logf("backlogs by the number of tasks that had landed at the first kill: %v", landedAt)
}

// killBacklog kills a backlog at the first moment, and its resume at the second.
func killBacklog(w *kit.World, moments []time.Duration) (landed int) {
	w.Write("README.md", "the user's own\n")
	args := crashArgs(w)
	var before string
	for i, moment := range moments {
		// The user goes on working, and has git throw away all that no ref names, at once.
		w.Write("users-own", fmt.Sprint(i))
		w.Git("add", "users-own")
		w.Git("commit", "-qm", "The user's own")
		before = usersGit(w)
		p := w.Start("run_loop", args...)
		time.Sleep(moment / 2)
		gc := w.Start("git", "gc", "--quiet", "--prune=now")
		time.Sleep(moment / 2)
		p.Signal(syscall.SIGKILL)
		p.Wait()
		gc.Wait()
		kit.Eventually(w.T, "it is seen to be gone", func() bool { return !strings.HasPrefix(w.Run("run_loop", "status").Stdout, "running") })
		w.Run("git", "gc", "--quiet", "--prune=now") // It may meet a git that has outlived the kill.
		if w.Run("run_loop", "status").Exit == 0 {   // else it was killed before anything began
			args = []string{"--resume"}
		}
		if i == 0 {
			landed = strings.Count(w.Git("log", "--exclude=loop/*-?", "--branches", "--format=%b"), "Loop-Task:")
		}
	}
	w.Run("run_loop", args...).Want(0, "4 of 4")
	b := backlogOf(w, "done done done done")
	subjects := strings.Fields(wantEveryCommitPasses(w, b.Branch, noMarkers))
	lines := strings.Fields(w.Git("show", b.Branch+":README.md", b.Branch+":d"))
	if slices.Sort(subjects); fmt.Sprint(subjects, slices.Sorted(slices.Values(lines))) != "[A B C D] [# Shop a b c]" {
		w.T.Errorf("landed: %s, with %q", subjects, lines)
	}
	wantNoLeftovers(w)
	w.Git("fsck", "--no-dangling")
	if usersGit(w) != before || strings.Count(w.Git("branch"), "loop/") != 1 {
		w.T.Errorf("the user's side was touched: %s", w.Git("branch"))
	}
	for text := range strings.FieldsSeq(w.Read("~/pids")) {
		if pid, _ := strconv.Atoi(text); kit.Alive(pid) {
			w.T.Errorf("process %d survives", pid)
		}
	}
	return landed
}
