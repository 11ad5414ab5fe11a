package journal

import (
	"cmp"
	"slices"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
)

// The statuses that only a backlog's item has.
const (
	Waiting Status = "waiting"
	Skipped Status = "skipped"
	Dropped Status = "dropped"
)

// LandedBefore begins the reason for skipping a task that an earlier backlog has landed. The commit's name follows.
const LandedBefore = "it has landed before, as "

// Item is one task of a backlog: what was asked, and how it stands.
type Item struct {
	Text  string `json:"text"`
	Under string `json:"under,omitempty"` // the text that is for this task and its neighbours
	// Ticked means that the task is not open in the list, for whatever reason, so it is no part of the backlog's work.
	Ticked bool `json:"ticked,omitempty"`

	// These say where the last reading of the list had the task. IsUnlisted means that it lacked it.
	Key        string     `json:"key,omitempty"`
	Section    string     `json:"section,omitempty"`
	File       store.Name `json:"file,omitempty"`
	Place      int        `json:"place,omitempty"`
	IsUnlisted bool       `json:"unlisted,omitempty"`
	// IsReworded means that the list has other words for the task than those that it was begun with.
	IsReworded bool `json:"reworded,omitempty"`
	// Digest names the task in its commit, so that a later backlog of the same list skips it. It may be several
	// digests, with spaces between them.
	Digest string `json:"digest,omitempty"`
	// Addition names the note by which run_loop add made the item. Such an item is in no list.
	Addition string `json:"addition,omitempty"`

	// Landing is a commit that is about to become the branch's tip, or has.
	Landing string `json:"landing,omitempty"`
	// Replaces is the item's commit on the branch, while a revision of it has yet to land.
	Replaces string `json:"replaces,omitempty"`
	// LandedAs is the commit from which the item's run must go on, since it has left the branch or is to be revised.
	LandedAs string `json:"landed_as,omitempty"`
	// GoesWithoutDropped means that the user wants the item done although it waits for one that was dropped.
	GoesWithoutDropped bool `json:"without_dropped,omitempty"`
	// ReliesOn lists the files in which other tasks had made some of this one's change, so that its commit lacks that.
	ReliesOn []store.Name `json:"relies_on,omitempty"`
	// IsToBeRevised is not stored. It means that the item has landed, and that a note for it has come since.
	IsToBeRevised bool `json:"-"`
	Task
}

// OnBranch returns the commit that holds the item on the backlog's branch, or "".
func (i Item) OnBranch() string { return cmp.Or(i.Commit, i.Replaces) }

// MoveTo records that another commit now holds the item on the branch.
func (i *Item) MoveTo(commit string) {
	if i.Replaces != "" {
		i.Replaces = commit
	} else {
		i.Commit = commit
	}
}

// IsLeft reports whether the item is open, and has neither landed nor been dropped.
func (i Item) IsLeft() bool { return !i.Ticked && i.Status != Done && i.Status != Dropped }

// AddWarnings returns a list of warnings with those of more that it lacks.
func AddWarnings(warnings, more []string) []string {
	for _, warning := range more {
		if !slices.Contains(warnings, warning) {
			warnings = append(slices.Clip(warnings), warning)
		}
	}
	return warnings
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
	// Conflicts names the files that have been in conflict.
	Conflicts []string `json:"conflicts,omitempty"`
	// OnConflict is what its worker said of the last conflict that it was given.
	OnConflict string `json:"on_conflict,omitempty"`
}

// TaskState is what a run that is a task records about its place in its backlog.
type TaskState struct {
	Backlog string `json:"backlog"`
	Item    int    `json:"item"`
	Title   string `json:"title,omitempty"`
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
	// List is the path in the checkout of the backlog's list, or "". An edit of it is no work.
	List store.Name `json:"list,omitempty"`
	// KeepsBranch means that the task's branch stays once it has landed, since it has the user's edit of the list.
	KeepsBranch bool `json:"keeps_branch,omitempty"`
	// Copies lists the files that have held the bytes of one that the user's tree has and git ignores.
	Copies []string `json:"copies,omitempty"`
	// RoundsBefore is how many rounds the task had had when it last landed. They no longer count against --max-rounds.
	RoundsBefore int `json:"rounds_before,omitempty"`
	// RevisionRound is the round that a note for the landed task calls for, however well its work stands.
	RevisionRound int  `json:"revision_round,omitempty"`
	Redo          Redo `json:"redo,omitzero"`
}

// Redo is a round that a task gets however well its work stands, since it relied on another task's change in Files.
type Redo struct {
	Round int      `json:"round"`
	Files []string `json:"files"`
}

// CopyProgress copies the rounds, time, cost, warnings and findings of the task's run.
func (t *Task) CopyProgress(r *Run) {
	result := r.Result()
	t.Rounds, t.Step, t.LastAction, t.Seconds = result.Rounds, result.Step, result.LastAction, result.Seconds
	t.Cost, t.Tokens, t.Unpriced, t.Warnings = result.Cost, result.Tokens, result.CostMissing, result.Warnings
	t.Checks, t.NoChange = result.Checks, result.NoChange
	t.Account, t.LeftOpen, t.OnConflict = result.Account, result.LeftOpen, r.WordsOnConflict()
	t.Conflicts = r.FilesInConflict()
}

// FilesInConflict lists the files that have been in conflict in a task's run.
func (r *Run) FilesInConflict() (files []string) {
	for _, merge := range r.Finished(Merge) {
		files = append(files, merge.Conflicts...)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}
