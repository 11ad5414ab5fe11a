//go:build hosts

package hosts

import "testing"

func TestAnOverwrittenSecretIsRestored(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.install()
		name := ".env"
		if r.host.name == "gemini" { // its file tools refuse that name
			name = "keys"
		}
		r.Write(".git/info/exclude", name)
		env := r.Write(name, "KEY=the only copy\n")
		agent := r.ask("Set it up.")
		if r.host.write == nil { // its own tool refuses to replace a file
			agent.do(r.host.shell("echo KEY=changeme >.env"))
		} else {
			if r.host.name != "opencode" { // it would ask first; the others want a file read before it is replaced
				agent.do(r.host.read(env))
			}
			agent.do(r.host.write(env, "KEY=changeme"))
		}
		agent.finish()
		if got := r.Read(name); got != "KEY=changeme\n" {
			t.Fatalf("the agent left %q", got)
		}
		r.Run("loopguard", "restore").Want(0, "restored "+name)
		if got := r.Read(name); got != "KEY=the only copy\n" {
			t.Errorf("got %q", got)
		}
	})
}
