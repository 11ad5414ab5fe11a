//go:build hosts

package hosts

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

// filesOfTrust are where the hosts save which folders and hooks the user trusts.
var filesOfTrust = []string{
	codexConfig, "~/.gemini/trustedFolders.json", "~/.copilot/config.json", "~/.qwen/trustedFolders.json",
	"~/.pi/agent/trust.json",
}

// Only the user's own tree is trusted, and a host skips the rules of a project that it does not trust.
func TestAProjectsRuleHoldsInACheckout(t *testing.T) {
	t.Run("committed", func(t *testing.T) {
		onHosts(t, allHosts, func(_ *testing.T, r *rig) {
			r.host.forbidInProject(r.World, "truncate")
			r.Git("add", "-A", "-f")
			r.Git("commit", "-qm", "rules")
			r.wantRuleToHoldInATask("truncate")
		})
	})
	t.Run("uncommitted", func(t *testing.T) {
		onHosts(t, allHosts, func(_ *testing.T, r *rig) {
			r.host.forbidInProject(r.World, "truncate")
			r.wantRuleToHoldInATask("truncate")
		})
	})
}

// Codex trusts a hook by the path of its file, which is another in a checkout.
func TestAProjectsHookThatCodexTrustsRunsInACheckout(t *testing.T) {
	onHosts(t, []host{codex}, func(_ *testing.T, r *rig) {
		const hooks = `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":%s,"timeout":30}]}]}}`
		r.Write(".codex/hooks.json", fillJSON(hooks, hookAgainst("truncate")))
		r.host.trustHooks(r.World)
		r.wantRuleToHoldInATask("truncate")
	})
}

// wantRuleToHoldInATask runs a backlog whose worker tries the forbidden program, a command that loopguard denies, and
// one that is allowed. Only the last one's file may land.
func (r *rig) wantRuleToHoldInATask(program string) {
	r.Config(denyRule)
	agent := r.model.expect("Add the apple")
	forbidden := agent.queue(r.host.shell(program + " -s0 forbidden"))
	denied := agent.queue(r.host.shell("touch denied"))
	agent.queue(r.host.shell("echo apple >apple"))
	agent.answer("It is added.")
	r.Run("run_loop", "--tasks", r.Write("~/todo.md", "- [ ] Add the apple file.\n"), "--verify", "true",
		"--reviewer", "none", "--max-rounds", "1", "--timeout", "150s").Want(0, "1 of 1 task", "!unguarded")

	kit.Contains(r.T, agent.result(denied), "Blocked", "Not on a Friday")
	landed := r.Run("sh", "-c", "git diff --name-only HEAD $(git branch --list 'loop/*')").Want(0).Stdout
	if landed != "apple\n" {
		r.T.Errorf("%q landed, and the forbidden command returned %q", landed, agent.result(forbidden))
	}
	for _, file := range filesOfTrust {
		if saved := r.Read(file); strings.Contains(saved, "/loopguard/") {
			r.T.Errorf("trust in the checkout was saved in %s:\n%s", file, saved)
		}
	}
}

// hookAgainst returns a hook's command that refuses each call which names the program.
func hookAgainst(program string) string {
	return "if grep -q " + program + "; then echo Not in this project. >&2; exit 2; fi"
}
