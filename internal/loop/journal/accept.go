package journal

import (
	"errors"
	"fmt"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
)

// ErrNothingToAccept means that a run has not ended with a need that "run_loop accept" answers.
var ErrNothingToAccept = errors.New("there is nothing to accept")

// Acceptance is a person's answer to a need. It holds for one tree only.
type Acceptance struct {
	Kind NeedsKind `json:"kind"`
	Tree tree.Name `json:"tree"`
}

// Accept answers the need with which the run has ended, for the tree that it ended with.
func (r *Run) Accept() error {
	if !r.Needs.CanBeAccepted() {
		return fmt.Errorf("%w in run %s", ErrNothingToAccept, r.Ref())
	}
	r.Accepted = append(r.Accepted, Acceptance{Kind: r.Needs.Kind, Tree: r.TreeAtEnd})
	return nil
}

// The ways in which a person accepts, as AcceptedBy gives them.
const (
	ByCommand = "run_loop accept"
	ByFlag    = "--accept-changed-tests"
)

// ChangedChecks says which checks a run has changed and, if verify fails without that change, who has vouched for it.
type ChangedChecks struct {
	Files []string `json:"files"`
	// FirstPass means that verify also passes with the checks as they were at the start.
	FirstPass  bool            `json:"first_checks_pass"`
	Justified  []Justification `json:"justified,omitempty"`
	AcceptedBy string          `json:"accepted_by,omitempty"`
}

// Justification is a reviewer's reason why the checks had to change.
type Justification struct {
	Reviewer string `json:"reviewer"`
	Reason   string `json:"reason"`
}

// Lines describes the change for a report or a commit's message. A nil ChangedChecks has no lines.
func (c *ChangedChecks) Lines() []string {
	if c == nil {
		return nil
	}
	lines := []string{"Changed checks: " + text.Line(text.Few(c.Files, 20))}
	if c.FirstPass {
		return append(lines, "Verify also passes with the first checks.")
	}
	lines = append(lines, "Verify fails with the first checks.")
	for _, j := range c.Justified {
		reviewer := text.Clip(text.Line(j.Reviewer), 40)
		lines = append(lines, fmt.Sprintf("The reviewer %s justified the change. TESTS: JUSTIFIED: %s",
			reviewer, text.Line(strings.Join(strings.Fields(j.Reason), " "))))
	}
	if c.AcceptedBy != "" {
		lines = append(lines, "The user accepted the change, with "+c.AcceptedBy+".")
	}
	return lines
}
