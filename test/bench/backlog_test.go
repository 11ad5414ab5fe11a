//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/test/kit"
)

// runBacklog returns its time in seconds, and its peak memory in MB as its last task sees it.
func runBacklog(w *kit.World, tasks, parallel int, work string) (seconds, peak float64) {
	list := w.Write("~/todo.md", strings.Repeat("- [ ] a task\n", tasks))
	worker := work + "; date +%N >f$LOOPGUARD_ITEM; " + highWater + " >~/peak$LOOPGUARD_ITEM"
	took := timed(func() {
		w.Run("run_loop", "--tasks", list, "--parallel", strconv.Itoa(parallel),
			"--worker", worker, "--verify", "true").Want(0)
	})
	kB, err := strconv.ParseFloat(strings.TrimSpace(w.Read(fmt.Sprint("~/peak", tasks))), 64)
	kit.Check(w.T, err)
	return took.Seconds(), kB / 1000
}

func TestBacklog(t *testing.T) {
	const ideal = 10
	row := func(name string, w *kit.World) {
		seconds, _ := runBacklog(w, 40, 8, "sleep 2")
		fmt.Printf("%-52s %8.2f s  %6.2fx%s\n", name, seconds, seconds/ideal, against(seconds/ideal, 1.2))
	}
	row("40 tasks of 2 s, 8 at a time, in 2 files", kit.New(t))
	row("  in 3000 files and 80 MB", largeTree(t))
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

// largeTree is a world whose repository has 3,000 files and 80 MB of text, which compresses about as code does.
func largeTree(t *testing.T) *kit.World {
	const files, size = 3000, 80_000_000
	w := kit.New(t)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range files {
		var text strings.Builder
		for text.Len() < size/files {
			name, item, number := random.IntN(4096), random.IntN(100), random.IntN(1e5)
			fmt.Fprintf(&text, "\tvalue%x := compute(item%d, %d)\n", name, item, number)
		}
		w.Write(fmt.Sprintf("src/d%d/e%d/f%d.txt", i%15, i%150, i), text.String())
	}
	w.Git("add", ".")
	w.Git("-c", "gc.auto=0", "commit", "-qm", "many")
	w.Git("repack", "-adq", "--window=0") // as in a clone
	time.Sleep(time.Second)               // git rereads files that are as new as its index
	w.Git("status", "--porcelain")
	return w
}

// cpuOf returns the processor time of all that run starts and waits for.
func cpuOf(t *testing.T, run func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		kit.Check(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	run()
	return used() - before
}

// instantTasks runs a backlog whose tasks each add a file, and then run the script more. Nothing is stored beforehand,
// so the run pays for the first checkpoint of the user's tree.
func instantTasks(w *kit.World, tasks, parallel int, more string) {
	list := w.Write("~/todo.md", strings.Repeat("- [ ] a task\n", tasks))
	w.Run("run_loop", "--tasks", list, "--parallel", strconv.Itoa(parallel), "--verify", "true",
		"--worker", "echo $LOOPGUARD_RUN >f$LOOPGUARD_ITEM; "+more).Want(0)
}

// withNewState returns the world with empty folders for loopguard's state and checkouts, under ~/state.
func withNewState(w *kit.World) *kit.World {
	w.Under().Run("rm", "-rf", ".mam").Want(0)
	w.Under().In("~/").Run("rm", "-rf", "state").Want(0)
	return w.With("XDG_STATE_HOME="+w.Path("~/state/records"), "XDG_DATA_HOME="+w.Path("~/state/data"))
}

// tenCommits is the least that ten tasks could cost.
const tenCommits = `git worktree add -q --detach ../plain; cd ../plain
	for i in 1 2 3 4 5 6 7 8 9 10; do echo $i >f$i; git add -A; git -c gc.auto=0 commit -qm "task $i"; done
	cd "$OLDPWD"; git worktree remove ../plain`

func TestWhatATaskCosts(t *testing.T) {
	const few, many = 10, 50
	w := largeTree(t)
	backlog := func(tasks int) time.Duration {
		fresh := withNewState(w)
		return cpuOf(t, func() { instantTasks(fresh, tasks, 1, "") })
	}
	var status, script, ten, further []time.Duration
	for round := range 3 {
		for range 9 {
			status = append(status, cpuOf(t, func() { w.Git("status", "--porcelain") }))
		}
		script = append(script, cpuOf(t, func() { w.Run("sh", "-ec", tenCommits).Want(0) }))
		ten = append(ten, backlog(few))
		further = append(further, (backlog(many)-ten[round])/(many-few))
	}
	row := func(name string, times, base []time.Duration, target float64) {
		ratio := float64(median(times)) / float64(median(base))
		fmt.Printf("%-52s %8.2f ms %6.2fx%s\n", name, median(times).Seconds()*1000, ratio, against(ratio, target))
	}
	row("CPU of git status in 3000 files and 80 MB", status, status, 0)
	row("  of each further task", further, status, 20)
	row("CPU of one worktree and ten commits", script, script, 0)
	row("  of ten tasks", ten, script, 4)
}

func TestBacklogOnDisk(t *testing.T) {
	w := largeTree(t)
	// The last task measures, when every checkout is there and has been used.
	megabytes := func(tasks, parallel int) float64 {
		measure := fmt.Sprintf("[ $LOOPGUARD_ITEM != %d ] || du -sk ~/state >~/size 2>/dev/null || true", tasks)
		instantTasks(withNewState(w), tasks, parallel, measure)
		kB, err := strconv.ParseFloat(strings.Fields(w.Read("~/size"))[0], 64)
		kit.Check(t, err)
		return kB / 1000
	}
	short := megabytes(10, 1)
	row := func(name string, size, target float64) {
		fmt.Printf("%-52s %8.1f MB %6.2fx%s\n", name, size, size/short, against(size/short, target))
	}
	row("on disk for 10 tasks in 80 MB, 1 at a time", short, 0)
	row("  for 40 tasks, 1 at a time", megabytes(40, 1), 1.1)
	row("  for 10 tasks, 4 at a time", megabytes(10, 4), 0)
}

func TestProcessesOfATask(t *testing.T) {
	const few, many = 3, 8
	kit.Need(t, "strace")
	strace, _ := exec.LookPath("strace")
	w := kit.New(t)
	started := func(tasks int) map[string]int {
		traced := withNewState(w).Under(strace, "-fqqz", "-s", "200", "-e", "trace=execve", "-o", w.Path("~/trace"))
		instantTasks(traced, tasks, 1, "")
		return countCommands(w.Read("~/trace"))
	}
	before, after := started(few), started(many)
	total, each := 0.0, map[string]float64{}
	for command, count := range after {
		if count != before[command] {
			each[command] = float64(count-before[command]) / (many - few)
			total += each[command]
		}
	}
	fmt.Printf("%-52s %8.1f\n", "programs that each further task starts", total)
	mostFirst := func(a, b string) int { return cmp.Or(cmp.Compare(each[b], each[a]), cmp.Compare(a, b)) }
	for _, command := range slices.SortedFunc(maps.Keys(each), mostFirst) {
		fmt.Printf("%-52s %8.1f\n", "  "+command, each[command])
	}
}

// countCommands counts the programs in the output of strace. Git is counted by subcommand.
func countCommands(trace string) map[string]int {
	call := regexp.MustCompile(`execve\("[^"]*", \["([^"]*)"(?:, "-c", "[^"]*"|, "-[^"]*")*(?:, "([^"]*)")?`)
	counts := map[string]int{}
	for _, match := range call.FindAllStringSubmatch(trace, -1) {
		command := filepath.Base(match[1])
		if command == "git" {
			command += " " + match[2]
		}
		counts[command]++
	}
	return counts
}
