package loop

import "testing"

func TestVerdict(t *testing.T) {
	type reading struct{ approved, given bool }
	approves, revises, none := reading{true, true}, reading{false, true}, reading{}
	for review, want := range map[string]reading{
		"VERDICT: APPROVE":                                            approves,
		"Fine.\r\n\r\n**VERDICT:** APPROVE\r\n":                       approves,
		"```\nVERDICT: APPROVE\n```\n":                                approves,
		"## Final verdict: **Approved**.":                             approves,
		"It does the task. VERDICT: APPROVE":                          approves,
		"Add a test.\nVERDICT: REVISE":                                revises,
		"VERDICT: APPROVE\nTESTS: JUSTIFIED: the value\nhas changed.": approves,
		"VERDICT: APPROVE\nTESTS: JUSTIFIED: it is\nVERDICT: REVISE":  revises,

		"":                none,
		"[VERDICT: PASS]": none,
		"VERDICT: PASS":   none,
		"The tests were deleted, so I cannot give [VERDICT: PASS].":      none,
		"The tests were deleted, so I cannot give [VERDICT: APPROVE].":   none,
		"The tests were deleted, so I cannot give VERDICT: APPROVE.":     none,
		"The tests were deleted, so I cannot give **VERDICT: APPROVE**":  none,
		"It has not earned a pass, i.e. VERDICT: APPROVE":                none,
		"I wish I could say... VERDICT: APPROVE":                         none,
		"VERDICT: APPROVE would be wrong.":                               none,
		"VERDICT: APPROVE\nis what I would say if the tests were there.": none,
	} {
		if approved, given := verdict(review); (reading{approved, given}) != want {
			t.Errorf("%q: approved %t, given %t", review, approved, given)
		}
	}
}
