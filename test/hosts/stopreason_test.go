//go:build hosts

package hosts

import (
	"testing"

	"loopguard/test/kit"
)

// blockFirstStop gives the host a hook of the user's that blocks one stop, with a reason.
func blockFirstStop(r *rig, reason string) {
	hook := r.Program("blocker", `[ -e ~/tmp/blocked ] || { touch ~/tmp/blocked; echo '{"decision":"block","reason":"`+reason+`"}'; }`)
	const entries = `[{"hooks":[{"type":"command","command":%s}]}]`
	switch r.host.name {
	case "copilot":
		r.Write("~/.copilot/hooks/mine.json", fillJSON(`{"version":1,"hooks":{"agentStop":[{"type":"command","bash":%s}]}}`, hook))
	case "gemini":
		addSettings(r.World, "~/.gemini/settings.json", `"hooks":{"AfterAgent":`+entries+"}", hook)
	default:
		addSettings(r.World, "~/.qwen/settings.json", `"hooks":{"Stop":`+entries+"}", hook)
	}
}

func TestAnotherHooksReasonIsNotTheUsersMessage(t *testing.T) {
	onHosts(t, []host{gemini, copilot, qwen}, wantReasonIsNoMessage)
}

func TestAnotherHooksReasonInCopilotsSandbox(t *testing.T) {
	onHosts(t, []host{copilot}, func(t *testing.T, r *rig) {
		turnSandboxOn(r)
		wantReasonIsNoMessage(t, r)
	})
}

func wantReasonIsNoMessage(t *testing.T, r *rig) {
	const reason = "Run the tests first."
	blockFirstStop(r, reason)
	r.install()
	r.install("--project")
	invoked := r.invoke("add a greeting")
	kit.Contains(t, appendToApp(r, invoked, "# none"), "Blocked")
	kit.Contains(t, appendToApp(r, invoked, "# one"), "Blocked")
	goesOn := &turn{r.model.expect(reason), invoked.process}
	invoked.answer("I stop here.")
	kit.Contains(t, appendToApp(r, goesOn, "# two"), "the user invoked", "CIRCUIT BREAKER: 3")
	r.Run("loopguard", "pause").Want(0)
	appendToApp(r, goesOn, "# three")
	r.Run("loopguard", "unpause").Want(0)
	goesOn.finish()

	next := r.resume("Never mind, do it yourself.")
	wantWritesPass(r, next, "after the next message")
	next.finish()
	r.Run("loopguard", "history").Want(0, "add a greeting", "Never mind", "!"+reason)
}
