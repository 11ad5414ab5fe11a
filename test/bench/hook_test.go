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

const passTarget, denialTarget = 1.6, 2.0

// hook checks that the payload gets the verdict that the row claims to time.
func hook(name string, w *kit.World, payload func() string, denied bool) *subject {
	w.Hook(payload()).Is(denied)
	s := &subject{name: "pass: " + name, target: passTarget, w: w, stdin: payload,
		argv: []string{filepath.Join(kit.Bin, "loopguard"), "hook", "--host", "claude"}}
	if denied {
		s.name, s.target = "denial: "+name, denialTarget
	}
	return s
}

// withTranscript makes a world whose transcript is one turn, followed by size bytes of tool results.
func withTranscript(t *testing.T, size int) *kit.World {
	w := kit.New(t)
	result := `{"type":"user","message":{"role":"user","content":[{"type":"tool_result","content":"` + strings.Repeat("some output ", 160) + "\"}]}}\n"
	w.Write(kit.TranscriptFile, w.Fixture("transcripts/claude/mentioned.jsonl")+strings.Repeat(result, size/len(result)))
	return w
}

// installed replaces the binaries by copies, as make build and make install leave them.
func installed(w *kit.World) {
	w.Run("sh", "-c", `cd "$1" && for f in empty loopguard; do cp $f $f.new && mv $f.new $f; done`, "sh", kit.Bin).Want(0)
}

// withHistory is a world with a live loop, a thousand past runs and a long audit log.
func withHistory(t *testing.T) *kit.World {
	w := kit.New(t)
	for n := range 1000 {
		w.Write(fmt.Sprintf(".mam/runs/%d/run.json", n), "{}")
	}
	w.Write("~/.local/state/loopguard/audit.jsonl", strings.Repeat("{}\n", 500_000))
	w.StartLoop()
	return w
}

// pythonHook does the least that a hook of the usual kind does: a shell script that has Python read the payload.
const pythonHook = `python3 -c 'import json, sys; json.load(sys.stdin)["tool_name"]'`

func TestHook(t *testing.T) {
	quiet, looping := withTranscript(t, 0), kit.New(t)
	looping.StartLoop()
	installed(quiet)
	newTurn := withTranscript(t, 50<<20)
	newTurn.Write(kit.TranscriptFile, newTurn.Read(kit.TranscriptFile)+`{"type":"user","message":{"role":"user","content":"Go on."}}`+"\n")
	read := func() string { return kit.Claude("Read", `{"file_path":"{ws}/src/app.py"}`) }
	edit := func() string { return kit.Edit("{ws}/src/app.py") }
	largeEdit := func() string {
		return kit.Claude("Write", `{"file_path":"{ws}/src/app.py","content":"`+strings.Repeat(`a line\n`, 750)+`"}`)
	}
	pipeline := func() string {
		return kit.Bash(`git log --oneline -20 2>&1 | grep -i "fix" | head -5 && go test ./... | tail -20`)
	}
	empty := func() *subject {
		return &subject{name: "an empty static Go program", w: quiet, argv: []string{filepath.Join(kit.Bin, "empty")}, stdin: read}
	}
	compare(t, 1000, []*subject{
		empty(),
		hook("a read", quiet, read, false),
		hook("an edit", quiet, edit, false),
		hook("an edit, ten times the payload", quiet, largeEdit, false),
		hook("an edit, 50 MB transcript, a new turn", newTurn, edit, false),
		hook("an edit, 2 MB transcript, one long turn", withTranscript(t, 2<<20), edit, false),
		hook("an edit, 50 MB transcript, one long turn", withTranscript(t, 50<<20), edit, false),
		hook("a shell pipeline", quiet, pipeline, false),
		hook("a shell pipeline in a loop", looping, pipeline, false),
		hook("an edit in a loop", looping, edit, true),
		hook("the same, 1,000 past runs and a long log", withHistory(t), edit, true),
	})
	if _, err := os.Stat("/usr/bin/python3"); err == nil {
		compare(t, 100, []*subject{empty(), {name: "a shell-plus-Python hook", w: quiet, argv: []string{"/bin/sh", "-c", "/usr/bin/" + pythonHook}, stdin: read}})
	}
}

// The hook is caught as it writes its reply to a full pipe, since the kernel's figure for an ended process includes its parent's.
func TestHookSize(t *testing.T) {
	w := withTranscript(t, 50<<20)
	reader, writer, err := os.Pipe()
	kit.Check(t, err)
	defer reader.Close()
	defer writer.Close()
	_, err = writer.Write(make([]byte, 64<<10))
	kit.Check(t, err)
	cmd := w.Feed(w.Fixture("payloads/antigravity/edit.json")).Command("loopguard", "hook")
	cmd.Stdout = writer
	pid := w.Launch(cmd).PID
	time.Sleep(500 * time.Millisecond)
	_, peak, _ := strings.Cut(w.Read(fmt.Sprintf("/proc/%d/status", pid)), "VmHWM:")
	var kB float64
	_, err = fmt.Sscan(peak, &kB)
	kit.Check(t, err)
	size := float64(len(w.Read(filepath.Join(kit.Bin, "loopguard")))) / 1e6
	fmt.Printf("%-52s %8.1f MB%s\n", "a pass's peak resident memory", kB/1000, against(kB/1000, 10))
	fmt.Printf("%-52s %8.1f MB%s\n", "the binary", size, against(size, 8))
}
