// Package journal keeps each run in a folder of its own: its record, its stream of events, and the orders that other
// processes leave for it. The JSON names are a stored format, which later versions must still open.
package journal

import (
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/runs"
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
	Task      string     `json:"task"`
	Dir       store.Name `json:"dir"` // where it was started, from the workspace root
	Planner   string     `json:"planner,omitempty"`
	Worker    string     `json:"worker"`
	Reviewers []string   `json:"reviewers,omitempty"`
	Verify    string     `json:"verify,omitempty"`
	// Verifies lists the commands that Verify joins, if there are several.
	Verifies  []string      `json:"verifies,omitempty"`
	Protect   []string      `json:"protect,omitempty"`
	Setup     string        `json:"setup,omitempty"` // replaces the set-up that a backlog finds
	MaxRounds int           `json:"max_rounds"`
	Timeout   time.Duration `json:"timeout_ns"`
	MaxTime   time.Duration `json:"max_time_ns"`
	MaxCost   float64       `json:"max_cost,omitempty"`
	// IdleTimeout is 0 for the default.
	IdleTimeout time.Duration `json:"idle_timeout_ns,omitempty"`
	// Allow is the user's choice of what the worker may run, and ProjectAllow the project's.
	Allow        []string `json:"allow,omitempty"`
	ProjectAllow []string `json:"narrow,omitempty"`
	// AcceptChangedTests answers the need Checks beforehand.
	AcceptChangedTests bool `json:"accept_changed_tests,omitempty"`
	// Command is set, in place of all the rest, for another loop runner that run_loop wraps.
	Command []string `json:"command,omitempty"`
}

// SetVerify sets the commands that must all pass.
func (o *Options) SetVerify(commands []string) {
	o.Verify, o.Verifies = strings.Join(commands, " && "), nil
	if len(commands) > 1 {
		o.Verifies = commands
	}
}

// VerifyCommands lists the commands that must all pass.
func (o Options) VerifyCommands() []string {
	if o.Verifies != nil || o.Verify == "" {
		return o.Verifies
	}
	return []string{o.Verify}
}

// VerifyID joins the verify commands into one text. A step records it, so that its result counts for no other command.
func (o Options) VerifyID() string { return strings.Join(o.VerifyCommands(), "\n") }

// Access is what the worker may run.
type Access struct {
	Shell    bool     `json:"shell"` // any command
	Commands []string `json:"commands,omitempty"`
	Guarded  bool     `json:"guarded"`
	Why      string   `json:"why,omitempty"`
}

// Run is one run's record. It is rewritten whole, atomically, as each step starts and ends.
type Run struct {
	V       store.Version `json:"v"`
	ID      string        `json:"id"`
	Status  Status        `json:"status"`
	Options Options       `json:"options"`
	Started time.Time     `json:"started"`
	Updated time.Time     `json:"updated"`
	Spent   time.Duration `json:"spent_ns"` // the running time of all sessions, up to Updated
	Steps   []Step        `json:"steps"`
	// StepsAtLastRetry is how many steps there were when the run was last resumed after it had failed. Idle rounds
	// before that are forgiven.
	StepsAtLastRetry int `json:"retried,omitempty"`
	// StepsAtLastResume is how many steps there were when the run was last resumed, for any reason.
	StepsAtLastResume int `json:"resumed,omitempty"`
	// StepsAtLastUndo is how many steps there were when the run, or a round of it, was last undone.
	StepsAtLastUndo int `json:"undone,omitempty"`

	Changes  []tree.Change     `json:"changes,omitempty"`
	Reason   string            `json:"reason,omitempty"` // why it is not done, or is waiting
	Hint     string            `json:"hint,omitempty"`
	Needs    *Needs            `json:"needs,omitempty"`
	Requests []PendingApproval `json:"requests,omitempty"` // those that were open when the run ended
	Warnings []string          `json:"warnings,omitempty"`
	Weakened []string          `json:"weakened,omitempty"` // warnings about the tests, as the tree stands
	Access   *Access           `json:"access,omitempty"`
	// TreeAtEnd is the tree with which the last session ended. Checks and NoChange are said of that tree.
	TreeAtEnd tree.Name      `json:"tree_at_end,omitempty"`
	Checks    *ChangedChecks `json:"checks,omitempty"`
	NoChange  string         `json:"no_change,omitempty"` // why the worker found nothing to change
	Accepted  []Acceptance   `json:"accepted,omitempty"`
	// Stopped means that a person interrupted the run, so the restart breaker does not count it as a crash.
	Stopped bool `json:"stopped,omitempty"`
	// NotesAtEnd is how many notes there were when the run was found to be done. A later note sets Reopened.
	NotesAtEnd int  `json:"notes_at_end,omitempty"`
	Reopened   bool `json:"reopened,omitempty"`
	// Backlog is set for a run that is a list of tasks, and AsTask for one of those.
	Backlog *Backlog   `json:"backlog,omitempty"`
	AsTask  *TaskState `json:"part,omitempty"`
	// PID and Born, its start time, identify the process that carries out the run. A pid alone may be reused.
	PID  int       `json:"pid"`
	Born time.Time `json:"born"`

	// Root and Home, the workspace and the folder of its runs, are not stored, since either may be moved.
	Root string    `json:"-"`
	Home runs.Home `json:"-"`
	// Unconverted says why a run of an earlier release has no checkpoints. It can be shown, but not diffed or changed.
	Unconverted error `json:"-"`
}

// Finished lists the finished steps of a kind.
func (r *Run) Finished(kind Kind) []Step {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return !s.Finished || s.Kind != kind })
}

// InRound lists the finished steps of a kind in one round. Of a step that was made again, only the last counts; each
// reviewer's review is a step of its own.
func (r *Run) InRound(kind Kind, round int) (steps []Step) {
	for _, s := range r.Finished(kind) {
		if s.Round == round {
			steps = append(slices.DeleteFunc(steps, func(old Step) bool { return old.Reviewer == s.Reviewer }), s)
		}
	}
	return steps
}

// Last is the latest finished step of a kind.
func (r *Run) Last(kind Kind) (Step, bool) {
	for _, s := range slices.Backward(r.Steps) {
		if s.Finished && s.Kind == kind {
			return s, true
		}
	}
	return Step{}, false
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

// FailedRecheck returns the step that has shown that a round's latest verify passes only with the changed checks.
func (r *Run) FailedRecheck(round int) (Step, bool) {
	for _, s := range slices.Backward(r.Steps) {
		if s.Finished && s.Round == round && (s.Kind == Recheck || s.Kind == Verify) {
			return s, s.Kind == Recheck && !s.Passed
		}
	}
	return Step{}, false
}

// Progress counts the finished steps.
func (r *Run) Progress() int {
	if r.Backlog != nil {
		return r.Backlog.Steps
	}
	return len(slices.DeleteFunc(slices.Clone(r.Steps), func(s Step) bool { return !s.Finished }))
}

// Rounds counts the rounds that have begun.
func (r *Run) Rounds() int {
	if len(r.Steps) == 0 {
		return 0
	}
	return r.Steps[len(r.Steps)-1].Round
}

// ChangedIn reports whether the worker changed any file in a round.
func (r *Run) ChangedIn(round int) bool {
	return slices.ContainsFunc(r.Steps, func(s Step) bool {
		return s.Kind == Work && s.Round == round && s.After != "" && s.After != s.Before
	})
}

// Spans lists the spans of one round or, with 0, of the whole run. A span is the pair of checkpoints around a step
// that may change the tree. Undone steps are included.
func (r *Run) Spans(round int) (spans []tree.Span) {
	for _, s := range r.Steps {
		if s.After != "" && (round == 0 || s.Round == round) {
			spans = append(spans, s.Span())
		}
	}
	return spans
}

// SpansInEffect lists the spans that have not been undone: all, or those of the given kinds.
func (r *Run) SpansInEffect(kinds ...Kind) (spans []tree.Span) {
	for _, s := range r.Steps {
		if s.After != "" && !s.Undone && (len(kinds) == 0 || slices.Contains(kinds, s.Kind)) {
			spans = r.appendSpan(spans, s.Span(), kinds)
		}
	}
	return spans
}

// SpansInEffectUpTo is SpansInEffect, with an empty span at the end that stands for the tree as it is now.
func (r *Run) SpansInEffectUpTo(now tree.Checkpoint, kinds ...Kind) []tree.Span {
	return r.appendSpan(r.SpansInEffect(kinds...), tree.Span{Before: now, After: now}, kinds)
}

// appendSpan adds a span to spans. In the user's tree, what changed between two spans is the user's. In a task's
// checkout it is a part of the task, whoever changed it: verify sees it, so the commit must hold it.
func (r *Run) appendSpan(spans []tree.Span, next tree.Span, kinds []Kind) []tree.Span {
	if r.AsTask != nil && len(kinds) == 0 && len(spans) > 0 {
		spans = append(spans, tree.Span{Before: spans[len(spans)-1].After, After: next.Before})
	}
	return append(spans, next)
}

// OpenStep returns the step that has no checkpoint after it, because it is running or was killed, or nil.
func (r *Run) OpenStep() *Step {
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
