package journal

import (
	"math"
	"time"

	"loopguard/internal/workspace/snapshot"
)

// Result is a run as --json shows it. Unlike the record, its fields are a promise to programs.
type Result struct {
	ID        string            `json:"id"`
	Status    Status            `json:"status"`
	Rounds    int               `json:"rounds"`
	Step      Kind              `json:"step,omitempty"` // while it is running
	Reason    string            `json:"reason,omitempty"`
	Hint      string            `json:"hint,omitempty"`
	Changes   []snapshot.Change `json:"changes"`
	Cost      float64           `json:"cost_usd,omitempty"`
	Tokens    int64             `json:"tokens,omitempty"`
	Seconds   float64           `json:"seconds"`
	Started   time.Time         `json:"started"`
	Workspace string            `json:"workspace"`
	Task      string            `json:"task,omitempty"`
	Worker    string            `json:"worker,omitempty"`
	Reviewers []string          `json:"reviewers,omitempty"`
	Verify    string            `json:"verify,omitempty"`
}

// Result sums the run up.
func (r *Run) Result() Result {
	o := r.Options
	result := Result{
		ID: r.ID, Status: r.Status, Rounds: r.Rounds(), Reason: r.Reason, Hint: r.Hint,
		Changes: append([]snapshot.Change{}, r.Changes...), Seconds: math.Round(r.Elapsed().Seconds()*10) / 10,
		Started: r.Started, Workspace: r.Root, Task: o.Task, Worker: o.Worker, Reviewers: o.Reviewers, Verify: o.Verify,
	}
	result.Cost, result.Tokens = r.Usage()
	if n := len(r.Steps); r.Status == Running && n > 0 {
		result.Step = r.Steps[n-1].Kind
	}
	return result
}

// Elapsed is how long the run has really been running.
func (r *Run) Elapsed() time.Duration {
	if r.Status == Running {
		return r.Spent + time.Since(r.Updated)
	}
	return r.Spent
}
