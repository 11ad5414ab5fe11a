//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopguard/internal/history/turn"
	"loopguard/test/kit"
)

// cost is what a process and its children have used.
type cost struct {
	wall, cpu time.Duration
	peak      int64 // in kB
}

func costOf(t *testing.T, cmd *exec.Cmd) cost {
	wall := timed(func() { kit.Check(t, cmd.Run()) })
	state := cmd.ProcessState
	return cost{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss}
}

// worker is the hook's background worker, which handles all that waits for the workspace.
func worker(w *kit.World) *exec.Cmd {
	return w.Command("loopguard", "hook", "--take-checkpoints", w.Workspace)
}

// checkpoint queues a prompt, and measures the worker that takes its checkpoint.
func checkpoint(t *testing.T, w *kit.World) cost {
	t.Setenv("XDG_STATE_HOME", w.Path(treeState))
	hook, err := turn.NewHook("bench", "claude", []string{"true"})
	kit.Check(t, err)
	kit.Check(t, hook.Prompted(w.Workspace, "a prompt"))
	return costOf(t, worker(w))
}

// withIgnored commits that many files, and adds the ignore rules and the ignored file that most projects have.
func withIgnored(t *testing.T, files int) *kit.World {
	w := committed(t, files)
	w.Write(".gitignore", ".env\n*.log\n*.pyc\n/dist\nnode_modules/\n.idea/\n**/coverage\n")
	w.Write(".env", "KEY=1\n")
	return w
}

func TestCheckpoint(t *testing.T) {
	w := withIgnored(t, 50000)
	fmt.Printf("%-52s %8.0f ms\n", "the first checkpoint of 50000 files", checkpoint(t, w).wall.Seconds()*1000)
	var wall, cpu, gitWall, gitCPU []time.Duration
	for i := range 21 {
		w.Write("d7/e7/f7.txt", fmt.Sprint(i))
		ours, gits := checkpoint(t, w), costOf(t, w.Command("git", "status", "--porcelain"))
		wall, cpu = append(wall, ours.wall), append(cpu, ours.cpu)
		gitWall, gitCPU = append(gitWall, gits.wall), append(gitCPU, gits.cpu)
	}
	printRatio("a checkpoint after one edit, over git status", wall, gitWall, 1.5)
	printRatio("the same, in CPU time", cpu, gitCPU, 0)
	w.Play("a prompt", "echo edited >README.md")
	w.Run("loopguard", "rewind").Want(0, "README.md", "!Note")
	timePrompts(t, w)
}

func printRatio(name string, times, baseline []time.Duration, target float64) {
	ratio := float64(median(times)) / float64(median(baseline))
	fmt.Printf("%-52s %8.2f ms %6.2fx%s\n", name, median(times).Seconds()*1000, ratio, against(ratio, target))
}

// timePrompts lets each prompt's checkpoint end before the next run starts, as it does between a person's prompts.
func timePrompts(t *testing.T, large *kit.World) {
	hook := installed(t, filepath.Join(kit.Bin, "loopguard"))
	payload := func() string { return kit.Prompt("Make the cart's total include tax.") }
	prompt := func(name string, w *kit.World) *subject {
		start := hookOf(hook, w, payload, false)
		return &subject{name: name, target: 3, run: func(t *testing.T) time.Duration {
			start.once(t)
			kit.Check(t, worker(w).Run())
			return start.times[len(start.times)-1]
		}}
	}
	empty := &subject{name: "an empty static Go program", w: large, stdin: payload}
	empty.copies = installed(t, filepath.Join(kit.Bin, "empty"))
	compare(t, 60, []*subject{empty, prompt("a prompt, 2 files", kit.New(t)), prompt("a prompt, 50000 files", large)})
}

// The kernel's figure for a process's peak is at least that of its parent, so this overstates a small one.
func TestCheckpointMemory(t *testing.T) {
	w := withIgnored(t, 99_990)
	for _, name := range []string{"the first checkpoint", "a later checkpoint"} {
		w.Write("README.md", name)
		mB := float64(checkpoint(t, w).peak) / 1000
		fmt.Printf("%-52s %8.1f MB%s\n", name+" of 100000 files, at its peak", mB, against(mB, 100))
	}
}

func TestHistoryGrowth(t *testing.T) {
	w := withIgnored(t, 5000)
	size := func() (kB float64) {
		_, err := fmt.Sscan(w.Run("du", "-sk", w.Path(treeState)).Want(0).Stdout, &kB)
		kit.Check(t, err)
		return kB
	}
	w.Play("a prompt", "true")
	before := size()
	for i := range 100 {
		w.Play("a prompt", fmt.Sprintf("echo %d >>d7/e7/f7.txt", i))
	}
	if listed := strings.Count(w.Run("loopguard", "history", "--json", "-n", "200").Want(0).Stdout, `"turn"`); listed != 100 {
		t.Errorf("%d turns were recorded", listed)
	}
	mB := (size() - before) / 1000
	fmt.Printf("%-52s %8.1f MB%s\n", "100 turns of one small edit add", mB, against(mB, 5))
}
