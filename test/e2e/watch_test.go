package e2e

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// calls and returns print what Claude Code does for a shell command.
func calls(id, command string) string {
	use := fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%s}}`, id, kit.Quote(command))
	return `printf '%s\n' '{"type":"assistant","message":{"content":[` + use + `]}}'; `
}

func returns(id string, failed bool, output string) string {
	result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"is_error":%t,"content":%s}`, id, failed, kit.Quote(output))
	return `printf '%s\n' '{"type":"user","message":{"content":[` + result + `]}}'; `
}

// atATerminal runs shell text at a terminal of that width.
func atATerminal(w *kit.World, width int, text string) kit.Result {
	kit.Need(w.T, "script", "stty")
	if runtime.GOOS != "linux" {
		w.T.Skip("script takes other options here")
	}
	return w.With("TERM=xterm", "SHELL=/bin/sh").Run("script", "-qec", fmt.Sprintf("stty cols %d; %s", width, text), "/dev/null")
}

func TestEveryViewShowsTheSameCalls(t *testing.T) {
	w := world(t)
	w.Config("[[observers]]\nevents = ['step_finished']\ncommand = 'cat >>~/events'")
	standInAgent(w, "claude", calls("1", "go vet\n\x1b[2J")+returns("1", true, "Exit code 2\nmore")+
		"echo '{not json'; "+calls("2", "API_TOKEN=hunter2hunter2 make")+"until [ -e ~/go ]; do sleep 0.02; done; "+approves)
	t.Cleanup(func() { w.Run("run_loop", "stop") })
	task(w, "claude", "--reviewer", "none", "--detach").Want(0, "may run")
	kit.Eventually(t, "the second call shows", func() bool { return strings.Contains(w.Run("run_loop", "log").Stdout, " make") })

	lines := []string{"round 1/5 work\n  Bash go vet ", "    failed: exit 2\n", "  Bash API_TOKEN=", "!hunter2", "!\x1b"}
	w.Run("run_loop", "wait", "--timeout", "100ms").Want(124, lines...)
	w.Run("run_loop", "status").Want(0, "last      Bash API_TOKEN=", " ago)")
	w.Run("run_loop", "diff").Want(0, "+++ b/work")
	w.Run("run_loop", "diff", "--stat").Want(0, "work  added  +1 -0", "1 file, +1 -0")
	follower := w.Start("sh", "-c", "run_loop log --follow >~/followed")
	kit.Eventually(t, "the follower has caught up", func() bool { return strings.Contains(w.Read("~/followed"), " make") })
	w.Write("~/go", "")
	kit.Eventually(t, "the follower ends with the run", func() bool { return !kit.Alive(follower.PID) })
	kit.Contains(t, w.Read("~/followed"), append(lines, "{not json\n", "work: changed the tree", " done\n")...)
	events(w, 1)
	kit.Contains(t, w.Read("~/events"), `"event":"step_finished"`, `"step":"work"`)

	task(w, "claude", "--reviewer", "none").Want(0, lines...)
}

func TestANarrowTerminal(t *testing.T) {
	w := world(t)
	standInAgent(w, "claude", calls("1", "echo "+strings.Repeat("x", 100))+approves)
	atATerminal(w, 30, "run_loop --verify none --task t --reviewer none").Want(0, "  Bash echo "+strings.Repeat("x", 16)+"…\r\n", "so far")
	standInAgent(w, "claude", calls("1", "echo "+strings.Repeat("語", 20))+approves)
	atATerminal(w, 30, "run_loop --verify none --task t --reviewer none").Want(0, "  Bash echo "+strings.Repeat("語", 8)+"…\r\n")
	atATerminal(w, 80, "run_loop diff").Want(0, "\x1b[32m+1\x1b[0m")
	atATerminal(w.With("NO_COLOR=1"), 80, "run_loop diff").Want(0, "!\x1b")
}

func TestAFloodLeavesASmallLog(t *testing.T) {
	w := quietWorld(t)
	const size = " | head -c 30000000; "
	standInAgent(w, "claude", `yes '{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"ls"}}]}}'`+
		size+"echo; yes noise"+size+"echo; echo the end; "+approves)
	// No one reads the display, which must not hold the worker up.
	cmd := w.Command("run_loop", "--verify", "none", "--task", "t", "--reviewer", "none")
	unread, stdout, err := os.Pipe()
	kit.Check(t, err)
	defer unread.Close()
	defer stdout.Close()
	cmd.Stdout = stdout
	kit.Check(t, cmd.Start())
	go func() { _ = cmd.Wait() }()
	kit.Eventually(t, "it is done", func() bool { return strings.HasPrefix(w.Run("run_loop", "status").Stdout, "done") })
	w.Run("run_loop", "log").Want(0, "the end", "bytes are left out", "calls and messages are left out")
	id := resultOf(w, w.Run("run_loop", "status", "--json")).ID
	if size := len(w.Read(runsHome(w) + "/runs/" + id + "/events.jsonl")); size > 3<<20 || size == 0 {
		t.Errorf("the log has %d bytes", size)
	}
}

func TestHintsAndListsNameTheirRun(t *testing.T) {
	w := world(t)
	const verify = `printf -- '--- FAIL: TestA (0s)\n    a_test.go:9: got 1\nFAIL\nmake: *** [test] Error 1\n'; false`
	old := resultOf(w, task(w, changes, "--verify", verify, "--max-rounds", "1", "--json").Want(1)).ID
	task(w, "touch other").Want(0)
	w.Run("run_loop", "status", old).Want(0, "run_loop undo "+old, old+" --max-rounds 2", ": --- FAIL: TestA (0s) a_test.go:9: got 1")
	w.Run("run_loop", "status", old[:2]).Want(2, "fits 2 runs")
	w.Run("run_loop", "undo", old[len(old)-4:]).Want(0, "removed work", "!other")
	list := strings.Join(strings.Fields(w.Run("run_loop", "list").Want(0).Stdout), " ")
	kit.Contains(t, list, old+" undone 1 round", "- 0 files the task", " done 1 round", "- 1 file the task")
}

func TestACommandsColoursAreLeftOutOfTheLog(t *testing.T) {
	w := world(t)
	task(w, changes, "--verify", `printf '\033[32mgreen\033[39m text\n'`).Want(0)
	w.Run("run_loop", "log").Want(0, "green text")
}
