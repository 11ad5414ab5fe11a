package loop

import (
	"fmt"
	"strings"
	"testing"

	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/snapshot"
)

// steps are what a history is written in. Each belongs to the round of the last work step.
var steps = map[string]journal.Step{
	"base":     {Kind: journal.Baseline, Finished: true},
	"plan":     {Kind: journal.Plan, Finished: true},
	"work":     {Kind: journal.Work, Finished: true, Before: "a", After: "b"},
	"noted":    {Kind: journal.Work, Finished: true, Before: "a", After: "b", Notes: 1},
	"idle":     {Kind: journal.Work, Finished: true, Before: "a", After: "a"},
	"cut-work": {Kind: journal.Work, Before: "a", After: "b"},
	"pass":     {Kind: journal.Verify, Finished: true, Passed: true},
	"fail":     {Kind: journal.Verify, Finished: true},
	"cut-pass": {Kind: journal.Verify, Passed: true},
	"approve":  {Kind: journal.Review, Finished: true, Passed: true, Verdict: true},
	"revise":   {Kind: journal.Review, Finished: true, Verdict: true},
	"mute":     {Kind: journal.Review, Finished: true},
}

func runWith(history string) *journal.Run {
	r := &journal.Run{Options: journal.Options{Verify: "v", Planner: "p", Reviewers: []string{"a", "b"}, MaxRounds: 3}}
	for word := range strings.FieldsSeq(history) {
		step := steps[word]
		step.Round = len(r.Finished(journal.Work))
		switch {
		case word == "undo":
			r.Undone = len(r.Steps)
			continue
		case word == "resume":
			r.Retried = len(r.Steps)
			continue
		case step.Kind == journal.Work:
			step.Round++
		}
		if step.Before != step.After {
			r.Changes = []snapshot.Change{{Path: "file"}}
		}
		r.Steps = append(r.Steps, step)
	}
	return r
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
		{"work pass approve approve undo", 0, "work 2 0"},
		{"work pass approve approve", 1, "work 2 0"},
		{"noted pass approve approve", 1, "done"},
		{"work fail work fail work pass approve approve", 1, "done"},
		{"idle pass", 0, "work 2 0"},
		{"idle pass idle pass", 0, "failed the worker changed nothing in two rounds"},
		{"idle pass idle pass", 1, "work 3 0"},
		{"idle pass idle pass resume", 0, "work 3 0"},
		{"work fail idle pass", 0, "review 2 0"},
		{"base work fail work fail work fail", 0, "failed it has had its 3 rounds\nverify fails, as it already did"},
		{"work fail work fail work pass approve mute", 0, "failed it has had its 3 rounds\na reviewer gave no verdict"},
	} {
		step, end := next(runWith(test.history), test.notes)
		got := fmt.Sprint(step.Kind, " ", step.Round, " ", step.Reviewer)
		if end.status != "" {
			got = string(end.status) + " " + end.reason
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("after %q with %d notes: %s", test.history, test.notes, got)
		}
	}
}
