//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loopguard/test/kit"
)

const (
	passTarget   = 1.6
	denialTarget = 2.0
	baseTarget   = 1.05
)

// The builds share a workspace, but each has a state folder of its own in the world's home.
const (
	treeState = "~/.local/state"
	baseState = "~/.local/based"
)

func (b builds) hook(name string, w *kit.World, payload func() string, denied bool) *subject {
	s := hookOf(b.tree, w.With("XDG_STATE_HOME="+w.Path(treeState)), payload, denied)
	if b.base != nil {
		s.base = hookOf(b.base, w.With("XDG_STATE_HOME="+w.Path(baseState)), payload, denied)
	}
	s.name, s.target = "pass: "+name, passTarget
	if denied {
		s.name, s.target = "denial: "+name, denialTarget
	}
	return s
}

// hookOf checks that the payload gets the verdict that the row claims to time.
func hookOf(copies []string, w *kit.World, payload func() string, denied bool) *subject {
	args := []string{"hook", "--host", "claude"}
	w.Feed(w.Fill(payload())).Run(copies[0], args...).Want(0).Reply().Is(denied)
	return &subject{w: w, copies: copies, args: args, stdin: payload}
}

// withTranscript makes a world whose transcript is one turn, followed by size bytes of tool results.
func withTranscript(t *testing.T, size int) *kit.World {
	w := kit.New(t)
	result := `{"type":"user","message":{"role":"user","content":[{"type":"tool_result","content":"` +
		strings.Repeat("some output ", 160) + "\"}]}}\n"
	turn := w.Fixture("transcripts/claude/mentioned.jsonl")
	w.Write(kit.TranscriptFile, turn+strings.Repeat(result, size/len(result)))
	return w
}

// withHistory is a world with a live loop, a thousand past runs and a long audit log.
func withHistory(t *testing.T) *kit.World {
	w := kit.New(t)
	for n := range 1000 {
		w.Write(fmt.Sprintf(".mam/runs/%d/run.json", n), "{}")
	}
	for _, state := range []string{treeState, baseState} {
		w.Write(state+"/loopguard/audit.jsonl", strings.Repeat("{}\n", 500_000))
	}
	w.StartLoop()
	return w
}

// pythonHook does the least that a hook of the usual kind does: a shell script that has Python read the payload.
const pythonHook = `python3 -c 'import json, sys; json.load(sys.stdin)["tool_name"]'`

func TestHook(t *testing.T) {
	quiet, looping := withTranscript(t, 0), kit.New(t)
	looping.StartLoop()
	built := buildBoth(t)
	hook := built.hook
	emptyProgram := installed(t, filepath.Join(kit.Bin, "empty"))
	newTurn := withTranscript(t, 50<<20)
	const message = `{"type":"user","message":{"role":"user","content":"Go on."}}` + "\n"
	newTurn.Write(kit.TranscriptFile, newTurn.Read(kit.TranscriptFile)+message)
	read := func() string { return kit.Claude("Read", `{"file_path":"{ws}/src/app.py"}`) }
	edit := func() string { return kit.Claude("Edit", `{"file_path":"{ws}/src/app.py"}`) }
	newFile := func() string { return kit.Edit("{ws}/src/new.py") }
	largeEdit := func() string {
		return kit.Claude("Edit", `{"file_path":"{ws}/src/app.py","new_string":"`+strings.Repeat(`a line\n`, 750)+`"}`)
	}
	pipeline := func() string {
		return kit.Bash(`git log --oneline -20 2>&1 | grep -i "fix" | head -5 && go test ./... | tail -20`)
	}
	empty := func() *subject {
		return &subject{name: "an empty static Go program", w: quiet, copies: emptyProgram, stdin: read}
	}
	compare(t, 1000, []*subject{
		empty(),
		hook("a read", quiet, read, false),
		hook("an edit", quiet, edit, false),
		hook("a new file", quiet, newFile, false),
		hook("an edit, ten times the payload", quiet, largeEdit, false),
		hook("an edit, 50 MB transcript, a new turn", newTurn, edit, false),
		hook("an edit, 2 MB transcript, one long turn", withTranscript(t, 2<<20), edit, false),
		hook("an edit, 50 MB transcript, one long turn", withTranscript(t, 50<<20), edit, false),
		hook("a shell pipeline", quiet, pipeline, false),
		hook("a shell pipeline in a loop", looping, pipeline, false),
		hook("an edit in a loop", looping, edit, true),
		hook("the same, 1,000 past runs and a long log", withHistory(t), edit, true),
	})
	compare(t, 1000, append([]*subject{empty()}, built.results(t)...))
	compare(t, 300, append([]*subject{empty()}, built.asInstalled(t)...))
	if _, err := os.Stat("/usr/bin/python3"); err == nil {
		python := &subject{name: "a shell-plus-Python hook", w: quiet, stdin: read}
		python.copies, python.args = []string{"/bin/sh"}, []string{"-c", "/usr/bin/" + pythonHook}
		compare(t, 100, []*subject{empty(), python})
	}
}

// The hook is caught as it writes its reply to a full pipe, since the kernel's figure for an ended
// process includes its parent's.
func TestHookSize(t *testing.T) {
	w := withTranscript(t, 50<<20)
	reader, writer, err := os.Pipe()
	kit.Check(t, err)
	defer reader.Close()
	defer writer.Close()
	_, err = writer.Write(make([]byte, 64<<10))
	kit.Check(t, err)
	binary := filepath.Join(kit.Bin, "loopguard")
	cmd := w.Feed(w.Fixture("payloads/antigravity/edit.json")).Command(binary, "hook")
	cmd.Stdout = writer
	pid := w.Launch(cmd).PID
	time.Sleep(500 * time.Millisecond)
	_, peak, _ := strings.Cut(w.Read(fmt.Sprintf("/proc/%d/status", pid)), "VmHWM:")
	var kB float64
	_, err = fmt.Sscan(peak, &kB)
	kit.Check(t, err)
	size := float64(len(w.Read(binary))) / 1e6
	fmt.Printf("%-52s %8.1f MB%s\n", "a pass's peak resident memory", kB/1000, against(kB/1000, 10))
	fmt.Printf("%-52s %8.1f MB%s\n", "the binary", size, against(size, 8))
}
