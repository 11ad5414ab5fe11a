package journal

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/text"
)

// Result is a run as --json shows it. Unlike the record, its fields are a promise to programs.
type Result struct {
	ID        string        `json:"id"`
	Status    Status        `json:"status"`
	Rounds    int           `json:"rounds"`
	Step      Kind          `json:"step,omitempty"` // while it is running
	Reason    string        `json:"reason,omitempty"`
	Hint      string        `json:"hint,omitempty"`
	Changes   []tree.Change `json:"changes"`
	Cost      float64       `json:"cost_usd,omitempty"`
	Tokens    int64         `json:"tokens,omitempty"`
	Seconds   float64       `json:"seconds"`
	Started   time.Time     `json:"started"`
	Workspace string        `json:"workspace"`
	Task      string        `json:"task,omitempty"`
	Worker    string        `json:"worker,omitempty"`
	Reviewers []string      `json:"reviewers,omitempty"`
	Verify    string        `json:"verify,omitempty"`

	Protect      []string          `json:"protect,omitempty"`
	Access       *Access           `json:"access,omitempty"`
	LastAction   *Action           `json:"last_action,omitempty"` // while it is running
	Needs        *Needs            `json:"needs,omitempty"`
	Requests     []PendingApproval `json:"requests,omitempty"`
	LastWords    string            `json:"last_words,omitempty"` // the worker's
	Account      string            `json:"account,omitempty"`    // what the workers did in the whole task
	LeftOpen     string            `json:"left_open,omitempty"`
	Remarks      []Remark          `json:"remarks,omitempty"`
	Checks       *ChangedChecks    `json:"checks,omitempty"`
	NoChange     string            `json:"no_change,omitempty"` // why the worker found nothing to change
	Refused      int               `json:"refused,omitempty"`
	RefusedCalls []string          `json:"refused_calls,omitempty"` // a few of them
	CostMissing  []string          `json:"cost_missing,omitempty"`  // agents whose cost is not all in Cost
	Warnings     []string          `json:"warnings"`
	Undone       bool              `json:"undone,omitempty"`

	// A backlog has its branch and its tasks.
	Branch string `json:"branch,omitempty"`
	Merged bool   `json:"merged,omitempty"`
	Tasks  []Task `json:"tasks,omitempty"`
	// One of its tasks has these, and as Branch the one that its work is on.
	Backlog string `json:"backlog,omitempty"`
	Item    int    `json:"item,omitempty"`
	Title   string `json:"title,omitempty"`
	Commit  string `json:"commit,omitempty"`
}

// Remark is a reviewer's latest review.
type Remark struct {
	Reviewer string `json:"reviewer"`
	Approved bool   `json:"approved"`
	Text     string `json:"text"`
}

// Result sums the run up.
func (r *Run) Result() Result {
	o := r.Options
	result := Result{
		ID: r.ID, Status: r.Status, Rounds: r.Rounds(), Reason: r.Reason, Hint: r.AddIDToHint(r.Hint),
		Changes: append([]tree.Change{}, r.Changes...), Seconds: math.Round(r.Elapsed().Seconds()*10) / 10,
		Started: r.Started, Workspace: r.Root, Task: o.Task, Worker: o.Worker, Reviewers: o.Reviewers, Verify: o.Verify,
		Access: r.Access, Needs: r.Needs, Requests: r.Requests, Remarks: r.remarks(),
		Warnings: r.AllWarnings(), Protect: o.Protect, Checks: r.Checks, NoChange: r.NoChange,
		Undone: r.StepsAtLastUndo > 0 && r.StepsAtLastUndo == len(r.Steps) && len(r.Changes) == 0,
	}
	result.Cost, result.Tokens = r.Usage()
	result.Account, result.LeftOpen = r.Account()
	for _, s := range r.Steps {
		if s.Kind == Work {
			result.LastWords = cmp.Or(strings.TrimSpace(s.Output), result.LastWords)
		}
		if s.Unpriced && !slices.Contains(result.CostMissing, s.Agent) {
			result.CostMissing = append(result.CostMissing, s.Agent)
		}
		// An older record has examples of refused calls, but may have no count of them.
		result.Refused += max(s.RefusedCount, len(s.RefusedExamples))
		result.RefusedCalls = AddExamples(result.RefusedCalls, s.RefusedExamples...)
	}
	if n := len(r.Steps); r.Status == Running && n > 0 {
		result.Step, result.LastAction = r.Steps[n-1].Kind, r.lastAction()
	}
	if r.Backlog != nil {
		r.addTasks(&result)
	}
	return result
}

// ItemResult sums up one task of the backlog. own is the task's run, or nil if it has had none.
func (r *Run) ItemResult(t Task, own *Run) Result {
	result := Result{ID: r.ItemID(t.Item), Changes: []tree.Change{}, Warnings: []string{}}
	if own != nil {
		result = own.Result()
	}
	result.Status, result.Reason, result.Hint, result.Needs = t.Status, t.Reason, t.Hint, t.Needs
	result.Workspace, result.Backlog, result.Item, result.Title = r.Root, r.ID, t.Item, t.Title
	result.Commit, result.Branch = t.Commit, t.Branch
	if t.Status == Done {
		result.Branch = r.Backlog.Branch
	}
	return result
}

// AllWarnings lists the run's warnings, with those about the tests first. It is never nil, so that JSON has a list.
func (r *Run) AllWarnings() []string { return append(append([]string{}, r.Weakened...), r.Warnings...) }

// remarks returns the latest review of each reviewer that has given one.
func (r *Run) remarks() (remarks []Remark) {
	for i, reviewer := range r.Options.Reviewers {
		if review, ok := r.LastReview(i); ok {
			remarks = append(remarks, Remark{reviewer, review.Passed, strings.TrimSpace(review.Output)})
		}
	}
	return remarks
}

// AddExamples adds calls to a short list of examples, leaving out repeats and what does not fit.
func AddExamples(examples []string, calls ...string) []string {
	const most = 5
	for _, call := range calls {
		call = text.Clip(strings.TrimSpace(call), 200)
		if len(examples) < most && !slices.Contains(examples, call) {
			examples = append(examples, call)
		}
	}
	return examples
}

// commandWithoutID matches a run_loop command in a hint, up to the place where a run's ID goes.
var commandWithoutID = lazy.Regexp(`run_loop (?:--resume|say|accept|undo|diff|log|wait|stop)\b`)

// AddIDToHint puts the run's ID into each run_loop command in a hint. Without it, the commands would act on whichever
// run is the latest by then.
func (r *Run) AddIDToHint(hint string) string {
	if r.ID == "" { // another runner's loop
		return hint
	}
	if r.AsTask != nil { // a task changes nothing in the user's tree, so there is nothing to undo
		hint, _, _ = strings.Cut(hint, "; run_loop undo")
	}
	return commandWithoutID().ReplaceAllStringFunc(hint, func(command string) string { return command + " " + r.Ref() })
}

// Elapsed is how long the run has been running, without the time between its sessions.
func (r *Run) Elapsed() time.Duration {
	if r.Status == Running {
		return r.Spent + time.Since(r.Updated)
	}
	return r.Spent
}
