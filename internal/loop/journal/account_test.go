package journal

import "testing"

func TestTheAccountIsOfTheWholeTask(t *testing.T) {
	const conflict = "a conflict"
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
	}
	for _, test := range tests {
		r, round := &Run{}, 0
		for _, words := range test.rounds {
			if words == conflict {
				r.Steps = append(r.Steps, Step{Kind: Merge, Round: round, Finished: true, Conflicts: []string{"a"}})
				continue
			}
			round++
			r.Steps = append(r.Steps, Step{Kind: Work, Round: round, Finished: true, Output: words})
		}
		if done, leftOpen := r.Account(); done != test.done || leftOpen != test.leftOpen {
			t.Errorf("%q: got %q and %q", test.rounds, done, leftOpen)
		}
	}
}
