// Package journal is a run's record on disk, in its own folder of the workspace.
package journal

import (
	"cmp"
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/host"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/snapshot"
)

// Status is where a run stands.
type Status string

// A run whose process was killed is stored as Running, and read as Interrupted.
const (
	Running     Status = "running"
	Done        Status = "done"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
)

// Options is what the user asked for, with every default filled in.
type Options struct {
	Task      string        `json:"task"`
	Dir       string        `json:"dir"` // where it was started, from the workspace root
	Planner   string        `json:"planner,omitempty"`
	Worker    string        `json:"worker"`
	Reviewers []string      `json:"reviewers,omitempty"`
	Verify    string        `json:"verify,omitempty"`
	MaxRounds int           `json:"max_rounds"`
	Timeout   time.Duration `json:"timeout_ns"`
	MaxTime   time.Duration `json:"max_time_ns"`
	MaxCost   float64       `json:"max_cost,omitempty"`
	// IdleTimeout is 0 for the default.
	IdleTimeout time.Duration `json:"idle_timeout_ns,omitempty"`
	// Allow is the user's choice of what the worker may run, and Narrow the project's.
	Allow  []string `json:"allow,omitempty"`
	Narrow []string `json:"narrow,omitempty"`
	// Command is set, in place of all the rest, for another loop runner that run_loop wraps.
	Command []string `json:"command,omitempty"`
}

// Access is what the worker may run.
type Access struct {
	Shell    bool     `json:"shell"` // any command
	Commands []string `json:"commands,omitempty"`
	Guarded  bool     `json:"guarded"`
	Why      string   `json:"why,omitempty"`
}

// Run is one run's record. It is rewritten whole, in one step, as each step starts and ends.
type Run struct {
	V       store.Version `json:"v"`
	ID      string        `json:"id"`
	Status  Status        `json:"status"`
	Options Options       `json:"options"`
	Started time.Time     `json:"started"`
	Updated time.Time     `json:"updated"`
	Spent   time.Duration `json:"spent_ns"` // the time for which it has really been running
	Steps   []Step        `json:"steps"`
	// Retried is how many steps there were when a failed run was last resumed: their idle rounds are forgiven.
	Retried int `json:"retried,omitempty"`
	// Undone is how many steps there were at the last undo: what they verified and approved is no longer there.
	Undone   int               `json:"undone,omitempty"`
	Changes  []snapshot.Change `json:"changes,omitempty"`
	Reason   string            `json:"reason,omitempty"` // why it is not done, or is waiting
	Hint     string            `json:"hint,omitempty"`
	Needs    *Needs            `json:"needs,omitempty"`
	Requests []Request         `json:"requests,omitempty"` // that were open when it ended
	Warnings []string          `json:"warnings,omitempty"`
	Access   *Access           `json:"access,omitempty"`
	// Stopped means that it was a person who interrupted it, which is no crash.
	Stopped bool `json:"stopped,omitempty"`
	// NotesAtEnd is how many notes there were when it was found to be done. One more has Reopened it.
	NotesAtEnd int  `json:"notes_at_end,omitempty"`
	Reopened   bool `json:"reopened,omitempty"`
	// PID and Born identify the process that runs it.
	PID  int       `json:"pid"`
	Born time.Time `json:"born"`

	Root string `json:"-"`
}

// Kind is what a step does.
type Kind string

// The kinds, in the order in which they first run.
const (
	Baseline Kind = "baseline"
	Plan     Kind = "plan"
	Work     Kind = "work"
	Verify   Kind = "verify"
	Review   Kind = "review"
)

// Role is who carries out a step of that kind.
func (k Kind) Role() call.Role {
	return cmp.Or(map[Kind]call.Role{Plan: call.Planner, Work: call.Worker, Review: call.Reviewer}[k], call.Verify)
}

// IsAgents reports whether that is an agent.
func (k Kind) IsAgents() bool { return k.Role() != call.Verify }

// Step is one attempt at a step. One that was cut short, or met a setback, is not Finished and is made again.
type Step struct {
	Kind     Kind          `json:"kind"`
	Round    int           `json:"round"`
	Reviewer int           `json:"reviewer,omitempty"` // its index in Options.Reviewers
	Started  time.Time     `json:"started"`
	Took     time.Duration `json:"took_ns"`
	Finished bool          `json:"finished"`
	Passed   bool          `json:"passed,omitempty"` // a verify passed, or a reviewer approved
	Verdict  bool          `json:"gave_verdict,omitempty"`
	Exit     int           `json:"exit,omitempty"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Silent   bool          `json:"silent,omitempty"` // it timed out after a long silence
	Agent    string        `json:"agent,omitempty"`
	Output   string        `json:"output,omitempty"` // its end
	Error    string        `json:"error,omitempty"`
	Failure  host.Class    `json:"failure,omitempty"`
	Until    time.Time     `json:"until,omitzero"` // when its usage limit is reset
	Needs    *Needs        `json:"needs,omitempty"`
	Refused  int           `json:"refused,omitempty"`
	Denied   []string      `json:"denied,omitempty"`   // a few of the refused calls
	Files    string        `json:"files,omitempty"`    // a few that it changed
	Unpriced bool          `json:"unpriced,omitempty"` // Cost lacks some or all of it
	Cost     float64       `json:"cost,omitempty"`
	Tokens   int64         `json:"tokens,omitempty"`
	Notes    int           `json:"notes,omitempty"` // how many of the user's notes reached it
	Undone   bool          `json:"undone,omitempty"`
	Before   snapshot.Tree `json:"before,omitempty"`
	After    snapshot.Tree `json:"after,omitempty"`
}

// Finished lists the finished steps of a kind.
func (r *Run) Finished(kind Kind) []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return !s.Finished || s.Kind != kind })
}

// InRound lists the finished steps of a kind in one round.
func (r *Run) InRound(kind Kind, round int) []Step {
	return slices.DeleteFunc(r.Finished(kind), func(s Step) bool { return s.Round != round })
}

// LastReview is the latest finished review by one of the reviewers.
func (r *Run) LastReview(reviewer int) (Step, bool) {
	for _, s := range slices.Backward(r.Steps) {
		if s.Finished && s.Kind == Review && s.Reviewer == reviewer {
			return s, true
		}
	}
	return Step{}, false
}

// Progress counts the finished steps.
func (r *Run) Progress() int {
	return len(slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return !s.Finished }))
}

// Rounds counts the rounds that have begun.
func (r *Run) Rounds() int {
	if len(r.Steps) == 0 {
		return 0
	}
	return r.Steps[len(r.Steps)-1].Round
}

// Spans lists what the work steps of a round changed, or with 0 those of all rounds.
func (r *Run) Spans(round int) []snapshot.Span {
	var spans []snapshot.Span
	for _, s := range r.Steps {
		if s.After != "" && s.After != s.Before && (round == 0 || s.Round == round) {
			spans = append(spans, snapshot.Span{Before: s.Before, After: s.After})
		}
	}
	return spans
}

// Standing lists the spans of all work steps that have not been undone. Those that changed nothing
// are among them, so that the last one ends with the files as the last worker left them.
func (r *Run) Standing() []snapshot.Span {
	var spans []snapshot.Span
	for _, s := range r.Steps {
		if s.After != "" && !s.Undone {
			spans = append(spans, snapshot.Span{Before: s.Before, After: s.After})
		}
	}
	return spans
}

// Unclosed is the work step that has no snapshot after it, because it is running or was killed.
func (r *Run) Unclosed() *Step {
	if n := len(r.Steps); n > 0 && r.Steps[n-1].Before != "" && r.Steps[n-1].After == "" {
		return &r.Steps[n-1]
	}
	return nil
}

// Usage adds up what the agents reported.
func (r *Run) Usage() (cost float64, tokens int64) {
	for _, s := range r.Steps {
		cost, tokens = cost+s.Cost, tokens+s.Tokens
	}
	return cost, tokens
}
