//go:build wine

package windows

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"

	"loopguard/internal/sys/proc"
	"loopguard/test/kit"
)

func TestAWholeRunWithQuotesInItsCommands(t *testing.T) {
	s := newShop(t, `C:\Work\My Shop`)
	s.run("run_loop", "--verify", "none", "--task", "Add a file.", "--reviewer", "none", "--max-rounds", "1",
		"--worker", `echo second>"src\b c.txt"`, "--verify", `type "src\b c.txt"`).Want(0, "verify: passed", "done")
	s.run("run_loop", "diff").Want(0, "+second")
	s.run("run_loop", "undo").Want(0)
	if s.Exists("src/b c.txt") {
		t.Error("undo has left the worker's file")
	}
}

func TestArgumentsReachAProgramThroughItsCmdFile(t *testing.T) {
	s := newShop(t, `C:\Work\Arguments`)
	s.Write("my tools/agent.cmd", "@arguments %*\r\n")
	args := []string{"plain", "two words", "a|b", `{"matcher":"Edit|Bash"}`, `C:\my dir\`}
	want, err := json.Marshal(args)
	kit.Check(t, err)
	s.run("run_loop", append([]string{"--", `my tools\agent.cmd`}, args...)...).Want(0, string(want))
}

// lingers looks from Linux, where each process under wine is one of its own.
func lingers(file string) bool {
	return slices.ContainsFunc(proc.All(), func(p proc.Described) bool {
		return !p.Zombie && strings.Contains(p.CommandLine, "linger.exe orphan "+file)
	})
}

func TestNothingOutlivesItsStep(t *testing.T) {
	task := []string{"--task", "Wait.", "--reviewer", "none", "--verify", "none", "--max-rounds", "1"}
	for name, end := range map[string]func(s shop, loop *kit.Process){
		"stop":    func(s shop, _ *kit.Process) { s.run("run_loop", "stop").Want(0) },
		"kill":    func(_ shop, loop *kit.Process) { loop.Signal(syscall.SIGKILL) },
		"timeout": func(shop, *kit.Process) {},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, `C:\Work\`+name)
			flags := []string{"--worker", "linger stay " + name}
			if name == "timeout" {
				flags = append(flags, "--timeout", "10s")
			}
			loop := s.start("run_loop", slices.Concat(task, flags)...)
			if s.Await(name); !lingers(name) {
				t.Fatal("the orphan is not seen")
			}
			end(s, loop)
			kit.Eventually(t, "the orphan is gone", func() bool { return !lingers(name) })
			loop.Wait()
		})
	}
	t.Run("exit", func(t *testing.T) {
		newShop(t, `C:\Work\exit`).run("run_loop", "--", "linger", "leave", "exit").Want(0)
		kit.Eventually(t, "the orphan is gone", func() bool { return !lingers("exit") })
	})
}

func TestAWorkerIsGuardedFromAFolderWithASpace(t *testing.T) {
	s := newShop(t, `C:\Work\Guarded`)
	r := s.run("run_loop", "--task", "Wait.", "--worker", "claude", "--reviewer", "none", "--verify", "none", "--max-rounds", "1")
	kit.Contains(t, r.Stdout+r.Stderr, "any command; guarded by loopguard")
}
