package loop

import (
	"fmt"
	"strings"
	"testing"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
)

// runWith reads a history. Each step belongs to the round of the last work step. Work makes a new tree, unless it is
// "idle" or goes "back" to the first that was made. It returns the present too.
func runWith(history string, notes int) (*journal.Run, situation) {
	r := &journal.Run{Options: journal.Options{Verify: "v", Planner: "p", Reviewers: []string{"a", "b"}, MaxRounds: 4}}
	name, made := tree.Name("start"), 0
	fresh := func() tree.Name { made++; return tree.Name(fmt.Sprint(made)) }
	now := situation{notes: notes}
	for word := range strings.FieldsSeq(history) {
		word, isCut := strings.CutPrefix(word, "cut-")
		s := journal.Step{Round: len(r.Finished(journal.Work)), Finished: !isCut, Before: name, Verify: r.Options.Verify}
		switch word {
		case "edit":
			name = fresh()
		case "undo":
			name, r.StepsAtLastUndo = "start", len(r.Steps)
		case "resume":
			r.StepsAtLastResume = len(r.Steps)
		case "retry":
			r.StepsAtLastResume, r.StepsAtLastRetry = len(r.Steps), len(r.Steps)
		case "command":
			r.Options.Verify = "other"
		case "reviewers":
			r.Options.Reviewers = []string{"a", "c"}
		case "trespass":
			now.changedProtected = []string{"tests/a"}
		case "base", "typo":
			s.Kind = journal.Baseline
		case "plan":
			s.Kind = journal.Plan
		case "work", "noted":
			s.Kind, name = journal.Work, fresh()
		case "idle":
			s.Kind = journal.Work
		case "back":
			s.Kind, name = journal.Work, "1"
		case "format":
			s.Kind, s.Passed, name = journal.Verify, true, fresh()
		case "regenerate":
			s.Kind, s.Passed, name = journal.Verify, true, "start"
		case "pass", "fail", "missing":
			s.Kind, s.Passed = journal.Verify, word == "pass"
		case "checks":
			now.hasChangedChecks = true
		case "alone":
			r.Options.Reviewers = nil
		case "accept":
			_, end := next(r, situation{tree: name, worked: name != "start", hasChangedChecks: now.hasChangedChecks})
			r.Accepted = append(r.Accepted, journal.Acceptance{Kind: end.needs.Kind, Tree: name})
		case "goodbase":
			s.Kind, s.Passed = journal.Baseline, true
		case "crash":
			s.Kind, s.Exit, name = journal.Work, 1, fresh()
		case "nochange":
			s.Kind, s.NoChange = journal.Work, "it is right"
		case "repass", "refail":
			s.Kind, s.Passed, s.Before = journal.Recheck, word == "repass", ""
		case "approve", "justify", "revise", "mute":
			s.Kind, s.GaveVerdict, s.Before = journal.Review, word != "mute", ""
			s.Passed = word == "approve" || word == "justify"
			if word == "justify" {
				s.Justified = "the test was wrong"
			}
			if last := r.Steps[len(r.Steps)-1]; last.Kind == journal.Review {
				s.Reviewer = 1
			}
			s.Agent = r.Options.Reviewers[s.Reviewer]
		}
		if word == "typo" || word == "missing" {
			s.Exit, s.Output = 127, "sh: 1: "+s.Verify+": not found"
		}
		if s.Kind == journal.Work {
			s.Round++
			s.Notes = strings.Count(word, "noted")
		}
		if s.JudgedTree = name; s.Kind.MayChangeTree() {
			s.After = name
		}
		if s.Kind != "" {
			r.Steps = append(r.Steps, s)
		}
	}
	now.tree, now.worked = name, name != "start"
	return r, now
}

func TestNext(t *testing.T) {
	for _, test := range []struct {
		history string
		notes   int
		want    string // the start of a step with its round and reviewer, or of a status with its reason
	}{
		{"", 0, "baseline 0 0"},
		{"base", 0, "plan 0 0"},
		{"base plan", 0, "work 1 0"},
		{"cut-work", 0, "work 1 0"},
		{"work", 0, "verify 1 0"},
		{"work cut-pass", 0, "verify 1 0"},
		{"work fail", 0, "work 2 0"},
		{"work fail cut-work", 0, "work 2 0"},
		{"work pass", 0, "review 1 0"},
		{"work pass revise", 0, "review 1 1"},
		{"work pass approve approve", 0, "done"},
		{"work pass approve mute", 0, "work 2 0"},
		{"work pass approve revise work pass approve", 0, "review 2 1"},
		{"work pass approve approve undo resume pass", 0, "work 2 0"},
		{"work pass approve approve", 1, "work 2 0"},
		{"noted pass approve approve", 1, "done"},
		{"work fail work fail work fail work pass approve approve", 1, "done"},
		{"idle pass", 0, "work 2 0"},
		{"idle pass idle pass", 0, "failed the worker changed nothing in two rounds"},
		{"idle pass idle pass", 1, "work 3 0"},
		{"idle pass idle pass retry", 0, "work 3 0"},
		{"work fail idle pass", 0, "review 2 0"},
		{"base work fail work fail work fail work fail", 0, "failed verify fails, as it already did before the run: it printed nothing\nit has had its 4"},
		{"work fail work fail work fail work pass approve mute", 0, "failed a reviewer gave no verdict"},
		{"work fail work fail work fail work pass revise mute", 0, "failed a reviewer asks for changes\na reviewer gave no verdict: it printed nothing\nit has had"},
		{"work fail work fail work fail work pass approve mute retry", 0, "review 4 1"},

		// Evidence holds only for what it saw.
		{"work pass approve resume", 0, "review 1 1"},
		{"work pass approve edit resume", 0, "verify 1 0"},
		{"work pass approve edit resume pass", 0, "review 1 0"},
		{"work pass approve approve command resume", 0, "verify 1 0"},
		{"work pass approve approve command resume fail", 0, "work 2 0"},
		{"work pass approve approve reviewers resume", 0, "review 1 1"},
		{"work fail resume", 0, "work 2 0"},
		{"work fail edit resume", 0, "verify 1 0"},
		{"work pass revise edit", 0, "work 2 0"},
		{"work format", 0, "verify 1 0"},
		{"work format pass", 0, "review 1 0"},
		{"work format format", 0, "review 1 0"},
		{"work format fail", 0, "work 2 0"},
		{"work regenerate pass", 0, "work 2 0"},
		{"work trespass", 0, "work 2 0"},
		{"work pass approve approve trespass", 0, "work 2 0"},

		// A pass that depends on changed checks needs someone's word.
		{"work checks fail", 0, "work 2 0"},
		{"work checks pass", 0, "recheck 1 0"},
		{"work checks pass cut-repass", 0, "recheck 1 0"},
		{"work checks pass repass approve approve", 0, "done"},
		{"work checks pass repass edit resume pass", 0, "recheck 1 0"},
		{"work checks pass refail", 0, "review 1 0"},
		{"work checks pass refail justify justify", 0, "done"},
		{"work checks pass refail justify approve", 0, "failed verify passes only with the changed checks"},
		{"work checks pass refail justify revise", 0, "work 2 0"},
		{"work checks pass justify justify refail", 0, "review 1 0"},
		{"alone work checks pass refail", 0, "failed verify passes only with the changed checks"},
		{"alone work checks pass refail retry", 0, "recheck 1 0"},
		{"alone work checks pass refail retry", 1, "work 2 0"},
		{"alone work checks pass refail accept retry", 0, "done"},
		{"alone work checks pass refail accept edit retry pass refail", 0, "failed verify passes only"},

		{"nochange fail", 0, "work 2 0"},
		{"nochange pass approve approve", 0, "done"},
		{"nochange pass approve revise", 0, "work 2 0"},
		{"alone nochange pass", 0, "failed the worker found nothing to change"},
		{"alone nochange pass accept retry", 0, "done"},

		{"alone goodbase crash pass", 0, "work 2 0"},
		{"alone goodbase crash pass idle pass", 0, "done"},
		{"alone base crash pass", 0, "done"},
		{"goodbase crash pass", 0, "review 1 0"},

		{"typo", 0, "failed the verify command was not found"},
		{"typo retry", 0, "baseline 0 0"},
		{"base work missing", 0, "work 2 0"},
		{"base work fail command retry missing", 0, "failed the verify command was not found"},

		{"work fail work fail back fail", 0, "failed verify passed before the run and fails now: it printed nothing\nit is going in a circle: round 3 made the tree that round 1"},
		{"work fail work fail back pass", 0, "review 3 0"},
		{"work fail work fail back fail", 1, "work 4 0"},
		{"work fail work fail retry back fail", 0, "work 4 0"},
		{"work fail idle fail", 0, "work 3 0"},
	} {
		step, end := next(runWith(test.history, test.notes))
		got := fmt.Sprint(step.Kind, " ", step.Round, " ", step.Reviewer)
		if end.status != "" {
			got = string(end.status) + " " + end.reason
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("after %q with %d notes: %s", test.history, test.notes, got)
		}
	}
}
