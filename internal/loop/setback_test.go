package loop

import (
	"slices"
	"strings"
	"testing"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

func TestSetback(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	attempt := func(class agent.FailureClass) journal.Step {
		return journal.Step{Kind: journal.Review, Started: start, Failure: class, Error: "the cause"}
	}
	times := func(n int, class agent.FailureClass) []journal.Step {
		return slices.Repeat([]journal.Step{attempt(class)}, n)
	}
	reset := attempt(agent.Limit)
	reset.Until = start.Add(3 * time.Hour)
	asks := []journal.Step{{Kind: journal.Work, Needs: &journal.Needs{Kind: journal.Question, Text: "which?"}}}
	finished := []journal.Step{{Finished: true}}
	for name, test := range map[string]struct {
		attempts []journal.Step
		notes    int
		wait     time.Duration
		reason   string
	}{
		"a finished step":               {attempts: finished},
		"a limit":                       {attempts: times(1, agent.Limit), wait: 2 * time.Second},
		"a limit is never given up":     {attempts: times(100, agent.Limit), wait: 15 * time.Minute},
		"a limit with a reset time":     {attempts: []journal.Step{reset}, wait: 3*time.Hour + resetMargin},
		"the fifth server error":        {attempts: times(5, agent.Server), wait: 32 * time.Second},
		"the sixth":                     {attempts: times(6, agent.Server), reason: "the reviewer failed 6 times in a row: the cause"},
		"stalls count with them":        {attempts: append(times(3, agent.Server), times(3, stalled)...), reason: "the reviewer failed 6 times in a row: the cause"},
		"limits do not":                 {attempts: append(times(9, agent.Limit), attempt(agent.Server)), wait: 2 * time.Second},
		"a finished step starts afresh": {attempts: slices.Concat(times(5, agent.Server), finished, times(1, agent.Server)), wait: 2 * time.Second},
		"any other failure":             {attempts: times(1, agent.Other), reason: "the reviewer failed: the cause"},
		"a question":                    {attempts: asks, reason: "the worker asks: which?"},
		"a question that a note met":    {attempts: asks, notes: 1},
	} {
		wait, end := planRetry(test.attempts, test.notes)
		if got := max(0, wait.Until.Sub(start)); got != test.wait || end.reason != test.reason {
			t.Errorf("%s: waits %s, and ends with %q", name, got, end.reason)
		}
	}
}

func TestQuestion(t *testing.T) {
	for answer, want := range map[string]string{
		"BLOCKED: which port?":                         "which port?",
		"I looked.\r\n\r\n**BLOCKED:** which?\r\n":     "which?",
		"Done so far.\n**BLOCKED**: a or b?\n- a\n- b": "a or b?\n- a\n- b",
		"```\nBLOCKED: which?\n```\n":                  "which?",
		"BLOCKED:":                                     "it is blocked, and does not say by what",
		"Blocked: this would force-push.":              "",
		"I added the state BLOCKED: to the enum.":      "",
		"BLOCKED: at first.\n\nThen I found the way.":  "",
	} {
		if got := question(answer); got != want {
			t.Errorf("%q asks %q, want %q", answer, got, want)
		}
	}
}

func TestFailureLine(t *testing.T) {
	// The line that says what failed is marked with ">".
	for _, output := range []string{
		"# shop\n>./main.go:4:2: undefined: x\nFAIL\tshop [build failed]\nFAIL\nmake: *** [Makefile:2: test] Error 1",
		"E   assert 1 == 2\nt.py:3: AssertionError\n>FAILED t.py::test_a - assert 1 == 2\n=== 1 failed in 0.1s ===",
		"lib/importlib/__init__.py:90: in import_module\n>E   ModuleNotFoundError: No module named 'a'\nERROR t.py",
		"F\n======\n>FAIL: test_a (t.T.test_a)\nAssertionError: 1 != 2\nRan 1 test\nFAILED (failures=1)",
		"running 2 tests\ntest handles_error ... ok\n>test adds ... FAILED\nerror: test failed, to rerun pass `--lib`",
		"ok 1 - reports errors\n>not ok 2 - adds\n# fail 1\nnpm error Lifecycle script failed",
		"FAIL src/a.test.js\n>\x1b[31m● sum › adds\x1b[0m\nTests: 1 failed\nTime: 1s",
		">src/a.ts(3,7): error TS2322: wrong type\nFound 1 error.",
		"a.c:1:1: warning: unused\n>a.c:3:5: error: expected ';'\nmake: *** [a.o] Error 1",
		">sh: 1: pytest: not found\nmake[1]: Leaving directory '/x'",
		"one\n>two\nmake: *** [test] Error 1",
	} {
		_, want, _ := strings.Cut("\n"+output, "\n>")
		want, _, _ = strings.Cut(text.WithoutColours(want), "\n")
		if got := failureLine(strings.Replace("\n"+output, "\n>", "\n", 1)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMessageThatIsCutOrSplitIsMadeWhole(t *testing.T) {
	for output, want := range map[string]string{
		"E   assert 10 == 20\nE   assert 3\nFAILED t.py::a - assert 1...\nFAILED t.py::b": "FAILED t.py::a - assert 10 == 20",
		"1 failing\n1) a\nb:\nAssertionError: it is falsy:\nassert(x)\nat f":              "a b: AssertionError: it is falsy: assert(x)",
		"go: downloading a v1\ngo: a@v1: missing go.sum entry; to add it:\n\tgo get a":    "go: a@v1: missing go.sum entry; to add it: go get a",
		"a.go:3:2: no module provides a; to add it:\n\tgo get a\nFAIL":                    "a.go:3:2: no module provides a; to add it: go get a",
	} {
		if got := failureLine(output); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMochaFailureHasItsSuiteAndItsError(t *testing.T) {
	const output = "  vary\n    1) sets it\n\n  3 passing (5ms)\n  1 failing\n\n  1) vary\n       with none\n" +
		"         sets it:\n     Error: got \"origin\"\n      at Context (test.js:3:1)\n"
	if got := failureLine(output); got != `vary with none sets it: Error: got "origin"` {
		t.Errorf("got %q", got)
	}
}

func TestAGoTestsFailureHasItsOwnMessage(t *testing.T) {
	const failed, message = "--- FAIL: TestA (0.00s)\n", "    a_test.go:3: got -1\n"
	const other, subtest = "=== RUN   TestB\n    b_test.go:9: other\n", "    --- FAIL: TestA/two (0.00s)\n"
	for _, output := range []string{
		failed + message + "FAIL\n",
		failed + subtest + message,
		"=== RUN   TestA\n" + message + failed + other,
		"=== RUN   TestA\n=== PAUSE TestA\n" + other + "=== CONT  TestA\n" + message + failed,
		"=== RUN   TestA/one\n    a_test.go:1: fine\n=== RUN   TestA/two\n" + message + failed + subtest,
	} {
		if got := failureLine(output); got != "--- FAIL: TestA (0.00s) a_test.go:3: got -1" {
			t.Errorf("got %q from:\n%s", got, output)
		}
	}
}
