package journal

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"loopguard/internal/history/tree"
	"loopguard/internal/workspace/runs"
)

// The statuses that only a backlog's item has.
const (
	Waiting Status = "waiting"
	Skipped Status = "skipped"
	Dropped Status = "dropped"
)

// Backlog is a run that is a list of tasks. Its Options are each task's, and its Task is the list's name.
type Backlog struct {
	Branch   string `json:"branch"`
	Base     string `json:"base"` // the commit at which the branch started
	Tip      string `json:"tip"`  // where it was last seen
	Parallel int    `json:"parallel"`
	Above    string `json:"above,omitempty"` // the text that every task's prompt starts with
	Items    []Item `json:"items"`
	// Steps counts the steps that the tasks have finished, which tells the restart breaker of progress.
	Steps int `json:"steps"`
	// TipFails means that verify failed at the tip when it was last tried there.
	TipFails bool `json:"tip_fails,omitempty"`
	// UsersTree is the checkpoint of the user's own tree from the start of the backlog.
	UsersTree tree.Checkpoint `json:"users_tree,omitzero"`
	// IsMerged is not stored, since only git can say whether the branch has been merged.
	IsMerged bool `json:"-"`
}

// Item is one task of a backlog: what was asked, and how it stands.
type Item struct {
	Text   string `json:"text"`
	Under  string `json:"under,omitempty"`
	Ticked bool   `json:"ticked,omitempty"`
	// Landing is a commit that is about to become the branch's tip, or has.
	Landing string `json:"landing,omitempty"`
	Task
}

// Task is an item as --json shows it.
type Task struct {
	Item       int      `json:"item"`
	Title      string   `json:"title"`
	Status     Status   `json:"status"`
	After      []int    `json:"after,omitempty"`
	Commit     string   `json:"commit,omitempty"` // the commit that it landed as
	Branch     string   `json:"branch,omitempty"` // the branch on which it is parked
	Needs      *Needs   `json:"needs,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Hint       string   `json:"hint,omitempty"`
	Rounds     int      `json:"rounds"`
	Step       Kind     `json:"step,omitempty"`        // while it is running
	LastAction *Action  `json:"last_action,omitempty"` // while it is running
	Seconds    float64  `json:"seconds"`
	Cost       float64  `json:"cost_usd,omitempty"`
	Tokens     int64    `json:"tokens,omitempty"`
	Unpriced   []string `json:"cost_missing,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`

	Account  string         `json:"account,omitempty"` // what its workers did in the whole task
	LeftOpen string         `json:"left_open,omitempty"`
	Checks   *ChangedChecks `json:"checks,omitempty"`
	NoChange string         `json:"no_change,omitempty"` // why its worker found nothing to change
}

// TaskState is what a run that is a task records about its place in its backlog.
type TaskState struct {
	Backlog string `json:"backlog"`
	Item    int    `json:"item"`
	Base    string `json:"base"` // the commit that its changes are on top of
	// SavedWork is a commit or a branch that holds the task's work, which must be put on the tip before the next round.
	SavedWork string `json:"carry,omitempty"`
	// KnownTips lists the tips of the task's branch that the task has made or taken up. Any other tip holds commits of
	// the user's, so the branch may not be moved from it.
	KnownTips []string `json:"parked,omitempty"`
	// ParkedWork is the commit with which the task was last parked, and ParkedTree the tree that it was made from.
	ParkedWork string    `json:"parked_work,omitempty"`
	ParkedTree tree.Name `json:"parked_tree,omitempty"`
	// IsInCheckout means that the task's checkout is set up and holds its work, so no other task may have it.
	IsInCheckout bool `json:"set_up,omitempty"`
	// MadeBySetUp lists the files that set-up wrote when it ran again, in a checkout that already held work.
	MadeBySetUp []string `json:"made_by_set_up,omitempty"`
	// WasDone means that the work in SavedWork was done, so that it counts even if the tip has it all already.
	WasDone bool `json:"was_done,omitempty"`
}

// CopyProgress copies the rounds, time, cost, warnings and findings of the task's run.
func (t *Task) CopyProgress(r *Run) {
	result := r.Result()
	t.Rounds, t.Step, t.LastAction, t.Seconds = result.Rounds, result.Step, result.LastAction, result.Seconds
	t.Cost, t.Tokens, t.Unpriced, t.Warnings = result.Cost, result.Tokens, result.CostMissing, result.Warnings
	t.Checks, t.NoChange = result.Checks, result.NoChange
	t.Account, t.LeftOpen = result.Account, result.LeftOpen
}

// ItemID is the ID of a task's own run. It also names its branch.
func (r *Run) ItemID(item int) string { return r.ID + "-" + strconv.Itoa(item) }

// ItemHome is the folder that holds a task's own run.
func (r *Run) ItemHome(item int) runs.Home {
	return runs.Home(r.File("items/" + strconv.Itoa(item)))
}

// ItemRun loads a task's own run, with the status that was stored. It returns ErrNoRun if the task has never started.
func (r *Run) ItemRun(item int) (*Run, error) {
	home := r.ItemHome(item)
	return LoadFrom(home, home.Root(), r.ItemID(item))
}

// ItemStream returns a stand-in for a task's own run that is only good for reading events. Unlike ItemRun, it works
// before the task has started.
func (r *Run) ItemStream(item int) *Run { return &Run{ID: r.ItemID(item), Home: r.ItemHome(item)} }

// Ref is how a command names the run.
func (r *Run) Ref() string {
	if r.AsTask != nil {
		return fmt.Sprintf("%s --item %d", r.AsTask.Backlog, r.AsTask.Item)
	}
	return r.ID
}

// MoveWorkTo records that a commit or a branch holds the task's work from here on. The steps so far are marked as
// undone, so that their changes are not counted twice.
func (r *Run) MoveWorkTo(work string) {
	r.AsTask.SavedWork = work
	for i := range r.Steps {
		s := &r.Steps[i]
		if s.After == "" {
			s.Close(s.Span().Before)
		}
		s.Undone = s.Before != ""
	}
}

// tasks lists the backlog's tasks. Those that are running get their current figures from their own runs.
func (r *Run) tasks() (tasks []Task) {
	for _, item := range r.Backlog.Items {
		t := item.Task
		if t.Status == Running {
			if own, err := r.ItemRun(t.Item); err == nil {
				own.Status = r.Status
				t.CopyProgress(own)
			}
		}
		if t.Status == Running && r.Status != Running { // the backlog was killed
			t.Status = Waiting
		}
		tasks = append(tasks, t)
	}
	return tasks
}

// addTasks adds a backlog's tasks, and their totals, to its result.
func (r *Run) addTasks(result *Result) {
	result.Branch, result.Merged, result.Tasks = r.Backlog.Branch, r.Backlog.IsMerged, r.tasks()
	for _, t := range result.Tasks {
		result.Rounds += t.Rounds
		result.Cost, result.Tokens = result.Cost+t.Cost, result.Tokens+t.Tokens
		result.CostMissing = AddExamples(result.CostMissing, t.Unpriced...)
		result.Needs = cmp.Or(result.Needs, t.Needs)
		for _, warning := range t.Warnings {
			result.Warnings = append(result.Warnings, fmt.Sprintf("task %d: %s", t.Item, warning))
		}
		if t.LastAction != nil && (result.LastAction == nil || t.LastAction.Time.After(result.LastAction.Time)) {
			result.LastAction = t.LastAction
		}
	}
	result.Cost = min(result.Cost, math.MaxFloat64) // JSON has no infinity
}

// isValid reports whether the items are numbered in order and wait only for items that exist, as the scheduler assumes.
func (b *Backlog) isValid() bool {
	for i, item := range b.Items {
		for _, n := range item.After {
			if n < 1 || n > len(b.Items) {
				return false
			}
		}
		if item.Item != i+1 {
			return false
		}
	}
	return b.Parallel > 0 && b.Branch != "" && b.Base != ""
}
