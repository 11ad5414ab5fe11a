package journal

import (
	"strings"
	"testing"
)

func TestTheAccountIsOfTheWholeTask(t *testing.T) {
	const conflict, fails, passes, idle = "a conflict", "verify fails", "verify passes", "idle: "
	tests := []struct {
		rounds         []string
		done, leftOpen string
	}{
		{[]string{"Added the flag.\nCOMMIT: feat: flag\n"}, "Added the flag.", ""},
		{[]string{"Added the flag.", conflict, "Resolved the conflict."}, "Added the flag.", ""},
		{[]string{"Added the flag.", "Mended its test.", "Mended its test."}, "Added the flag.\n\nMended its test.", ""},
		{[]string{"Added -q.\nLEFT OPEN: the docs", "Renamed it.\r\n**ACCOUNT:** Added --quiet."}, "Added --quiet.", ""},
		{[]string{"Added it.\n\n**LEFT OPEN:** the docs\nand the man page"}, "Added it.", "the docs\nand the man page"},
		{[]string{"Added it.\nLEFT OPEN: Nothing."}, "Added it.", ""},
		{
			[]string{"Fixed lib.js. I did not touch the copy in cli.js. Tests pass."},
			"Fixed lib.js. I did not touch the copy in cli.js. Tests pass.", "I did not touch the copy in cli.js.",
		},
		{[]string{"The old code did not check for nil."}, "The old code did not check for nil.", ""},
		{[]string{"I could not fetch it.", fails, "Fetched.", passes}, "I could not fetch it.\n\nFetched.", ""},
		{[]string{"A.\nLEFT OPEN: docs", fails, "B.", passes}, "A.\n\nB.", "docs"},
		{[]string{"A.", "B.", "A."}, "B.\n\nA.", ""},
		{[]string{"Added it.", idle + "No way.", idle + "Still no way."}, "Added it.\n\nStill no way.", ""},
	}
	for _, test := range tests {
		r, round := &Run{}, 0
		for _, words := range test.rounds {
			if words == conflict {
				r.Steps = append(r.Steps, Step{Kind: Merge, Round: round, Finished: true, Conflicts: []string{"a"}})
				continue
			}
			if words == fails || words == passes {
				r.Steps = append(r.Steps, Step{Kind: Verify, Round: round, Finished: true, Passed: words == passes})
				continue
			}
			round++
			work := Step{Kind: Work, Round: round, Finished: true, Before: "old", After: "new"}
			if work.Output = strings.TrimPrefix(words, idle); work.Output != words {
				work.After = work.Before
			}
			r.Steps = append(r.Steps, work)
		}
		if done, leftOpen := r.Account(); done != test.done || leftOpen != test.leftOpen {
			t.Errorf("%q: got %q and %q", test.rounds, done, leftOpen)
		}
	}
}
