package agent

import (
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"loopguard/internal/host"
	"loopguard/test/kit"
)

// captured is when the errors were.
var captured = time.Date(2026, 12, 25, 15, 33, 13, 0, time.UTC)

const terminated = 143

// hearing is a Listener with all that it has told.
type hearing struct {
	*Listener
	told    []string // one line for each activity that is not printed text
	printed strings.Builder
	gaveUp  int
}

func listen(a Agent) *hearing {
	h := &hearing{}
	h.Listener = a.Listen(Task{}, func(a Activity) {
		switch a.Kind {
		case Printed:
			h.printed.WriteString(a.Text)
		case Called:
			h.told = append(h.told, "> "+a.Subject)
		case Returned:
			h.told = append(h.told, strings.TrimSpace(fmt.Sprintf("< %s: %s %s", a.Subject, a.Outcome, a.Text)))
		case Said:
			h.told = append(h.told, "said "+a.Text)
		}
	}, func() { h.gaveUp++ })
	if h.stream != nil {
		h.stream.now = func() time.Time { return captured }
	}
	return h
}

func feed(w io.Writer, output string) { _, _ = io.WriteString(w, output) } // a Listener never fails

func TestTheCapturedStreams(t *testing.T) {
	w := enter(t)
	for name, want := range map[string]struct {
		exit3, edit string
		cost        float64
	}{
		"claude":   {"failed exit 3", "failed String to replace", 0.01692},
		"codex":    {"failed exit 3", "succeeded", 0},
		"gemini":   {"succeeded", "failed Could not find", 0},
		"copilot":  {"failed exit 3", "failed No match found", 0},
		"qwen":     {"failed exit 3", "failed Failed to edit", 0},
		"opencode": {"failed exit 3", "failed Could not find", 0.01278},
	} {
		h := listen(builtin(name))
		w.Write(filepath.Join(h.stream.privateDir, "usage.json"), w.Fixture("headless/copilot/usage-output-file.json"))
		feed(h, w.Fixture("headless/"+name+"/stream.jsonl"))
		a, told := h.Answer(0), strings.Join(h.told, "\n")
		start := "> echo out\n< echo out: succeeded\n> echo err >&2; exit 3\n< echo err >&2; exit 3: " + want.exit3
		if !strings.HasPrefix(told, start) || strings.Index(told, "said") != len(told)-len("said All done.") {
			t.Errorf("%s told:\n%s", name, told)
		}
		kit.Contains(t, told, "< "+w.Path("a.txt")+": "+want.edit)
		if a.Text != "All done." || a.Tokens != 6300 || a.Failure.Class != "" || h.printed.Len() > 0 ||
			fmt.Sprintf("%.5f", a.Cost) != fmt.Sprintf("%.5f", want.cost) || a.Priced != (want.cost > 0) {
			t.Errorf("%s: %+v, and printed %q", name, a, h.printed.String())
		}
	}
}

// These were captured from one script: two commands, a read, an edit that finds nothing, and a denied command.
func TestTheCapturedStreamsWithADenial(t *testing.T) {
	w := enter(t)
	for name, want := range map[string]struct{ exit3, edit string }{
		"pi":    {"exit 3", "Could not find the exact text"},
		"kilo":  {"exit 3", "Could not find oldString"},
		"droid": {"Command failed (exit code: 3)", "Error: The text to replace was not found"},
		"cline": {"Command exited with code 3", "Editor operation failed"},
	} {
		h := listen(builtin(name))
		feed(h, w.Fixture("headless/"+name+"/stream.jsonl"))
		a := h.Answer(0)
		kit.Contains(t, strings.Join(h.told, "\n"), "> echo out\n< echo out: succeeded", "exit 3: failed "+want.exit3,
			"a.txt: succeeded", "a.txt: failed "+want.edit, "< touch denied: blocked Blocked: a rule", "said All done.")
		if a.Text != "All done." || a.Tokens != 12 || a.Failure.Class != "" || h.printed.Len() > 0 {
			t.Errorf("%s: %+v, and printed %q", name, a, h.printed.String())
		}

		h = listen(builtin(name))
		feed(h, w.Fixture("headless/"+name+"/error-401-stream.jsonl"))
		checkFailure(t, name, h.Answer(1).Failure, Failure{Class: Login, Message: "Invalid API key"})
	}
}

func TestAnExcerptOfAFileIsNotTheCauseOfAnExit(t *testing.T) {
	enter(t)
	h := listen(builtin("codex"))
	feed(h.Stderr(), "config.toml:22:2: duplicate key\n   |\n22 | [sandbox]\n   |  ^^^^^^^\n")
	kit.Contains(t, h.Answer(1).Failure.Message, "duplicate key")
}

func TestACrashOverASharedDatabaseIsWorthAnotherTry(t *testing.T) {
	enter(t)
	for _, name := range []string{"opencode", "kilo"} {
		h := listen(builtin(name))
		feed(h.Stderr(), "Error: Unexpected error\n\nFailed query: \n  CREATE TABLE `workspace` (\n  );\nparams: \n")
		if got := h.Answer(1).Failure; got.Class != Busy {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestKilosExitForARefusalIsNoFailure(t *testing.T) {
	const refusal = `{"type":"error","error":"run ended with an auto-rejected permission; pass --auto for autonomous use"}` + "\n"
	w := enter(t)
	h := listen(builtin("kilo"))
	feed(h, w.Fixture("headless/kilo/stream.jsonl")+refusal)
	if a := h.Answer(1); a.Exit != 0 || a.Failure.Class != "" || a.Text != "All done." {
		t.Errorf("after a refusal alone: %+v", a)
	}

	h = listen(builtin("kilo"))
	feed(h, w.Fixture("headless/kilo/error-401-stream.jsonl")+refusal)
	if a := h.Answer(1); a.Exit != 1 || a.Failure.Class != Login {
		t.Errorf("after a refusal and a real error: %+v", a)
	}
}

func TestRefusalsAndDenialsAreToldApart(t *testing.T) {
	w := enter(t)
	for _, name := range []string{"claude", "codex", "gemini", "copilot", "qwen", "opencode"} {
		h := listen(builtin(name))
		if name == "codex" {
			kit.Check(t, host.TraceIn(h.stream.privateDir).AddDenial("Bash", "echo DENYME"))
			kit.Check(t, host.TraceIn(h.stream.privateDir).AddDenial("apply_patch", "edit a"))
			feed(h.Stderr(), w.Fixture("headless/codex/refusals.stderr"))
			kit.Contains(t, strings.Join(h.told, "\n"), "< edit a: blocked")
		}
		feed(h, w.Fixture("headless/"+name+"/refusals.jsonl"))
		h.Answer(0)
		told := strings.Join(h.told, "\n")
		kit.Contains(t, told, "< echo DENYME: blocked Blocked: this would x", "< touch forbidden: refused",
			"< CI=1 sh -c 'mv a/b/c d': succeeded", "!DENYME: refused")
		if n := strings.Count(told, "> touch forbidden"); n != 1 {
			t.Errorf("%s: one call is told %d times", name, n)
		}
	}
}

func TestEveryCapturedErrorGetsItsClass(t *testing.T) {
	enter(t)
	classes := map[string]FailureClass{
		"401": Login, "badkey": Login, "500": Server, "529": Limit, "billing": Account,
		"ctx": Overflow, "rate": Limit, "usage": Limit,
	}
	words := map[string]string{
		"401": "API key|uthentication", "badkey": "API key not valid", "500": "error|high demand",
		"529": "verloaded|at capacity", "billing": "balance|billing", "ctx": "too long|context|token count",
		"rate": "ate limit|429|quota", "usage": "limit|quota",
	}
	silent := map[string]bool{"qwen/billing": true, "qwen/usage": true, "opencode/usage": true}
	waits := map[string]time.Duration{
		"claude/usage": 3*time.Hour - 13*time.Second, "codex/usage": 3*time.Hour - 13*time.Second,
		"gemini/rate": 2 * time.Second, "qwen/rate": time.Minute, "qwen/529": time.Minute,
	}
	files, _ := filepath.Glob(kit.Repo("testdata/headless/*/errors/*.json"))
	if len(files) != 42 {
		t.Fatalf("%d captures", len(files))
	}
	for _, file := range files {
		name, kind := filepath.Base(filepath.Dir(filepath.Dir(file))), strings.TrimSuffix(filepath.Base(file), ".json")
		capture := gjson.Parse((&kit.World{}).Read(file))
		h, exit := listen(builtin(name)), int(capture.Get("exit").Int())
		if capture.Get("exit").Str == "timeout" {
			exit = terminated
		}
		feed(h, capture.Get("stdout_tail").Str)
		feed(h.Stderr(), capture.Get("stderr_tail").Str)
		got, want := h.Answer(exit).Failure, Failure{}
		if !silent[name+"/"+kind] {
			want = Failure{Class: classes[kind], Message: words[kind]}
		}
		if wait := waits[name+"/"+kind]; wait > 0 {
			want.Until = captured.Add(wait)
		}
		checkFailure(t, name+"/"+kind, got, want)
	}
}

// checkFailure wants the message to have one of the phrases that | parts in want's.
func checkFailure(t *testing.T, name string, got, want Failure) {
	t.Helper()
	says := false
	for phrase := range strings.SplitSeq(want.Message, "|") {
		says = says || strings.Contains(got.Message, phrase)
	}
	if got.Class != want.Class || !got.Until.Equal(want.Until) || !says ||
		strings.ContainsAny(got.Message, "{}[]\n\x1b") {
		t.Errorf("%s: got %+v, want %+v", name, got, want)
	}
}

func TestFailuresInStreams(t *testing.T) {
	w := enter(t)
	fixture := func(name string) string { return w.Fixture("headless/" + name + "-stream.jsonl") }
	reset := time.Unix(1798224432, 0)
	const (
		refused = `{"type":"system","subtype":"api_retry","attempt":%d,"error_status":401,` +
			`"error":"authentication_failed"}` + "\n"
		speaks = `{"type":"assistant","message":{"content":[{"type":"text","text":"401: usage limit"}]}}` + "\n"
		retry  = `{"type":"retry","part":{"attempt":1,"message":%q,"next":%d}}` + "\n"
		cancel = `{"type":"result","status":"error","error":{"type":"FatalCancellationError"}}`
		busy   = `Attempt 1 failed with status 503. _ApiError: {"error":{"message":"It is overloaded."}}` + "\n"
	)
	for i, test := range []struct {
		agent, stdout, stderr string
		exit                  int
		want                  Failure
		gaveUp                int
	}{
		{"claude", fixture("claude/error-401"), "", 1, Failure{Class: Login, Message: "Invalid API key"}, 0},
		{
			"claude", fixture("claude/error-usage"), "", 1,
			Failure{Class: Limit, Message: "5-hour", Until: reset}, 0,
		},
		{
			"copilot", fixture("copilot/error-usage"), "", 1,
			Failure{Class: Limit, Message: "usage", Until: reset}, 1,
		},
		{"gemini", fixture("gemini/error-usage"), "", 173, Failure{Class: Limit, Message: "daily quota"}, 0},
		{
			"claude", fmt.Sprintf(refused+refused+refused, 1, 2, 3), "", terminated,
			Failure{Class: Login, Message: "401: authentication failed"}, 1,
		},
		{"claude", fmt.Sprintf(refused, 1) + speaks, "", terminated, Failure{}, 0},
		{
			"claude", `{"type":"result","is_error":true,"subtype":"error_max_budget_usd","errors":["Reached maximum"]}`,
			"", 1, Failure{Class: Budget, Message: "Reached maximum"}, 0,
		},
		{
			"gemini", `{"type":"result","status":"error","error":{"message":"[API Error: No.]"}}`, "", 145,
			Failure{Class: Login, Message: "No."}, 0,
		},
		{
			"gemini", "", "\x1b[31mIt is not trusted.\x1b[0m\n", 55,
			Failure{Class: Trust, Message: "trusted"}, 0,
		},
		{
			"gemini", "", "Set GEMINI_API_KEY.\nTry again!\n", 41,
			Failure{Class: Login, Message: "GEMINI_API_KEY"}, 0,
		},
		{"gemini", cancel, "", terminated, Failure{}, 0},
		{
			"gemini", cancel, busy,
			terminated, Failure{Class: Limit, Message: "It is overloaded."}, 0,
		},
		{
			"copilot", "", "Error: No authentication information found.\n\n  Run 'gh auth login'\n", 1,
			Failure{Class: Login, Message: "No authentication"}, 0,
		},
		{
			"opencode", fmt.Sprintf(retry, "The usage limit has been reached", reset.Unix()), "", terminated,
			Failure{Class: Limit, Message: "usage limit", Until: reset}, 1,
		},
		{
			"opencode", fmt.Sprintf(retry, "Sorry", 0), "", terminated,
			Failure{Class: Server, Message: "Sorry"}, 0,
		},
		{"codex", "", "error: disk quota exceeded\n", 1, Failure{Class: Other, Message: "disk quota"}, 0},
		{"codex", "", "", 7, Failure{Class: Other, Message: "exited with 7"}, 0},
		{"sh", "", "my usage limit is reached\n", 1, Failure{Class: Limit, Message: "my usage limit"}, 0},
		{"sh", "", "usage limit\nHTTP 401\n", 1, Failure{Class: Other, Message: "HTTP 401"}, 0},
		{"sh", "", "usage limit\n", 0, Failure{}, 0},
	} {
		h := listen(builtin(test.agent))
		feed(h.Stderr(), test.stderr)
		feed(h, test.stdout)
		checkFailure(t, fmt.Sprint(i, " ", test.agent), h.Answer(test.exit).Failure, test.want)
		if h.gaveUp != test.gaveUp {
			t.Errorf("%d %s: gave up %d times", i, test.agent, h.gaveUp)
		}
	}
}

func TestResetTimes(t *testing.T) {
	enter(t)
	for words, want := range map[string]string{
		"try again at 3:33 PM.":                "2026-12-25 15:33:00",
		"try again at 9:05 AM.":                "2026-12-26 09:05:00",
		"try again at Jan 3rd, 2027 6:33 PM.":  "2027-01-03 18:33:00",
		"resets Jan 2, 6pm (UTC)":              "2027-01-02 18:00:00",
		"resets Dec 27 at 6:30am":              "2026-12-27 06:30:00",
		"try again in 1 day 2 hours 5 minutes": "2026-12-26 17:38:13",
		"it will reset after 1m30s.":           "2026-12-25 15:34:43",
		"usage limit reached|1798224432":       "2026-12-25 18:47:12",
		"try again later, I am":                "0001-01-01 00:00:00",
	} {
		h := listen(builtin("codex"))
		feed(h, `{"type":"turn.failed","error":{"message":"usage limit: `+words+`"}}`)
		if got := h.Answer(1).Failure.Until.UTC().Format(time.DateTime); got != want {
			t.Errorf("%s: %s", words, got)
		}
	}
}

func TestTheUsageOfAStepThatWasCutOff(t *testing.T) {
	w := enter(t)
	cutOff := func(name string) Answer {
		stream := strings.TrimSpace(w.Fixture("headless/" + name + "/stream.jsonl"))
		h := listen(builtin(name))
		feed(h, stream[:strings.LastIndexByte(stream, '\n')+1])
		return h.Answer(terminated)
	}
	for _, name := range []string{"claude", "qwen"} {
		if a := cutOff(name); a.Tokens != 6300 || a.Priced || a.Text != "All done." {
			t.Errorf("%s: %+v", name, a)
		}
	}
	w.Write("~/.claude/projects/shop/cb977c02-4a50-4daa-9144-5e957886604f.jsonl",
		`{"type":"cost-state","totalCostUSD":0.5,"modelUsage":{"a":{"inputTokens":7000},"b":{"outputTokens":1}}}`)
	if a := cutOff("claude"); a.Tokens != 7001 || !a.Priced || a.Cost != 0.5 {
		t.Errorf("with its transcript: %+v", a)
	}
	w.Write("~/.gemini/tmp/shop/chats/session-T-b1c1f240.jsonl",
		strings.Repeat(`{"id":"a","tokens":{"total":2}}`+"\n", 2)+`{"id":"b","tokens":{"total":3}}`)
	if a := cutOff("gemini"); a.Tokens != 5 || a.Text != "All done." {
		t.Errorf("gemini: %+v", a)
	}
	w.Write("~/.codex/sessions/2026/12/25/rollout-T-01a2adda-8190-7ed2-a9b1-ab7d39b36d3a.jsonl",
		`{"payload":{"info":{"total_token_usage":{"total_tokens":18}}}}`+"\n{}\n")
	if a := cutOff("codex"); a.Tokens != 18 {
		t.Errorf("codex: %+v", a)
	}
}

func TestOtherFormsOfOutput(t *testing.T) {
	enter(t)
	const unknown = `{"type":"new"}` + "\n{broken\n"
	const piece = `{"type":"message","role":"assistant","delta":true,"content":%q}` + "\n"
	for _, test := range []struct{ agent, stdout, printed string }{
		{"claude", `{"result":"It is done."}`, ""},
		{"qwen", `[{"type":"system"},{"type":"result","result":"It is done."}]`, ""},
		{"gemini", "{\n \"response\": \"It is done.\"\n}", "{\n \"response\": \"It is done.\"\n}"},
		{"gemini", fmt.Sprintf(piece+"a notice\n"+piece, "It is", " done."), "a notice\n"},
		{"claude", unknown + `{"type":"result","result":"It is done."}`, unknown},
		{"copilot", "It is done.", "It is done."},
		{"sh", "It is done.", "It is done."},
	} {
		h := listen(builtin(test.agent))
		feed(h, test.stdout)
		if a := h.Answer(0); a.Text != "It is done." || a.Failure.Class != "" || h.printed.String() != test.printed {
			t.Errorf("%s %s: %+v, and printed %q", test.agent, test.stdout, a, h.printed.String())
		}
	}
}

func TestSilenceWaitsForAnOpenCall(t *testing.T) {
	enter(t)
	const call = `{"type":"tool_use","tool_id":"1"}` + "\n"
	for end, open := range map[string]bool{
		"": true, `{"type":"tool_result","tool_id":"1"}` + "\n": false, strings.Repeat("x", maxEvent+1): false,
	} {
		h := listen(builtin("gemini"))
		feed(h, call+end)
		time.Sleep(time.Millisecond)
		if (h.Silence() == 0) != open {
			t.Errorf("after %.40q: %s", end, h.Silence())
		}
	}
}

// A leak of even a tenth of what is printed would show. The end-to-end tests flood a whole run.
func TestAFloodIsNotKept(t *testing.T) {
	enter(t)
	const flood, bound = 256 << 20, 24 << 20
	long := strings.Repeat("é", 30_000)
	for name, piece := range map[string]func(i int) string{
		"an endless line": func(int) string { return "{" + long },
		"short lines": func(int) string {
			return strings.Repeat("a line of the usual length, which is no JSON\n", 999)
		},
		"open calls": func(i int) string {
			return fmt.Sprintf(`{"type":"tool_use","tool_id":"%d","parameters":{"command":"x","y":"%s"}}`+"\n", i, long)
		},
		"an endless message": func(int) string {
			return `{"type":"message","role":"assistant","content":"` + long + "\"}\n"
		},
	} {
		l := builtin("gemini").Listen(Task{}, func(a Activity) {
			if a.Kind == Printed && len(a.Text) > maxPrinted {
				t.Fatalf("%s: %d bytes at once", name, len(a.Text))
			}
		}, nil)
		for i, sent := 0, 0; sent < flood; i++ {
			text := piece(i)
			feed(l, text)
			sent += len(text)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		if memory.HeapAlloc > bound {
			t.Errorf("%s: %d MiB are kept", name, memory.HeapAlloc>>20)
		}
		l.Answer(0)
	}
}
