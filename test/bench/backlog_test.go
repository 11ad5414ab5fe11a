//go:build bench

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// runBacklog returns its time in seconds, and its peak memory in MB as its last task sees it.
func runBacklog(w *kit.World, tasks, parallel int, work string) (seconds, peak float64) {
	list := w.Write("~/todo.md", strings.Repeat("- [ ] a task\n", tasks))
	worker := work + "; date +%N >f$LOOPGUARD_ITEM; " + highWater + " >~/peak$LOOPGUARD_ITEM"
	took := timed(func() {
		w.Run("run_loop", "--tasks", list, "--parallel", strconv.Itoa(parallel), "--worker", worker, "--verify", "true").Want(0)
	})
	kB, err := strconv.ParseFloat(strings.TrimSpace(w.Read(fmt.Sprint("~/peak", tasks))), 64)
	kit.Check(w.T, err)
	return took.Seconds(), kB / 1000
}

func TestBacklog(t *testing.T) {
	const ideal = 10
	seconds, _ := runBacklog(kit.New(t), 40, 8, "sleep 2")
	fmt.Printf("%-52s %8.2f s  %6.2fx%s\n", "40 tasks of 2 s, 8 at a time", seconds, seconds/ideal, against(seconds/ideal, 1.25))
	for _, shape := range [][2]int{{20, 2}, {100, 2}, {32, 32}} {
		_, peak := runBacklog(kit.New(t), shape[0], shape[1], "true")
		fmt.Printf("%-52s %8.1f MB\n", fmt.Sprintf("peak memory for %d tasks, %d at a time", shape[0], shape[1]), peak)
	}
}

func TestOneWorktree(t *testing.T) {
	w := committed(t, 50000)
	seconds, _ := runBacklog(w, 1, 1, "du -skc . \"$(cat .mam/home)\" | tail -1 >~/size")
	checkout := timed(func() {
		w.Git("worktree", "add", "-q", "--detach", "../plain")
		w.Git("worktree", "remove", "../plain")
	})
	kB, err := strconv.ParseFloat(strings.Fields(w.Read("~/size"))[0], 64)
	kit.Check(t, err)
	const name = "one task in 50000 files, over git worktree add and remove"
	fmt.Printf("%-52s %8.2f s  %6.2fx, %.0f MB on disk\n", name, seconds, seconds/checkout.Seconds(), kB/1000)
}
