package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"loopguard/internal/call"
	"loopguard/internal/host"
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
