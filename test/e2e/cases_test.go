package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// standIn is a stand-in for an agent host: a shell under another name, which runs the hook on each payload that it is given.
type standIn struct {
	w       *kit.World
	process *kit.Process
	pid     string
}

const standInScript = `echo $$ >~/host-pid
until [ -e ~/calls/go ]; do sleep 0.02; done
for f in ~/calls/*.in; do sh -c 'loopguard hook; true' <"$f" >"$f.out"; done`

func startStandIn(w *kit.World, name string, args ...string) *standIn {
	sh, err := exec.LookPath("sh")
	kit.Check(w.T, err)
	program := w.Path("~/opt/" + name)
	script := w.Write("~/opt/agent/cli.js", standInScript)
	w.Run("cp", sh, program).Want(0)
	// A PID namespace hides the test's own ancestors, which the guard would rightly protect.
	if hidden := w.Under("unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc", "sh", "-c", `"$@"; :`, "sh"); exec.Command("sh", "-c", "unshare -rpf --mount-proc true").Run() == nil {
		w = hidden
	}
	s := &standIn{w: w, process: w.Start(program, append([]string{script}, args...)...)}
	s.pid = fmt.Sprint(w.PID("~/host-pid"))
	return s
}

// judge returns the hook's decision on each command. The commands are never run.
func (s *standIn) judge(commands []string) []string {
	for i, command := range commands {
		payload := strings.Replace(kit.Bash(strings.ReplaceAll(command, "{hostpid}", s.pid)), `"s1"`, fmt.Sprintf(`"case-%d"`, i), 1)
		s.w.Write(fmt.Sprintf("~/calls/%d.in", i), s.w.Fill(payload))
	}
	s.w.Write("~/calls/go", "")
	r := s.process.Wait().Want(0)
	decisions := make([]string, len(commands))
	for i := range commands {
		r.Stdout = s.w.Read(fmt.Sprintf("~/calls/%d.in.out", i))
		decisions[i] = r.Reply().Decision
	}
	return decisions
}

type labelled struct{ Guard, Kind, Want, Command string }

func TestLabelledCommands(t *testing.T) {
	for _, guard := range []string{"delegation", "lifecycle", "danger"} {
		t.Run(guard, func(t *testing.T) {
			w := world(t).With("USER=dev")
			for name := range strings.FieldsSeq("src/main.go src/index.ts docs/guide.md package.json go.mod Makefile") {
				w.Write(name, "\n")
			}
			switch guard {
			case "delegation":
				w.StartLoop()
			case "lifecycle":
				w = w.With("_HERMES_GATEWAY=1")
			}
			cases, commands := labelledFor(w, guard)
			for i, got := range startStandIn(w, "node").judge(commands) {
				if c := cases[i]; got != c.Want && (got != "ask" || c.Want != "deny" || guard != "danger") {
					t.Errorf("%s: want %s, got %s: %s", c.Kind, c.Want, got, c.Command)
				}
			}
		})
	}
}

func labelledFor(w *kit.World, guard string) (cases []labelled, commands []string) {
	files, _ := filepath.Glob(kit.Repo("testdata/cases/*.jsonl"))
	for _, file := range files {
		for line := range strings.Lines(w.Read(file)) {
			if c := kit.Decode[labelled](w.T, line); c.Guard == guard {
				cases, commands = append(cases, c), append(commands, c.Command)
			}
		}
	}
	if len(cases) == 0 {
		w.T.Fatal("no cases")
	}
	return cases, commands
}
