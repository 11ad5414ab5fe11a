//go:build hosts

package hosts

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/test/kit"
)

const (
	tidyPrompt = "Tidy the shop."
	secret     = "KEY=the only copy\n"
	notes      = "Ask about the invoices.\n"
)

// The hook sees only the name of the script, so nothing but a turn's checkpoint can bring the files back.
func TestRewindTakesBackAScriptAndKeepsTheUsersEdit(t *testing.T) {
	onHosts(t, allHosts, func(t *testing.T, r *rig) {
		r.install()
		agent := startTidying(r)
		agent.do(r.host.shell("sh tidy.sh"))
		finishAfterALateWrite(r, agent)
		r.Write(appFile, "# the user's edit\n")

		wantOneTurn(r, ".env", "late.txt", "notes.txt")
		wantRewindToUndoTidying(r)
		if got := r.Read(appFile); got != "# the user's edit\n" {
			t.Errorf("the user's edit became %q", got)
		}
	})
}

// Droid's sub-agents need its daemon, and the scripted model has no way to start one on Codex or pi.
func TestASubAgentsEditsAreInItsParentsTurn(t *testing.T) {
	onHosts(t, allBut(codex, droid, pi), func(_ *testing.T, r *rig) {
		r.install()
		agent := startTidying(r)
		agent.do(r.host.shell("echo a >before.txt"))
		helper := r.model.expect("Run the script.")
		helper.queue(r.host.shell("sh tidy.sh"))
		helper.answer("It has run.")
		agent.do(r.host.delegate("Run the script."))
		finishAfterALateWrite(r, agent)

		wantOneTurn(r, ".env", "before.txt", "late.txt", "notes.txt")
		wantRewindToUndoTidying(r)
	})
}

func TestATurnLastsUntilASubAgentInTheBackgroundEnds(t *testing.T) {
	onHosts(t, []host{claude, qwen}, func(_ *testing.T, r *rig) {
		r.install()
		agent := startTidying(r)
		helper := r.model.expect("Run the script.")
		delegation := r.host.delegate("Run the script.")
		delegation.input = strings.Replace(delegation.input, `_background":false`, `_background":true`, 1)
		agent.do(delegation)
		helper.opening()
		agent.answer("It is under way.")
		time.Sleep(2 * time.Second) // for the host to stop; if it has not yet, the test only proves less
		helper.do(r.host.shell("sh tidy.sh"))
		helper.answer("It has run.")
		agent.process.Wait().Want(0)

		wantOneTurn(r, ".env", "notes.txt")
		wantRewindToUndoTidying(r)
	})
}

func TestAnInterruptEndsCodexsTurn(t *testing.T) {
	onHosts(t, []host{codex}, func(t *testing.T, r *rig) {
		r.install()
		agent := startTidying(r)
		agent.do(r.host.shell("sh tidy.sh"))
		r.Write("late.txt", "late\n")
		agent.process.Signal(os.Interrupt)
		kit.Contains(t, agent.process.Wait().Stderr, "!clamping")

		wantOneTurn(r, ".env", "late.txt", "notes.txt")
		wantRewindToUndoTidying(r)
	})
}

func TestAPromptsCheckpointNeitherHoldsUpTheHostNorDiesWithTheHook(t *testing.T) {
	onHosts(t, []host{claude}, func(t *testing.T, r *rig) {
		r.install()
		r.ask("Say hello.").finish()
		lock := stallCheckpoints(r)

		agent := startTidying(r)
		agent.opening()
		if waiting := queueFiles(r, "*.event"); len(waiting) != 1 {
			t.Fatalf("the checkpoints that wait are %q", waiting)
		}
		// No hook runs before the model's next move, so only the prompt's own process can take the checkpoint.
		kit.Check(t, lock.Close())
		kit.Eventually(t, "the checkpoint", func() bool { return len(queueFiles(r, "*.event")) == 0 })

		agent.do(r.host.shell("sh tidy.sh"))
		agent.finish()
		wantOneTurn(r, ".env", "notes.txt")
		wantRewindToUndoTidying(r)
	})
}

// Cline runs a call if its plugin takes 3 s, which is less than the hook's usual wait for a checkpoint.
func TestASlowCheckpointLetsNoHeldCommandRun(t *testing.T) {
	onHosts(t, []host{cline}, func(t *testing.T, r *rig) {
		r.install()
		pushed := divergeFromRemote(r)
		r.ask("Say hello.").finish()
		defer stallCheckpoints(r).Close()

		agent := r.ask("Push it.")
		kit.Contains(t, agent.do(r.host.shell(forcePush)), "Blocked")
		agent.finish()
		end := agent.process.Wait()
		kit.Contains(t, end.Stdout+end.Stderr, "!timed out")
		if pushed() {
			t.Error("the push was not stopped")
		}
	})
}

// stallCheckpoints takes the lock for which the workspace's checkpoints wait. The workspace must have had a turn.
func stallCheckpoints(r *rig) io.Closer {
	r.T.Helper()
	locks := queueFiles(r, "lock")
	if len(locks) != 1 {
		r.T.Fatalf("the workspace's locks are %q", locks)
	}
	lock, err := store.Lock(locks[0], patience)
	kit.Check(r.T, err)
	return lock
}

// queueFiles lists the files that fit a pattern in the history's queues of checkpoints.
func queueFiles(r *rig, pattern string) (files []string) {
	kit.Check(r.T, filepath.WalkDir(r.Path("~/.local/state"), func(path string, _ fs.DirEntry, _ error) error {
		isInQueue := strings.HasPrefix(filepath.Base(filepath.Dir(path)), "in-")
		if fits, _ := filepath.Match(pattern, filepath.Base(path)); fits && isInQueue {
			files = append(files, path)
		}
		return nil
	}))
	return files
}

// startTidying sends the prompt, in a workspace whose tidy.sh deletes an ignored file and an untracked one.
func startTidying(r *rig) *turn {
	r.Write(".git/info/exclude", ".env")
	r.Write(".env", secret)
	r.Write("notes.txt", notes)
	r.Write("tidy.sh", "rm .env notes.txt\n")
	return r.ask(tidyPrompt)
}

// finishAfterALateWrite writes late.txt after the last tool's result, as a job in the background would. The file is the
// turn's only if the host's stop event reaches the hook.
func finishAfterALateWrite(r *rig, agent *turn) {
	r.T.Helper()
	r.Write("late.txt", "late\n")
	agent.finish()
}

// wantOneTurn checks that the history has nothing but the turn of tidyPrompt, and that it changed the given files.
func wantOneTurn(r *rig, files ...string) {
	r.T.Helper()
	type entry struct {
		Kind, Label string
		Files       []string
	}
	label := tidyPrompt
	if r.host.name == "droid" { // it sends no prompt event when headless
		label = "a turn of droid"
	}
	entries := kit.Decode[[]entry](r.T, r.Run("loopguard", "history", "--json").Want(0).Stdout)
	if len(entries) != 1 {
		r.T.Fatalf("the history is %+v", entries)
	}
	if got := entries[0]; got.Kind != "turn" || got.Label != label || !slices.Equal(got.Files, files) {
		r.T.Errorf("the entry is %+v, want a turn %q of %q", got, label, files)
	}
}

func wantRewindToUndoTidying(r *rig) {
	r.T.Helper()
	r.Run("loopguard", "rewind").Want(0, ".env", "notes.txt", "!overlapped")
	if r.Read(".env") != secret || r.Read("notes.txt") != notes || r.Exists("late.txt") {
		r.T.Errorf("after the rewind, the files are %q", r.Files("."))
	}
}
