package e2e

import (
	"strings"
	"testing"

	"loopguard/test/kit"
)

func toolResult(w *kit.World) string {
	return w.Fill(strings.Replace(kit.Bash("ls"), "PreToolUse", "PostToolUse", 1))
}

func TestANoteReachesTheRunningWorkerOnce(t *testing.T) {
	w := world(t)
	id := detached(w)
	as := func(role string) *kit.World {
		return w.With("LOOPGUARD_RUN="+id, "LOOPGUARD_ROLE="+role).Feed(toolResult(w))
	}
	w.Run("run_loop", "say", "use \"tabs\"").Want(0)
	w.Feed(toolResult(w)).Run("loopguard", "hook").Want(0, "!tabs")
	as("reviewer").Run("loopguard", "hook").Want(0, "!tabs")
	as("worker").With("LOOPGUARD_RUN=another").Run("loopguard", "hook").Want(0, "!tabs")
	as("worker").Run("loopguard", "hook").Want(0, "additionalContext", `use \"tabs\"`)
	as("worker").Run("loopguard", "hook").Want(0, "!tabs")
	w.Write("~/go", "")
	w.Run("run_loop", "wait").Want(0, "1 round")
}

func TestANoteReopensARunThatIsDone(t *testing.T) {
	w := world(t)
	id := resultOf(w, task(w, "cat >~/prompt; "+changes, "--max-rounds", "1", "--json").Want(0)).ID
	task(w, "touch other").Want(0)
	w.Run("run_loop", "say", "--run", id[len(id)-4:], "--quiet", "too").Want(0, "reopens", "--resume "+id)
	w.Run("run_loop", "say", "and tabs", "--run", id).Want(0)
	w.Run("run_loop", "status").Want(0, "done")
	w.Run("run_loop", "status", id).Want(0, "reopened")
	w.Run("run_loop", "--resume", id[len(id)-4:]).Want(0, "2 rounds")
	kit.Contains(t, w.Read("~/prompt"), "--quiet too\n\nand tabs\n")
	w.Run("run_loop", "status", id).Want(0, "done")
}

func TestPromptsRememberEarlierRounds(t *testing.T) {
	w := world(t)
	task(w, notes+changes+"; echo tried way $LOOPGUARD_ROUND", "--max-rounds", "3",
		"--reviewer", notes+"echo flaw $LOOPGUARD_ROUND; echo VERDICT: REVISE").Want(1, "worker    tried way 3", "does not approve", "flaw 3")
	kit.Contains(t, w.Read("~/worker3"), "Round 1 changed work", "tried way 1", "tried way 2", "flaw 2")
	kit.Contains(t, w.Read("~/reviewer3"), "tried way 3", "flaw 2", "!flaw 1")
}
