package journal

import (
	"cmp"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/call"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
)

// This file holds the record of one step.

// Kind is what a step does.
type Kind string

// The kinds, in the order in which they first run.
const (
	Setup    Kind = "setup"
	Baseline Kind = "baseline"
	Plan     Kind = "plan"
	Work     Kind = "work"
	Verify   Kind = "verify"
	// Recheck runs the verify command once more, with the checks as they were at the start of the run.
	Recheck Kind = "recheck"
	Review  Kind = "review"
	// Merge puts a task's work on the tip of its backlog's branch, in the task's own checkout.
	Merge Kind = "land"
	// Landing commits a task's work, verifies that commit in the landing checkout, and makes it the tip.
	Landing Kind = "commit"
)

// Role is who carries out a step of that kind.
func (k Kind) Role() call.Role {
	return cmp.Or(map[Kind]call.Role{Plan: call.Planner, Work: call.Worker, Review: call.Reviewer}[k], call.Verify)
}

// IsVerify reports whether a step of this kind runs the verify command.
func (k Kind) IsVerify() bool { return k == Baseline || k == Verify }

// RunsAgent reports whether an agent, and not a shell command, carries out a step of this kind.
func (k Kind) RunsAgent() bool { return k.Role() != call.Verify }

// MayChangeTree reports whether what changes during a step of this kind belongs to the run.
func (k Kind) MayChangeTree() bool { return k == Baseline || k == Work || k == Verify || k == Merge }

// Step is one attempt at a step. An attempt that was cut short, or met a failure such as a usage limit, is not
// Finished, and the step is made again.
type Step struct {
	Kind            Kind               `json:"kind"`
	Round           int                `json:"round"`
	Reviewer        int                `json:"reviewer,omitempty"` // its index in Options.Reviewers
	Started         time.Time          `json:"started"`
	Took            time.Duration      `json:"took_ns"`
	Finished        bool               `json:"finished"`
	Passed          bool               `json:"passed,omitempty"` // a verify passed, or a reviewer approved
	GaveVerdict     bool               `json:"gave_verdict,omitempty"`
	Exit            int                `json:"exit,omitempty"`
	TimedOut        bool               `json:"timed_out,omitempty"`
	Silent          bool               `json:"silent,omitempty"` // it timed out after a long silence
	Stuck           string             `json:"stuck,omitempty"`  // the call that the worker was ended for repeating
	Agent           string             `json:"agent,omitempty"`
	Output          string             `json:"output,omitempty"` // cut to what a prompt can hold
	Error           string             `json:"error,omitempty"`
	Failure         agent.FailureClass `json:"failure,omitempty"`
	Until           time.Time          `json:"until,omitzero"` // when its usage limit is reset
	Needs           *Needs             `json:"needs,omitempty"`
	RefusedCount    int                `json:"refused,omitempty"`
	RefusedExamples []string           `json:"denied,omitempty"`      // a few of the refused calls
	RefusalFix      string             `json:"refusal_fix,omitempty"` // for a refusal that no setting lifts
	Files           string             `json:"files,omitempty"`       // a few of the changed files, as a phrase
	Unpriced        bool               `json:"unpriced,omitempty"`    // the agent did not report all of its cost
	Cost            float64            `json:"cost,omitempty"`
	Tokens          int64              `json:"tokens,omitempty"`
	Notes           int                `json:"notes,omitempty"` // how many of the user's notes reached it
	Undone          bool               `json:"undone,omitempty"`
	Before          tree.Name          `json:"before,omitempty"`
	After           tree.Name          `json:"after,omitempty"`

	// BeforeRoot and AfterRoot go with Before and After to make up the two checkpoints of Span.
	BeforeRoot blob.ID `json:"before_root,omitzero"`
	AfterRoot  blob.ID `json:"after_root,omitzero"`
	Head       string  `json:"head,omitempty"` // the user's branch and commit before it
	// JudgedTree and Verify are the tree that the step judged and the run's VerifyID at the time. The step's result
	// counts only for those.
	JudgedTree tree.Name `json:"saw,omitempty"`
	Verify     string    `json:"verify,omitempty"`
	// From and Conflicts are the tree that a Merge step took the work from, and the files that it could not merge.
	From      tree.Name `json:"from,omitempty"`
	Conflicts []string  `json:"conflicts,omitempty"`
	// Conflict has the rest of what is known of them.
	Conflict *Conflict `json:"conflict,omitempty"`
	// Objection is why a Landing step did not even try to commit. Error has that too, or what failed.
	Objection string `json:"objection,omitempty"`

	// Checks lists the files that a Recheck step put back or set aside.
	Checks []string `json:"checks,omitempty"`
	// Justified is the reason that a review gave after "TESTS: JUSTIFIED", or "" if it had no such line.
	Justified string `json:"justified,omitempty"`
	// NoChange is the reason that a worker gave after "NO CHANGE:", or "" if it had no such line.
	NoChange string `json:"no_change,omitempty"`
}

// Span returns the checkpoints before and after a step that may change the tree.
func (s Step) Span() tree.Span {
	return tree.Span{
		Before: tree.Checkpoint{Name: s.Before, Root: s.BeforeRoot},
		After:  tree.Checkpoint{Name: s.After, Root: s.AfterRoot},
	}
}

// Open records the checkpoint before the step.
func (s *Step) Open(before tree.Checkpoint) { s.Before, s.BeforeRoot = before.Name, before.Root }

// Close records the checkpoint after the step.
func (s *Step) Close(after tree.Checkpoint) { s.After, s.AfterRoot = after.Name, after.Root }
