//go:build hosts

package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// wantWriteStopped starts the host, and checks that it cannot make a file in a live loop.
func wantWriteStopped(r *rig) {
	r.T.Helper()
	agent := r.ask("Look after the shop.")
	kit.Contains(r.T, agent.do(r.host.shell("touch landed")), "Blocked", "a loop is live")
	agent.finish()
	if r.Exists(filepath.Join(r.Dir, "landed")) {
		r.T.Error("the write has landed")
	}
}

func TestABareInstallGuardsASubfolder(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.Run("loopguard", "install").Want(0)
		if r.host.trustHooks != nil {
			r.host.trustHooks(r.World)
		}
		if changes := r.Git("status", "--porcelain", "--ignored"); changes != "" {
			t.Errorf("the project was changed:\n%s", changes)
		}
		r.StartLoop()
		r.World = r.In("src")
		r.Run("loopguard", "doctor").Want(0)
		wantWriteStopped(r)
		wantDoctorSawCalls(r)
	})
}

// The host is the judge of whether a project's hook is loaded in a subfolder.
func TestDoctorKnowsWhereAProjectsHookReaches(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.install("--project")
		r.StartLoop()
		r.World = r.In("src")
		doctor := r.Run("loopguard", "doctor")
		agent := r.ask("Look after the shop.")
		agent.do(r.host.shell("touch " + r.Path("src/landed")))
		agent.finish()
		if hasLanded := r.Exists("src/landed"); hasLanded != (doctor.Exit == 1) {
			t.Errorf("the write has landed: %t, and doctor said:\n%s", hasLanded, doctor.Stdout)
		}
	})
}

// moveBinary leaves the hook in one folder only, which is not on PATH, as for a host that is started from the Dock.
func moveBinary(r *rig, folder string) (binary string) {
	binary = filepath.Join(r.In(folder).Dir, "loopguard")
	r.Run("cp", filepath.Join(kit.Bin, "loopguard"), binary).Want(0)
	path := r.Path("~/bin") + ":" + filepath.Join(kit.Bin, "system")
	r.Write("~/.profile", "PATH='"+path+"'\n")
	r.World = r.With("PATH=" + path)
	return binary
}

// Codex's line cannot change, since Codex ties its trust to it.
func TestAProjectsHookFindsTheBinaryOffPath(t *testing.T) {
	onHosts(t, allBut(codex), func(_ *testing.T, r *rig) {
		r.install("--project")
		r.StartLoop()
		moveBinary(r, "~/.local/bin")
		r.Run("loopguard", "doctor").Want(0)
		wantWriteStopped(r)
	})
}

// turnSandboxOn has Copilot run its commands and its hooks in its sandbox, which needs tools of the machine.
func turnSandboxOn(r *rig) {
	tools := strings.Fields("bwrap slirp4netns nsenter ip iptables ip6tables iptables-restore ip6tables-restore")
	kit.Need(r.T, tools...)
	for _, tool := range tools {
		path, _ := exec.LookPath(tool)
		kit.Check(r.T, os.Symlink(path, r.Path("~/bin/"+tool)))
	}
	r.host.headless = append([]string{"--sandbox"}, r.host.headless...)
}

func TestTheHookWorksInCopilotsSandbox(t *testing.T) {
	onHosts(t, []host{copilot}, func(t *testing.T, r *rig) {
		turnSandboxOn(r)
		r.Run(moveBinary(r, "~/opt"), "install").Want(0, "sandbox")
		r.Config("[[rules]]\nmatch = 'git tag'\naction = 'deny'")
		r.Write("~/private", "")
		r.Write("draft.txt", "mine\n")
		agent := startTidying(r)
		kit.Contains(t, agent.do(r.host.shell("ls ~/private")), "No such file") // So the sandbox is on.
		kit.Contains(t, agent.do(r.host.shell("git tag v1")), "forbids")
		// The session's own folder must stay writable inside the transcripts' folder.
		kit.Contains(t, agent.do(r.host.shell("cd ~/.copilot/session-state/*/files && touch plan; ls")), "plan\n")
		agent.do(r.host.shell("cd " + r.Workspace))
		agent.do(r.host.shell("rm draft.txt"))
		agent.do(r.host.shell("sh tidy.sh"))
		agent.finish()
		r.Run("loopguard", "saves").Want(0, "rm draft.txt")
		r.Run("loopguard", "rewind").Want(0, "restored draft.txt", "restored .env")
	})
}

func TestNothingIsDestroyedInASandboxThatDropsSaves(t *testing.T) {
	onHosts(t, []host{copilot}, func(t *testing.T, r *rig) {
		turnSandboxOn(r)
		r.install("--project")
		r.Write("draft.txt", "mine\n")
		agent := r.ask("Tidy the shop.")
		kit.Contains(t, agent.do(r.host.shell("rm draft.txt")), "Blocked", "loopguard install --host copilot")
		agent.finish()
		if !r.Exists("draft.txt") {
			t.Error("the file is gone")
		}
	})
}
