package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// standIn is a stand-in for an agent host: a shell under another name,
// which runs the hook on each payload that it is given.
type standIn struct {
	w       *kit.World
	process *kit.Process
	pid     string
}

const standInScript = `echo $$ >~/host-pid
until [ -e ~/calls/go ]; do sleep 0.02; done
for f in ~/calls/*.in; do sh -c 'loopguard hook; true' <"$f" >"$f.out" 2>"$f.err"; done`

func startStandIn(w *kit.World, name string, args ...string) *standIn {
	sh, err := exec.LookPath("sh")
	kit.Check(w.T, err)
	program := w.Path("~/opt/" + name)
	script := w.Write("~/opt/agent/cli.js", standInScript)
	w.Run("cp", sh, program).Want(0)
	// A PID namespace hides the test's own ancestors, which the guard would rightly protect.
	if exec.Command("sh", "-c", "unshare -rpf --mount-proc true").Run() == nil {
		w = w.Under("unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc",
			"sh", "-c", `"$@"; :`, "sh")
	}
	s := &standIn{w: w, process: w.Start(program, append([]string{script}, args...)...)}
	s.pid = fmt.Sprint(w.PID("~/host-pid"))
	return s
}

// judge returns the hook's decision on each command. The commands are never run.
func (s *standIn) judge(commands []string) []string {
	payloads := make([]string, len(commands))
	for i, command := range commands {
		payloads[i] = kit.Bash(command)
	}
	return s.answer(payloads)
}

// answer returns the hook's decision on each payload.
func (s *standIn) answer(payloads []string) []string {
	for i, payload := range payloads {
		payload = strings.ReplaceAll(payload, "{hostpid}", s.pid)
		payload = strings.Replace(payload, `"s1"`, kit.Quote(conversationOf(i)), 1)
		s.w.Write(fmt.Sprintf("~/calls/%d.in", i), s.w.Fill(payload))
	}
	s.w.Write("~/calls/go", "")
	r := s.process.Wait().Want(0)
	decisions := make([]string, len(payloads))
	for i := range payloads {
		r.Stdout = s.w.Read(fmt.Sprintf("~/calls/%d.in.out", i))
		decisions[i] = r.Reply().Decision
	}
	return decisions
}

func conversationOf(i int) string { return fmt.Sprint("case-", i) }

// stderr is what the hook said of command i. A hook that fails passes the call, and says so only there.
func (s *standIn) stderr(i int) string { return s.w.Read(fmt.Sprintf("~/calls/%d.in.err", i)) }

// rules maps each conversation to the rule that the audit log gives for it.
func (s *standIn) rules() map[string]string {
	rules := map[string]string{}
	for line := range strings.Lines(s.w.Read(auditFile)) {
		record := kit.Decode[struct{ Conversation, Rule string }](s.w.T, line)
		rules[record.Conversation] += record.Rule
	}
	return rules
}

type labelled struct {
	Guard, Kind, Command string
	Shell                string // "powershell", or empty for a POSIX shell
	Want                 string
	Rule                 string // the one that denies
	Problem              string // a part of the one line on stderr, if the command cannot be followed in full
}

func (c labelled) payload() string {
	if c.Shell == "powershell" {
		return kit.PowerShell(c.Command)
	}
	return kit.Bash(c.Command)
}

func (c labelled) check(t testing.TB, decision, rule, stderr string) {
	if decision == "ask" && c.Guard == "danger" {
		decision = "deny"
	}
	if decision != c.Want || rule != c.Rule {
		t.Errorf("%s: want %s %s, got %s %s: %s", c.Kind, c.Want, c.Rule, decision, rule, c.Command)
	}
	saysProblem := strings.Contains(stderr, c.Problem) && strings.Count(stderr, "\n") == 1
	if c.Problem == "" && stderr != "" || c.Problem != "" && !saysProblem {
		t.Errorf("%s: want %q on stderr, got %q: %s", c.Kind, c.Problem, stderr, c.Command)
	}
}

func TestLabelledCommandsInALoop(t *testing.T) {
	w := labelledWorld(t)
	w.StartLoop()
	wantLabelledVerdicts(w, "delegation")
}

func TestLabelledCommandsInAGateway(t *testing.T) {
	wantLabelledVerdicts(labelledWorld(t).With("_HERMES_GATEWAY=1"), "lifecycle")
}

func TestLabelledCommandsThatMayBeDangerous(t *testing.T) {
	wantLabelledVerdicts(labelledWorld(t), "danger")
}

// labelledWorld has the files, the stash and the uncommitted work that the labels take for granted.
func labelledWorld(t *testing.T) *kit.World {
	const files = "src/main.go src/index.ts docs/guide.md package.json go.mod Makefile"
	w := world(t).With("USER=dev")
	for name := range strings.FieldsSeq(files) {
		w.Write(name, "\n")
	}
	w.Write(".gitignore", ".env\n")
	w.Git("add", ".")
	w.Git("commit", "-qm", "more")
	w.Write("README.md", "stashed\n")
	w.Git("stash", "-q")
	for name := range strings.FieldsSeq("src/app.py src/main.go docs/guide.md src/new.py notes.txt .env") {
		w.Write(name, "the only copy\n")
	}
	return w
}

func wantLabelledVerdicts(w *kit.World, guard string) {
	cases, payloads := labelledFor(w, guard)
	host := startStandIn(w, "node")
	decisions := host.answer(payloads)
	rules := host.rules()
	for i, c := range cases {
		c.check(w.T, decisions[i], rules[conversationOf(i)], host.stderr(i))
	}
}

func labelledFor(w *kit.World, guard string) (cases []labelled, payloads []string) {
	files, _ := filepath.Glob(kit.Repo("testdata/cases/*.jsonl"))
	for _, file := range files {
		for line := range strings.Lines(w.Read(file)) {
			if c := kit.Decode[labelled](w.T, line); c.Guard == guard {
				cases = append(cases, c)
				payloads = append(payloads, c.payload())
			}
		}
	}
	if len(cases) == 0 {
		w.T.Fatal("no cases")
	}
	return cases, payloads
}

func TestExplainGivesOperationsAndNamesOnlySweepingDiscards(t *testing.T) {
	w := world(t)
	explain := func(command string) kit.Result { return w.Run("loopguard", "explain", "--json", command) }
	explain("echo a >>/t/a; rm /t/b").Want(0, `"writes":[{"op":"append","path":"/t/a"},{"op":"remove","path":"/t/b"}]`)
	explain("git checkout -- .").Want(0, `"discard work that is not committed"`)
	explain("git checkout -- a.go").Want(0, "!discard")
	explain("ls").Want(0, `"writes":[]`)
}
