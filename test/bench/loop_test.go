//go:build bench

package bench

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

// highWater is a shell command that prints the peak memory, in kB, of the run_loop that it runs under.
const highWater = `awk '/VmHWM/ {print $2}' /proc/$(sed -n s/^pid=//p .mam/loop-guard-active)/status`

func TestMemoryUnderAFlood(t *testing.T) {
	w := kit.New(t)
	w.Program("claude", `wc -c >>~/prompts; yes '{"type":"noise","text":"a line of it"}' | head -c 500000000
		head -c 500000000 /dev/zero; seq 200000 >>work`)
	w.Run("run_loop", "--task", "t", "--worker", "claude", "--max-rounds", "2",
		"--verify", "yes failure | head -c 100000000; "+highWater+" >~/peak; [ $LOOPGUARD_ROUND = 2 ]",
		"--reviewer", "wc -c >>~/prompts; yes | head -c 1000000000; echo VERDICT: APPROVE; "+
			highWater+" >~/peak").Want(0)
	kB, err := strconv.ParseFloat(strings.TrimSpace(w.Read("~/peak")), 64)
	kit.Check(t, err)
	fmt.Printf("%-52s %8.1f MB%s\n", "run_loop's peak while each agent prints 1 GB", kB/1000, against(kB/1000, 50))
	fmt.Printf("%-52s %v bytes\n", "its prompts (worker, worker, reviewer)", strings.Fields(w.Read("~/prompts")))
}

func timed(run func()) time.Duration {
	start := time.Now()
	run()
	return time.Since(start)
}

// A round's overhead is what one more round adds to a run whose agents take no time.
func TestRoundOverhead(t *testing.T) {
	const extraRounds = 8
	for _, files := range []int{5000, 50000} {
		w := committed(t, files)
		rounds := func(n int) func() {
			return func() {
				w.Run("run_loop", "--task", "t", "--worker", "echo x >>README.md", "--verify", "false",
					"--max-rounds", strconv.Itoa(n)).Want(1)
			}
		}
		first := timed(rounds(1))
		var status, round []time.Duration
		for range 7 {
			w.Git("status", "--porcelain")
			status = append(status, timed(func() { w.Git("status", "--porcelain") }))
			round = append(round, (timed(rounds(1+extraRounds))-timed(rounds(1)))/extraRounds)
		}
		ratio, target := float64(median(round))/float64(median(status)), 0.0
		if files == 50000 {
			target = 3
		}
		name := fmt.Sprintf("a round in %d files, over git status", files)
		fmt.Printf("%-52s %8.2f ms %6.2fx%s\n", name, median(round).Seconds()*1000, ratio, against(ratio, target))
		fmt.Printf("%-52s %8.2f ms\n", "  the first run there", first.Seconds()*1000)
	}
}
