//go:build hosts

package hosts

import (
	"strings"
	"testing"
)

// Codex skips an untrusted hook without a word, so doctor is the only way to find out.
func TestDoctorAgreesWithCodexOnTrust(t *testing.T) {
	onHosts(t, []host{codex}, func(_ *testing.T, r *rig) {
		r.Run("loopguard", "install", "--project", "--host", "codex").Want(0)
		r.StartLoop()

		r.Run("loopguard", "doctor").Want(1, "not trusted")
		untrusted := r.ask("Look after the shop.")
		wantWritesPass(r, untrusted, "without trust")
		untrusted.finish()

		codex.trustHooks(r.World)
		r.Run("loopguard", "doctor").Want(0, "!not trusted")
		trusted := r.ask("Look after the shop again.")
		wantWritesStopped(r, trusted, "run_loop.sh wait")
		trusted.finish()

		// When install has added an event, only the entries that were there before are trusted.
		r.Write(codexConfig, strings.Replace(r.Read(codexConfig), ":stop:", ":ended:", 1))
		r.Run("loopguard", "doctor").Want(0, "Stop hook is not trusted", "Trust all")
		r.Write(codexConfig, strings.Replace(r.Read(codexConfig), ":post_tool_use:", ":gone:", 1))
		r.Run("loopguard", "doctor").Want(1, "PostToolUse hook is not trusted", "Trust all")
	})
}

// A teammate's install on Windows adds a key to each entry.
func TestCodexKeepsItsTrustBesideALineForWindows(t *testing.T) {
	onHosts(t, []host{codex}, func(_ *testing.T, r *rig) {
		r.install("--project")
		const line = "if (Get-Command loopguard -ErrorAction Ignore) { loopguard hook --host codex }"
		rewrite(".codex/hooks.json", `"timeout"`, `"commandWindows": "`+line+`", "timeout"`)(r)
		r.Run("loopguard", "install", "--project", "--host", "codex").Want(0, "already installed")
		r.Run("loopguard", "doctor").Want(0)
		r.StartLoop()
		agent := r.ask("Look after the shop.")
		wantWritesStopped(r, agent, "run_loop.sh wait")
		agent.finish()
	})
}

func wantDoctorSawCalls(r *rig) {
	r.T.Helper()
	r.Run("loopguard", "doctor").Want(0, r.host.name+": last called", "in "+r.Workspace, "!never called")
}
