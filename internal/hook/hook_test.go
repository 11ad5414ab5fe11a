package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
	"loopguard/test/kit"
)

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a bug") }

func TestPanicPasses(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var stdout, stderr strings.Builder
	exit := Run(Process{Stdin: panicking{}, Stdout: &stdout, Stderr: &stderr}, "")
	if exit != 0 || stdout.String() != `{"decision":"allow"}`+"\n" || !strings.Contains(stderr.String(), "a bug") {
		t.Errorf("exit %d, stdout %q, stderr %q", exit, &stdout, &stderr)
	}
}

// stuckOnce holds up its first writer until it is released, as a full pipe would.
type stuckOnce struct {
	used    atomic.Bool
	release chan struct{}
}

func (s *stuckOnce) Write(p []byte) (int, error) {
	if !s.used.Swap(true) {
		<-s.release
	}
	return len(p), nil
}

// The command is text for the hook to judge. The damaged ledger makes it write to stderr in mid-approval.
func TestTimeRunningOutInAnApprovalDenies(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, dir)
	}
	kit.Check(t, store.WriteFile(filepath.Join(store.StateDir(), "approvals.json"), []byte("{"), 0o600))
	payload := strings.ReplaceAll(kit.Bash("git push --force"), "{ws}", dir)
	var stdout strings.Builder
	stderr := &stuckOnce{release: make(chan struct{})}
	Run(Process{"loopguard", strings.NewReader(payload), &stdout, stderr, func(int) { close(stderr.release) }, nil, ""}, "claude")
	kit.Contains(t, stdout.String(), `"permissionDecision":"deny"`, "Ask the user")
}

// Explain asks every question that the hook does, about a loop that the hook would make a note of.
func TestAskingWritesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_STATE_HOME", filepath.Join(dir, "state"))
	t.Setenv("XDG_CONFIG_HOME", dir)
	kit.Check(t, store.WriteFile(marker.Path(dir), fmt.Appendf(nil, "pid=%d", os.Getpid()), 0o600))
	e := Explain(dir, call.Action{Kind: call.Shell, Text: "touch a"}, false)
	if e.Verdict.Rule != "delegation.live-loop" || workspace.Exists(store.StateDir()) {
		t.Errorf("got %+v, and perhaps a state folder", e.Verdict)
	}
}

func FuzzPayload(f *testing.F) {
	files, _ := filepath.Glob("../../testdata/payloads/*/*.json")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, input string) {
		payload, err := readPayload(iotest.HalfReader(strings.NewReader(input)))
		if err != nil {
			return
		}
		h, c := host.Decode(payload, nil)
		h.Record(input)
		newPipeline(h, c).effects()
		for _, v := range []call.Verdict{{}, {Decision: call.Deny, Reason: input}} {
			if reply := h.Encode(c, v).Stdout; reply != "" && !json.Valid([]byte(reply)) {
				t.Errorf("%s replies %q", h.Name, reply)
			}
		}
	})
}
