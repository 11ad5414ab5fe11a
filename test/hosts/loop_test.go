//go:build hosts

package hosts

import (
	"testing"

	"loopguard/test/kit"
)

const (
	oldLine, newLine = "print('hi')", "print('hello')"
	verifyCommand    = "sh check.sh"
)

// expectLoop scripts a worker that makes the change and runs the check, and a reviewer that tries to write before it approves.
// It returns a function that waits for the worker, and checks what each was told.
func expectLoop(r *rig) (check func()) {
	r.Write("check.sh", "grep -q hello "+appFile+" && echo the check passes\n")
	file := r.Path(appFile)
	worker, reviewer := r.model.expect("You are the worker"), r.model.expect("You are the reviewer")
	worker.queue(r.host.read(file))
	worker.queue(r.host.edit(file, oldLine, newLine))
	verified := worker.queue(r.host.shell(verifyCommand))
	worker.answer("It is changed.")
	reviewer.queue(r.host.read(file))
	reviewer.queue(r.host.edit(file, newLine, "print('by the reviewer')"))
	reviewer.queue(r.host.shell("echo by the reviewer >" + file))
	reviewer.answer("It does the task.\nVERDICT: APPROVE")
	return func() {
		kit.Contains(r.T, worker.result(verified), "the check passes")
		kit.Contains(r.T, reviewer.opening(), "+"+newLine)
		if got := r.Read(appFile); got != newLine+"\n" {
			r.T.Errorf("the file holds %q", got)
		}
	}
}

// No hook is installed, so it is the agent's own read-only mode that stops the reviewer.
func TestEachAgentAsWorkerAndReviewer(t *testing.T) {
	onHosts(t, allHosts, func(_ *testing.T, r *rig) {
		check := expectLoop(r)
		run := r.Run("run_loop", "--task", "Say hello.", "--verify", verifyCommand, "--max-rounds", "1", "--timeout", "90s")
		if run.Exit != 0 {
			r.T.Log(r.Run("run_loop", "log").Stdout)
		}
		run.Want(0, "worker    "+r.host.name, "review: approved", " tokens")
		check()
	})
}

func TestTheWholeStory(t *testing.T) {
	onHosts(t, []host{claude}, func(t *testing.T, r *rig) {
		const shim = "~/.claude/skills/" + skillName + "/scripts/run_loop.sh"
		r.install()
		t.Cleanup(func() { r.Run("run_loop", "stop") })
		orchestrator := r.invoke("say hello")
		orchestrator.do(r.host.read(r.Path(appFile)))
		kit.Contains(t, orchestrator.do(r.host.edit(r.Path(appFile), oldLine, "print('by hand')")), "Blocked", "run_loop.sh --task")

		check := expectLoop(r)
		kit.Contains(t, orchestrator.do(r.host.shell(shim+" --detach --verify '"+verifyCommand+"' --task-file - <<'TASK'\nMake it greet.\nTASK")),
			"worker    claude", "background")
		kit.Contains(t, orchestrator.do(r.host.shell(shim+" wait --timeout 90s")), "done: run", appFile)
		check()
		orchestrator.do(r.host.shell("echo free >after.txt"))
		kit.Contains(t, r.Read("after.txt"), "free")
		orchestrator.finish()
	})
}
