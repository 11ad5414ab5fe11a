package loop

import (
	"io"
	"slices"
	"strings"
	"testing"
)

// pick gives a picker some output in pieces that end within lines, as a pipe does.
func pick(output string) string {
	picker := newFailurePicker()
	for piece := range slices.Chunk([]byte(output), 1000) {
		_, _ = picker.Write(piece)
	}
	return picker.text()
}

func TestAFailureIsPickedFromAmongPasses(t *testing.T) {
	for runner, test := range map[string]struct{ failure, other string }{
		"go": {"--- FAIL: TestAdd (0.00s)\n    a_test.go:3: got -1\n", "ok  \tshop/errors\t0.1s\n"},
		"go -v": {
			"    a_test.go:3: got -1\n--- FAIL: TestAdd (0.00s)\n",
			"=== RUN   TestError\n    b_test.go:9: error: as expected\n--- PASS: TestError (0.00s)\n",
		},
		"go build": {"# shop\n./a.go:4:2: undefined: x\n", "2030/01/01 cannot reach the cache\n"},
		"pytest":   {">       assert add(1, 2) == 3\nE       assert -1 == 3\n", "a.py:3: DeprecationWarning: old\n"},
		"node":     {"not ok 1 - adds\n  error: |-\n    -1 !== 3\n", "ok 2 - fails\n  ---\n  duration_ms: 1\n  ...\n"},
		"jest":     {"  ● adds\n\n    Expected: 3\n    Received: -1\n", "  ✓ reports an error\n"},
		"gcc":      {"a.c:61:20: error: ‘x’ undeclared\n   61 | return x;\n", "a.c:1:18: warning: unused variable\n"},
		"a script": {"Traceback (most recent call last):\nKeyError: 'port'\n", "copying a file\n"},
		"unknown":  {"the sum is -1\n", "ok 1 - errors\n"},
	} {
		others := strings.Repeat(test.other, 2000)
		got := pick(others + test.failure + others + "the summary")
		if !strings.Contains(got, test.failure) || !strings.HasSuffix(got, "the summary") || len(got) > maxOutput {
			t.Errorf("%s: picked %d bytes:\n%s", runner, len(got), got)
		}
	}
}

func TestPickingIsBounded(t *testing.T) {
	for _, piece := range []string{"--- FAIL: TestA\n", "error\nok 1\n", "no newline ", "\n", "ok 1\n", "\xff\x00"} {
		picker := newFailurePicker()
		for range 100 {
			_, _ = io.WriteString(picker, strings.Repeat(piece, 1000))
		}
		kept := len(picker.partial) + len(picker.recent) + len(picker.named.lines) + len(picker.suspected.lines)
		if got := picker.text(); got == "" || len(got) > maxOutput+len(gapMark) || kept > maxOutput {
			t.Errorf("%q: picked %d bytes, and kept %d things", piece, len(got), kept)
		}
	}
}

func TestAShortOutputIsShownWhole(t *testing.T) {
	if got := pick("ok 1\n\x1b[31mnot ok 2\x1b[0m\n"); got != "ok 1\nnot ok 2\n" {
		t.Errorf("got %q", got)
	}
}

func TestFailedTestsAreCountedByTheRunnersOwnSum(t *testing.T) {
	for output, want := range map[string]int{
		"FAILED a.py::x\n===== 4 failed, 275 passed in 0.5s =====\n":             4,
		"FAILED a.py::x\n4 failed, 275 passed in 0.5s\n":                         4,
		"Test Suites: 1 failed, 1 total\nTests:       3 failed, 9 total\n":       3,
		" Test Files  1 failed (1)\n      Tests  2 failed | 1 passed (3)\n":      2,
		"  8 passing (4ms)\n  2 failing\n\n  1) adds:\n  Error: 7 failed\n":      2,
		"not ok 1 - adds\n# pass 1\n# fail 5\n":                                  5,
		"test result: FAILED. 3 passed; 2 failed; 0 ignored\n":                   2,
		"--- FAIL: TestA (0s)\n    --- FAIL: TestA/b (0s)\n--- FAIL: TestC (0s)": 2,
		"--- FAIL: TestA (0s)\n--- FAIL: TestC (0s)\n" + gapMark:                 0,
		"a.c:1:1: error: 3 failed attempts\n":                                    0,
	} {
		if got := countFailedTests(output); got != want {
			t.Errorf("got %d, want %d, for:\n%s", got, want, output)
		}
	}
}
