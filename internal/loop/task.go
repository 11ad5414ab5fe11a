package loop

import (
	"context"
	"io"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/runs"
)

// This file is what passes between a backlog and a run that is one of its tasks. The tip is the commit at which the
// backlog's branch stands.

// Task is what a run needs to know when it is a task of a backlog.
type Task struct {
	Backlog
	Ctx    context.Context
	ID     string
	Home   runs.Home
	AsTask journal.TaskState // for a new run
	Origin string            // the user's workspace
	Dir    string            // the task's checkout
	List   string            // the user's copy of the list, or ""
	Papers []string          // the files and folders in the user's tree that its text names
}

// Backlog is the backlog as one of its tasks sees it.
type Backlog interface {
	Checkout
	Branch
	// Verify calls run, and calls it again while no other verify runs if it has failed beside one.
	Verify(ctx context.Context, run func() (passed bool)) error
	// Baseline returns how verify went at a commit, if the backlog knows. ShareBaseline tells the backlog.
	Baseline(commit string) (journal.Step, bool)
	ShareBaseline(commit string, baseline journal.Step)
	// OthersCost records this task's cost, and returns what the other tasks have cost so far.
	OthersCost(own float64) float64
	// SharePause makes every task that uses an agent wait, and SharedPause returns the wait that is on for it.
	SharePause(agent string, p Pause)
	SharedPause(agent string) Pause
}

// Checkout is the folder in which a task works.
type Checkout interface {
	// Environment returns the variables to set and to unset for every command there.
	Environment() (set, unset []string, err error)
	// NeedsSetUp reports whether set-up has yet to run for the files as they are. If so, SetUp hands its commands to
	// run. isUntouched says that the checkout holds none of the task's work.
	NeedsSetUp() bool
	SetUp(isUntouched bool, run func(commands []string) (passed bool)) error
	// RewindToTip makes the files those of the tip, and returns the merge that brings the task's work back.
	RewindToTip(own *journal.Run) (Merge, error)
	// Merge carries that merge out, and leaves its result uncommitted. It returns nil if there is no conflict.
	Merge(m Merge) (*journal.Conflict, error)
	HasMarkers(path string) bool
	// CopiesOfUsersFiles lists the changed files that git would commit, and that are copies of the user's ignored ones.
	CopiesOfUsersFiles(changes []tree.Change) []string
	// LinesBroughtBack lists the lines of a file that had left the branch by tip, and that a resolution has kept.
	LinesBroughtBack(path string, conflict *journal.Conflict, tip string) []string
}

// Branch is where a task's work lands.
type Branch interface {
	// TakeTurn waits until no other task is landing, and keeps the others out until GiveUpTurn. Either may be called
	// twice in a row. It calls onLongWait once, if the turn does not come soon.
	TakeTurn(ctx context.Context, onLongWait func()) error
	GiveUpTurn()
	// Objections says why some changes should not be committed without a person's word.
	Objections(own *journal.Run, changes []tree.Change) []string
	// Land takes the turn, and makes a verified commit of the task's work the tip. If the work is at fault, the error
	// is a *Refusal, and the task keeps the turn.
	Land(ctx context.Context, own *journal.Run, p Proposal) (Attempt, error)
}

// Merge puts the difference from the commit Base to the commit Work on Tip.
type Merge struct {
	Base, Work, Tip string
	// LostReliance lists the files in which the work relied on another task's change that the tip may now lack.
	LostReliance []string
}

// Proposal is the work that a task asks to have landed.
type Proposal struct {
	// OnLongWait is given to TakeTurn.
	OnLongWait func()
	Paths      []string
	// Subject is the worker's own, or "". Proof is a paragraph on how the work was proven, or "".
	Subject, Proof string
	// Output takes what the landing's commands print.
	Output io.Writer
}

// Attempt is what a landing has to tell, whether or not the work has landed.
type Attempt struct {
	// Work is the commit that holds the task's work.
	Work string
	// IsBehind means that the tip is not the commit that the work was done on.
	IsBehind bool
	// IsEmpty means that the tip was newer than the work, and that the work changed nothing there.
	IsEmpty  bool
	Warnings []string
}

// RefusalKind says which part of a landing has turned the work down.
type RefusalKind int

// The kinds, in the order in which a landing can meet them.
const (
	Conflicted RefusalKind = iota
	SetUpFailed
	HookFailed
	VerifyFailed
)

// Refusal says why some work cannot land as it is.
type Refusal struct {
	Kind RefusalKind
	Why  string
	// Output is the end of what the command printed that failed.
	Output string
}

func (r *Refusal) Error() string { return r.Why }
