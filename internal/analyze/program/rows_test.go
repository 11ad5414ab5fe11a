package program_test

import (
	"slices"
	"strings"
	"testing"

	"loopguard/test/kit"
)

// A rowCase is a command with its effects, and a twin that looks like it and has none.
type rowCase struct{ Command, Effects, Twin string }

func rowCases(t *testing.T) []rowCase {
	var cases []rowCase
	for line := range strings.Lines(kit.Seeds(t, "cases/rows.jsonl")[0]) {
		cases = append(cases, kit.Decode[rowCase](t, line))
	}
	return cases
}

func TestRowCases(t *testing.T) {
	for _, c := range rowCases(t) {
		if c.Effects == "" || c.Twin == "" {
			t.Errorf("%s: a case needs effects and a twin", c.Command)
		}
		for text, want := range map[string]string{c.Command: c.Effects, c.Twin: ""} {
			p := analyse(text)
			if got := describe(p); got != want || p.Problems != nil {
				t.Errorf("%s\n got: %s %v\nwant: %s", text, got, p.Problems, want)
			}
		}
	}
}

func TestEveryRowHasACaseThatFailsWithoutIt(t *testing.T) {
	cases := slices.DeleteFunc(rowCases(t), func(c rowCase) bool { return describe(analyse(c.Command)) != c.Effects })
	for _, row := range start().Rows() {
		needsRow := func(c rowCase) bool {
			if !row.IsNamedIn(c.Command) {
				return false
			}
			p := start()
			p.Drop(row)
			p.RunShell(c.Command, "")
			return describe(p) != c.Effects
		}
		if !slices.ContainsFunc(cases, needsRow) {
			t.Errorf("no case in testdata/cases/rows.jsonl needs the row for: %s", row.Call)
		}
	}
}
