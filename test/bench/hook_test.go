//go:build bench

package bench

import (
	"path/filepath"
	"strings"
	"testing"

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

func TestHook(t *testing.T) {
	quiet, looping := withTranscript(t, 0), kit.New(t)
	looping.StartLoop()
	read := func() string { return kit.Claude("Read", `{"file_path":"{ws}/src/app.py"}`) }
	edit := func() string { return kit.Edit("{ws}/src/app.py") }
	pipeline := func() string {
		return kit.Bash(`git log --oneline -20 2>&1 | grep -i "fix" | head -5 && go test ./... | tail -20`)
	}
	compare(t, 1000, []*subject{
		{name: "an empty static Go program", w: quiet, argv: []string{filepath.Join(kit.Bin, "empty")}, stdin: read},
		hook("a read", quiet, read, false),
		hook("an edit", quiet, edit, false),
		hook("an edit, 50 MB transcript", withTranscript(t, 50<<20), edit, false),
		hook("a shell pipeline", quiet, pipeline, false),
		hook("a shell pipeline in a loop", looping, pipeline, false),
		hook("an edit in a loop", looping, edit, true),
	})
}
