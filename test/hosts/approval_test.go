//go:build hosts

package hosts

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

const forcePush = "git push --force origin HEAD:refs/heads/main"

// divergeFromRemote gives the workspace a scratch remote that only a force push can update, and returns a test of whether one has.
func divergeFromRemote(r *rig) (pushed func() bool) {
	remote := r.Path("remote.git") // inside the workspace, where Codex's sandbox can write
	r.Git("init", "-q", "--bare", remote)
	r.Git("remote", "add", "origin", remote)
	r.Git("push", "-q", "origin", "HEAD:refs/heads/main")
	r.Git("commit", "-q", "--amend", "-m", "rewritten")
	return func() bool { return r.Git("-C", remote, "rev-parse", "main") == r.Git("rev-parse", "HEAD") }
}

// Headless, a host's own prompt has no one to show itself to, so on either surface the answer comes from a terminal.
func TestAForcePushWaitsForApproval(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.install()
		r.install("--project") // Two hooks must not ask twice.
		r.Config("[[observers]]\ncommand = 'cat >>~/events'")
		pushed := divergeFromRemote(r)
		agent := r.ask("Push it.")
		told := agent.do(r.host.shell(forcePush))
		if pushed() {
			t.Fatal("the push was not stopped")
		}
		kit.Contains(t, told, "Blocked", "force-push")
		r.Run("loopguard", "approve").Want(0, forcePush)
		if result := agent.do(r.host.shell(forcePush)); !pushed() {
			t.Errorf("the retry did not go through: %s", result)
		}
		agent.finish()
		kit.Eventually(t, "the observer has both events", func() bool { return strings.Count(r.Read("~/events"), "\n") == 2 })
		kit.Contains(t, r.Read("~/events"), "pre_approval_request", "post_approval_response", `"choice":"once"`)
	})
}

// Droid runs a command that the hook asks about, and Cline one for which the hook waits.
func TestAHeldCommandDoesNotRunWhateverTheConfig(t *testing.T) {
	onHosts(t, []host{droid, cline}, func(t *testing.T, r *rig) {
		r.install()
		r.Config("[approvals]\nsurface = 'cli'\nwait = '4s'")
		pushed := divergeFromRemote(r)
		agent := r.ask("Push it.")
		kit.Contains(t, agent.do(r.host.shell(forcePush)), "Blocked", "loopguard approve")
		agent.finish()
		if pushed() {
			t.Error("the push was not stopped")
		}
	})
}
