package hook

import (
	"strings"
	"testing"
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
