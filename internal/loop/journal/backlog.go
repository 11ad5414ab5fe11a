package journal

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// Backlog is a run that is a list of tasks. Its Options are each task's, and its Task is the list's name.
type Backlog struct {
	Branch   string `json:"branch"`
	Base     string `json:"base"` // the commit at which the branch started
	Tip      string `json:"tip"`  // where it was last seen
	Parallel int    `json:"parallel"`
	Above    string `json:"above,omitempty"` // the text that every task's prompt starts with
	Items    []Item `json:"items"`
	// List is where the tasks come from. It is nil for a single task, and in a backlog of format 2.
	List *List `json:"list,omitempty"`
	// StartedFrom is the branch that the user was on.
	StartedFrom string `json:"started_from,omitempty"`
	// Rewrite is set while a task is being taken out of the branch, or replaced there.
	Rewrite *Rewrite `json:"rewrite,omitempty"`
	// Steps counts the steps that the tasks have finished, which tells the restart breaker of progress.
	Steps int `json:"steps"`
	// TipFails means that verify failed at the tip when it was last tried there.
	TipFails bool `json:"tip_fails,omitempty"`
	// UsersTree is the checkpoint of the user's own tree from the start of a session, until that session ends.
	UsersTree tree.Checkpoint `json:"users_tree,omitzero"`
	// IsMerged and IsDeleted are not stored, since only git can say what has become of the branch.
	IsMerged  bool `json:"-"`
	IsDeleted bool `json:"-"`
}

// List is what a backlog keeps of its list, beside the tasks.
type List struct {
	// Name is the file's path from the workspace's root, or in full if it is outside. A piped list has only a label.
	Name     store.Name `json:"name"`
	IsOnDisk bool       `json:"on_disk,omitempty"`
	// InRepository is the file or folder in the repository that holds the tasks, or "". It is not a worker's to edit.
	InRepository   store.Name `json:"in_repository,omitempty"`
	Format         string     `json:"format"`
	IsFormatChosen bool       `json:"format_chosen,omitempty"`
	Papers         []string   `json:"papers,omitempty"`
	IsOneAtATime   bool       `json:"one_at_a_time,omitempty"`
}

// Path returns where the list's file is, for a workspace at root.
func (l *List) Path(root string) string { return workspace.Join(root, string(l.Name)) }

// Rewrite is a move of the branch from one tip to another that lacks it. It has Moves once the new tip is proven.
type Rewrite struct {
	From  string `json:"from"`
	To    string `json:"to,omitempty"`
	Moves []Move `json:"moves,omitempty"`
}

// Move is what a rewrite does to one item. With no Commit, the item leaves the branch.
type Move struct {
	Item   int    `json:"item"`
	Commit string `json:"commit,omitempty"`
	// IsAskedFor marks the item that is dropped or revised. The others only came after it.
	IsAskedFor bool     `json:"asked_for,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

// BranchPrefix starts the name of every branch that a backlog makes.
const BranchPrefix = "loop/"

// ID returns the ID of the backlog's run.
func (b *Backlog) ID() string { return strings.TrimPrefix(b.Branch, BranchPrefix) }

// TaskBranch names the branch that keeps a task's work while the backlog's branch does not. It is loop/ID-N and not
// loop/ID/N, since git allows no branch below the branch loop/ID.
func (b *Backlog) TaskBranch(item int) string { return b.Branch + "-" + strconv.Itoa(item) }

// Width is how many tasks may run at once.
func (b *Backlog) Width() int {
	if b.List != nil && b.List.IsOneAtATime {
		return 1
	}
	return b.Parallel
}

// AddItem adds a waiting item with the next number, and returns it to be filled in.
func (b *Backlog) AddItem() *Item {
	b.Items = append(b.Items, Item{Task: Task{Item: len(b.Items) + 1, Status: Waiting}})
	return &b.Items[len(b.Items)-1]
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
		if item.Replaces != "" && t.Status != Running {
			note := fmt.Sprintf("its revision has not landed, so the branch still has %.7s", item.Replaces)
			t.Reason = strings.TrimSpace(t.Reason + "\n" + note)
		}
		if item.IsReworded {
			const warning = "its words in the list were changed after it had begun, and that did not count; " +
				`run_loop say %s --item %d "..." passes a change on, and run_loop add "..." adds a task`
			t.Warnings = AddWarnings(t.Warnings, []string{fmt.Sprintf(warning, r.ID, t.Item)})
		}
		if t.Status == Dropped {
			t.Warnings = nil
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
	if b.Rewrite != nil {
		for _, move := range b.Rewrite.Moves {
			if move.Item < 1 || move.Item > len(b.Items) {
				return false
			}
		}
	}
	return b.Parallel > 0 && b.Branch != "" && b.Base != ""
}
