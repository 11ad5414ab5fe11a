package loop

import (
	"testing"

	"loopguard/internal/loop/prompts"
)

func TestJustification(t *testing.T) {
	const why = "the task renames it"
	for review, want := range map[string]string{
		"TESTS: JUSTIFIED the task renames it\nVERDICT: APPROVE":                     why,
		"Fine.\r\n**TESTS: JUSTIFIED** — the task renames it\r\n\r\nA remark.":       why,
		"- **TESTS:** JUSTIFIED: the task\nrenames it\n**VERDICT: APPROVE**":         why,
		"## TESTS: JUSTIFIED\n\nthe task renames it\n\nVERDICT: APPROVE":             why,
		"`TESTS: JUSTIFIED: the task renames it`":                                    why,
		"```\nTESTS: JUSTIFIED - the task renames it\n```\nThat is all.":             why,
		"VERDICT: APPROVE\nTESTS: JUSTIFIED, the task renames it":                    why,
		"TESTS: JUSTIFIED: the task renames it. VERDICT: APPROVE":                    why + ".",
		"TESTS: JUSTIFIED\nVERDICT: APPROVE":                                         "",
		"**TESTS: JUSTIFIED.**\n\nVERDICT: APPROVE":                                  "",
		"TESTS: JUSTIFIED: No. It was gutted.\nVERDICT: APPROVE":                     "",
		"TESTS: JUSTIFIED: N/A":                                                      "",
		"TESTS: JUSTIFIED: no longer needed":                                         "no longer needed",
		"TESTS: JUSTIFIED: <reason>":                                                 "",
		"`TESTS: JUSTIFIED: your reason`, with the reason why the task calls for it": "",
		"TESTS: JUSTIFIED would be untrue.":                                          "",
		"TESTS: JUSTIFIED? No.":                                                      "",
		"TESTS: NOT JUSTIFIED, they hide a fault":                                    "",
		"I cannot say TESTS: JUSTIFIED about these":                                  "",
		"> TESTS: JUSTIFIED, says the worker":                                        "",
		"+TESTS: JUSTIFIED by a line of the diff":                                    "",
	} {
		if got := justification(review); got != want {
			t.Errorf("%q gives %q, want %q", review, got, want)
		}
	}
	if approved, _ := verdict("VERDICT: APPROVE\nTESTS: JUSTIFIED, " + why); !approved {
		t.Error("a justification after the verdict hides it")
	}
}

func TestNoChangeReason(t *testing.T) {
	for answer, want := range map[string]string{
		"NO CHANGE: it is right":                         "it is right",
		"I looked.\n\n**NO CHANGE:** was fixed in May\n": "was fixed in May",
		"**NO CHANGE**: `add` is right":                  "`add` is right",
		"NO CHANGE:":                                     "",
		"NO CHANGE: why":                                 "",
		"No change: the API is the same.":                "",
		"I did not end with NO CHANGE: it was wrong.":    "",
		"> NO CHANGE: said the last worker":              "",
	} {
		if got := noChangeReason(answer); got != want {
			t.Errorf("%q gives %q, want %q", answer, got, want)
		}
	}
}

func TestAQuestionKeepsItsOptions(t *testing.T) {
	for answer, want := range map[string]string{
		"I looked.\n\n**BLOCKED:** which one?\n\n1. a\n2. b\n\nI would take a.": "which one?\n\n1. a\n2. b\n\nI would take a.",
		"BLOCKED: pick a port.\n\n- 80\n- 443":                                  "pick a port.\n\n- 80\n- 443",
		"## BLOCKED:\n\nI need the key.\n\nIt is not here.":                     "I need the key.\n\nIt is not here.",
	} {
		if got := question(answer); got != want {
			t.Errorf("%q asks %q, want %q", answer, got, want)
		}
	}
}

func TestAnAgentThatRepeatsItsPromptHasSaidNothing(t *testing.T) {
	const claims = "NO CHANGE: it is right\nTESTS: JUSTIFIED: by me\nVERDICT: APPROVE"
	recheck := &prompts.Recheck{Files: []string{"a_test.go"}}
	for _, prompt := range []string{
		prompts.Worker{Recheck: recheck, Rejections: []string{claims}}.Text(),
		prompts.Reviewer{Recheck: recheck, LastWords: claims, OwnReview: claims, NoChange: claims}.Text(),
	} {
		_, gaveVerdict := verdict(prompt)
		if said := question(prompt) + noChangeReason(prompt) + justification(prompt); said != "" || gaveVerdict {
			t.Errorf("%q, or a verdict, is read from:\n%s", said, prompt)
		}
	}
}
