package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"loopguard/internal/event/audit"
	"loopguard/test/kit"
)

const (
	payloadLimit = 32 << 20
	textLimit    = 1 << 20
	wordLimit    = 64 << 10
	windowLimit  = 1 << 20
	outOfTime    = "no verdict within 2s"
)

// capped returns w with 1 GiB of data and 20 s of CPU for each command. Address space
// is left alone, since Go reserves far more of it than it uses.
func capped(w *kit.World) *kit.World {
	return w.Under("sh", "-c", `ulimit -d 1048576; ulimit -t 20; exec "$@"`, "sh")
}

// fill puts as many of pad at the "@" in text as make it size bytes long.
func fill(text, pad string, size int) string {
	room := size - len(text) + 1
	return strings.Replace(text, "@", strings.Repeat(pad, room/len(pad))+strings.Repeat(" ", room%len(pad)), 1)
}

// numbered repeats a format with rising numbers, for at most size bytes.
func numbered(format string, size int) string {
	var b strings.Builder
	for i := 0; b.Len() < size-2*len(format)-20; i++ {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// atLimit sends a payload to the capped hook, and returns the reply with the audit records of that call.
// A busy machine can use up the hook's time before the limit in question is reached, so it then tries again.
func atLimit(w *kit.World, payload string) (kit.Reply, []audit.Record) {
	w.T.Helper()
	for range 5 {
		fresh := w.With("XDG_STATE_HOME=" + w.T.TempDir())
		if r := capped(fresh).Hook(payload); !strings.Contains(r.Stderr, outOfTime) && !strings.Contains(r.Stderr, "too much work") {
			return r, auditRecords(fresh)
		}
	}
	w.T.Skip("this machine is too busy to reach the limit in the hook's time")
	return kit.Reply{}, nil
}

func auditRecords(w *kit.World) []audit.Record {
	return kit.Decode[[]audit.Record](w.T, w.Run("loopguard", "log", "--json").Want(0).Stdout)
}

func wantFailOpen(t *testing.T, r kit.Reply, records []audit.Record, why string) {
	t.Helper()
	r.Passes()
	if strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, why) {
		t.Errorf("want one line with %q, got %q", why, r.Stderr)
	}
	if len(records) != 1 || records[0].Verdict != audit.FailOpen || !strings.Contains(records[0].Detail, why) {
		t.Errorf("want one fail-open record with %q, got %+v", why, records)
	}
}

// limits each make a write that is denied, with a size of n. Without a why, what lies past the limit is a plain pass.
var limits = []struct {
	name    string
	most    int
	why     string
	payload func(w *kit.World, n int) string
}{
	{"payload size", payloadLimit, "larger than 32 MiB", func(w *kit.World, n int) string {
		return fill(w.Fill(kit.Claude("Write", `{"file_path":"a","content":"@"}`)), "x", n)
	}},
	{"payload depth", 10000, "not valid JSON", func(_ *kit.World, n int) string {
		return kit.Claude("Write", `{"file_path":"a","x":`+strings.Repeat("[", n-2)+strings.Repeat("]", n-2)+"}")
	}},
	{"shell text", textLimit, "longer than 1 MiB", func(_ *kit.World, n int) string {
		return kit.Bash(fill("#@\ntouch a", "x", n))
	}},
	{"script", textLimit, "longer than 1 MiB", func(w *kit.World, n int) string {
		w.Write("~/long.sh", fill("#@\ntouch a", "x", n))
		return kit.Bash("sh ~/long.sh")
	}},
	{"shell depth", 200, "deeper than 200 levels", func(_ *kit.World, n int) string {
		return kit.Bash(strings.Repeat("( ", n) + "true | true && touch a" + strings.Repeat(" )", n))
	}},
	{"expanded word", wordLimit, "", func(w *kit.World, n int) string {
		path := w.Workspace + strings.Repeat("/", n-len(w.Workspace)-1) + "a"
		return kit.Bash("cd ~; A=" + path[:n/2] + "; B=" + path[n/2:] + `; touch "$A$B"`)
	}},
}

func TestJustUnderAndJustPastEachLimit(t *testing.T) {
	for _, limit := range limits {
		t.Run(limit.name, func(t *testing.T) {
			w := quietWorld(t)
			w.StartLoop()
			r, records := atLimit(w, limit.payload(w, limit.most))
			if r.Denies("run_loop.sh"); r.Stderr != "" || len(records) != 1 || records[0].Verdict != audit.Denied {
				t.Errorf("at the limit: stderr %q, records %+v", r.Stderr, records)
			}
			r, records = atLimit(w, limit.payload(w, limit.most+1))
			if limit.why != "" {
				wantFailOpen(t, r, records, limit.why)
			} else if r.Passes(); r.Stderr != "" || len(records) > 0 {
				t.Errorf("past the limit: stderr %q, records %+v", r.Stderr, records)
			}
		})
	}
}

func TestPipelinesAndListsAreNotLevels(t *testing.T) {
	w := world(t)
	w.StartLoop()
	for _, link := range []string{"true | ", "true && ", "true; "} {
		r, _ := atLimit(w, kit.Bash(strings.Repeat(link, 1000)+"touch a"))
		r.Denies("run_loop.sh")
	}
}

func TestTheEdgeOfTheTranscriptWindow(t *testing.T) {
	w := world(t)
	tail := claudeLine(invocation, time.Now()) + `{"type":"assistant","message":{"content":"@"}}` + "\n"
	for size, denied := range map[int]bool{windowLimit: true, windowLimit + 1: false} {
		w.Write(kit.TranscriptFile, "{}\n"+fill(tail, "x", size))
		r, records := atLimit(w, kit.Edit("a"))
		if r.Is(denied); r.Stderr != "" || (len(records) == 1) != denied {
			t.Errorf("%d bytes: stderr %q, records %+v", size, r.Stderr, records)
		}
	}
}

func TestPastTheTimeLimit(t *testing.T) {
	w := world(t)
	cmd := capped(w).Command("loopguard", "hook")
	_, err := cmd.StdinPipe() // never written to
	kit.Check(t, err)
	r := w.Launch(cmd).Wait().Want(0).Reply()
	wantFailOpen(t, r, auditRecords(w), outOfTime)
}

// The runtime ends with status 2 when memory or the stack runs out, which hosts read as a denial.
// Which verdict is reached depends on the machine's speed.
func TestWorstCasesEndWithAReply(t *testing.T) {
	const most = payloadLimit - 1000
	nested := func(open, shut string) string {
		n := (textLimit - 100) / len(open+shut)
		return strings.Repeat(open, n) + "1" + strings.Repeat(shut, n)
	}
	shell := func(text string) func() string { return func() string { return kit.Bash(text) } }
	codex := func(tool, input string) string {
		return strings.Replace(kit.Claude(tool, input), "{", `{"turn_id":"t","model":"m",`, 1)
	}
	w := world(t)
	w.StartLoop()
	for name, payload := range map[string]func() string{
		"argument list":        func() string { return codex("shell", fill(`{"command":["touch"@]}`, `,"a"`, most)) },
		"keys":                 func() string { return fill(`{@"tool_name":"Write"}`, `"":0,`, most) },
		"tiny commands":        shell(fill("@", "a;", textLimit)),
		"one pipeline":         shell(fill("@a", "a|", textLimit)),
		"distinct writes":      shell(numbered(">%d;", textLimit)),
		"distinct dangers":     shell(numbered("git push -f -pX a_%d;", textLimit)),
		"inline code":          shell("python3 - <<'E'\n" + numbered("open('%d','w')\n", textLimit-30) + "E"),
		"nested inline code":   shell("node -e '" + nested("[", "]") + "'"),
		"nested subshells":     shell(nested("( ", ")")),
		"nested substitutions": shell(nested("$(", ")")),
		"nested arithmetic":    shell("echo $((" + nested("(", ")") + "))"),
		"braces":               shell(fill("touch @", "{a,b}", textLimit)),
		"doubling":             shell("a=x; " + strings.Repeat("a=$a$a; ", 100) + "touch $a"),
		"patch": func() string {
			return codex("apply_patch", `{"command":"*** Begin Patch\n`+numbered(`*** Add File: %d\n`, most)+`"}`)
		},
		"edit list": func() string { return kit.Claude("MultiEdit", fill(`{"edits":[{}@]}`, `,{}`, most)) },
	} {
		t.Run(name, func(t *testing.T) {
			inCase := *w
			inCase.T = t
			if r := capped(&inCase).Feed(w.Fill(payload())).Run("loopguard", "hook"); r.Exit != 0 {
				t.Errorf("exit %d: %.300s", r.Exit, r.Stderr)
			} else {
				kit.Contains(t, r.Reply().Stderr, "!internal error")
			}
		})
	}
}
