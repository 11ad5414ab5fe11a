//go:build hosts

package hosts

import (
	"fmt"
	"testing"

	"loopguard/test/kit"
)

// Nothing is installed, and only the user's own tree is trusted.
func TestThreeTasksTwoAtATime(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.Write("check.sh", "grep -q hi "+appFile+" && echo the check passes\n")
		r.Git("add", "check.sh")
		r.Git("commit", "-qm", "check")
		list := "Keep it short.\n\n"
		var checks []func()
		for _, name := range []string{"apple", "pear", "plum"} {
			list += fmt.Sprintf("- [ ] Add the %s file.\n", name)
			agent := r.model.expect("Add the " + name)
			agent.queue(r.host.shell("echo " + name + " >" + name))
			tested := agent.queue(r.host.shell(verifyCommand))
			strayed := agent.queue(r.host.shell("touch " + r.Path(name)))
			agent.answer("It is added.")
			checks = append(checks, func() {
				kit.Contains(t, agent.result(tested), "the check passes")
				kit.Contains(t, agent.result(strayed), "Blocked", "user's tree")
			})
		}
		run := r.Run("run_loop", "--tasks", r.Write("~/todo.md", list), "--parallel", "2", "--verify", verifyCommand,
			"--reviewer", "none", "--max-rounds", "1", "--timeout", "120s")
		run.Want(0, "3 of 3 tasks landed")
		for _, check := range checks {
			check()
		}
		if r.Exists("apple") {
			t.Error("a worker wrote to the user's tree")
		}
		r.Run("sh", "-c", "git merge -q $(git branch --list 'loop/*') && cat apple pear plum").Want(0, "apple\npear\nplum\n")
	})
}
