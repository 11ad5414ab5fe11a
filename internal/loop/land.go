package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/runs"
	"loopguard/internal/workspace/worktree"
)

// This file lands a run that is a task of a backlog. The tip is the commit at which the backlog's branch stands.

// Task is what a run needs to know when it is a task of a backlog.
type Task struct {
	Backlog
	Ctx    context.Context
	ID     string
	Home   runs.Home
	Part   journal.Part // for a new run
	Origin string       // the user's workspace
	Repo   *worktree.Repo
	Tree   worktree.Tree
	// Message returns the message of the task's commit, with a paragraph on how the work was proven.
	Message func(proof string) string
}

// Backlog is the backlog as one of its tasks sees it: the branch, the budget and the waits that all tasks share.
type Backlog interface {
	// LockLanding waits until no other task is landing, and keeps the others out until UnlockLanding. Either may be
	// called twice in a row.
	LockLanding(ctx context.Context) error
	UnlockLanding()
	// Tip returns the commit at which the backlog's branch stands.
	Tip() (string, error)
	// Land makes commit the tip, which must still be base.
	Land(base, commit string) error
	// OthersCost records this task's cost, and returns what the other tasks have cost so far.
	OthersCost(own float64) float64
	// SharePause makes every task that uses an agent wait, and SharedPause returns the wait that is on for it.
	SharePause(agent string, p Pause)
	SharedPause(agent string) Pause
}

// land commits a task that is done on the backlog's branch. If that commit would not be the very tree that was
// verified, because the tip has moved, it returns false and the run goes on: the work is put on the tip and verified
// there, while no other task can land.
func (l *loop) land(ctx context.Context) (landed bool, err error) {
	task, part := l.Task, l.run.Part
	if objection, conflicts := l.objection(); objection != "" {
		s := journal.Step{Kind: journal.Land, Round: l.run.Rounds(), Finished: true, Output: objection}
		s.Conflicts = conflicts
		s.JudgedTree, s.Verify = l.state.Name, l.run.Options.VerifyID()
		l.run.Steps = append(l.run.Steps, s)
		l.announce(s)
		return false, l.save()
	}
	if err := l.warnOfUntouchedConflicts(); err != nil {
		return false, err
	}
	changes, err := l.changesBy()
	if err != nil {
		return false, err
	}
	paths := WorkPaths(changes)
	if err := errors.Join(l.warnOfIgnoredSource(paths), l.warnOfUnrecordedOutput()); err != nil {
		return false, err
	}
	fork := task.Tree.Fork(part.Base)
	if fork != part.Base {
		l.warn(fmt.Sprintf("the worker moved HEAD back to %.7s; what the branch has gained since is kept", fork))
	}
	l.recordProof()
	commit, err := task.Tree.Commit(part.Base, paths, task.Message(strings.Join(proofLines(l.run), "\n")), fork)
	if err == nil {
		err = task.LockLanding(ctx)
	}
	if err != nil {
		return false, err
	}
	tip, err := task.Tip()
	switch {
	case err != nil:
		return false, err
	case tip == part.Base && tip == fork:
		return true, task.Land(tip, commit)
	}
	// With Carry set, next plans a Land step, which puts the commit's changes on the tip.
	l.run.MoveWorkTo(commit)
	part.WasDone = true
	return false, l.save()
}

// objection says why the work cannot be committed as it is, or returns "". conflicts lists the files that still have
// conflict markers.
func (l *loop) objection() (why string, conflicts []string) {
	if last, ok := l.run.Last(journal.Land); ok {
		if marked := l.Task.Tree.Marked(last.Conflicts); len(marked) > 0 {
			return "conflict markers are still in " + fewPaths(marked), marked
		}
	}
	if i := slices.IndexFunc(l.run.Changes, MaySpillSecret); i >= 0 {
		return l.run.Changes[i].Path + " was copied or moved here from where git does not look. It may be secret, so " +
			"it is not committed: remove the copy or move the file back, and write anew whatever the task needs", nil
	}
	return "", nil
}

// warnOfUntouchedConflicts warns of conflicted files that the worker has not touched. Such a conflict leaves no
// markers, as in a binary or a removed file, so objection cannot see it.
func (l *loop) warnOfUntouchedConflicts() error {
	last, _ := l.run.Last(journal.Land)
	if len(last.Conflicts) == 0 {
		return nil
	}
	changes, err := l.changesBy(journal.Work)
	worked := tree.Paths(changes)
	left := slices.DeleteFunc(slices.Clone(last.Conflicts), func(p string) bool { return slices.Contains(worked, p) })
	if err == nil && len(left) > 0 {
		l.warn("the worker left a conflict as it was, so only one task's change is in " + fewPaths(left))
	}
	return err
}

// warnOfIgnoredSource warns of files that the worker made where git ignores them: verify has seen them, and the commit
// will lack them. Tools leave many ignored files, so only those with the extension of a committed file are taken for
// source.
func (l *loop) warnOfIgnoredSource(committed []string) error {
	changes, err := l.changesBy(journal.Work)
	if err != nil {
		return err
	}
	var source []string
	for _, c := range changes {
		extension := path.Ext(c.Path)
		isAlike := func(other string) bool { return path.Ext(other) == extension }
		if c.Ignored && c.Kind != tree.Removed && extension != "" && slices.ContainsFunc(committed, isAlike) {
			source = append(source, c.Path)
		}
	}
	if len(source) > 0 {
		l.warn("the commit lacks what the worker wrote to " + fewPaths(source) + ", which git ignores and verify saw")
	}
	return nil
}

// warnOfUnrecordedOutput warns of what the worker made that git would commit, but no checkpoint holds, such as a test's
// fixture in a folder named node_modules.
func (l *loop) warnOfUnrecordedOutput() error {
	blobs := l.recorder.Blobs()
	var made []string
	for _, span := range l.run.SpansInEffect(journal.Work) {
		edits, err := tree.Compare(blobs, span)
		if err != nil {
			return err
		}
		for _, e := range edits {
			if e.Before.Kind != tree.Absent || e.After.Kind != tree.Output {
				continue
			}
			if now, err := tree.Lookup(blobs, l.state, e.Path); err != nil || now.Kind != tree.Absent && !now.Ignored {
				made = append(made, e.Path)
			}
		}
	}
	if len(made) > 0 {
		l.warn("the commit lacks " + fewPaths(made) + ", which git does not ignore but looks like a tool's output")
	}
	return nil
}

// resetToTip is the first half of a Land step: it makes the worktree match the tip. It returns the tip, and the commit
// in which the task's work is safe meanwhile.
func (l *loop) resetToTip(ctx context.Context) (work, tip string, err error) {
	work = l.run.Part.Carry
	if strings.HasPrefix(work, "refs/") { // the branch that it was parked on, which the user may have deleted
		work = cmp.Or(l.Task.Repo.Resolve(work), l.run.Part.Base)
		l.run.Part.Parked = append(l.run.Part.Parked, work)
	}
	tip, err = l.Task.Tip()
	if err == nil {
		err = l.Task.Tree.Rewind(work, tip)
	}
	if err == nil {
		err = l.checkpoint(ctx)
	}
	return work, tip, err
}

// putWorkOnTip carries out a Land step: it merges the task's work into the tip, as changes that are not committed. A
// conflict fails the step, and goes to the worker.
func (l *loop) putWorkOnTip(ctx context.Context, s journal.Step) error {
	s.From, s.Started = l.state.Name, time.Now()
	work, tip, err := l.resetToTip(ctx)
	if err != nil {
		return err
	}
	// The worktree of a task that was parked is new, so the tree that held its work is known only from the record.
	if work == l.run.Part.ParkedWork {
		s.From = l.run.Part.ParkedTree
	}
	s.Open(l.state)
	s.Conflicts, err = l.Task.Tree.Merge(l.run.Part.Base, work)
	if err == nil {
		err = l.checkpoint(ctx)
	}
	if err != nil {
		return errors.Join(errors.New("its work cannot be put on the tip"), err)
	}
	s.Close(l.state)
	s.Finished = true
	s.Passed = len(s.Conflicts) == 0
	s.JudgedTree, s.Verify = l.state.Name, l.run.Options.VerifyID()
	if !s.Passed {
		s.Output = fmt.Sprintf("it conflicts with what has landed since, in %s", text.Few(s.Conflicts, 20))
	}
	// The step, the new base and the cleared Carry are saved in one write, so a kill before it only repeats the step.
	l.run.Steps = append(l.run.Steps, s)
	l.run.Part.Base, l.run.Part.Carry = tip, ""
	if err := l.refreshChanges(ctx); err != nil {
		return err
	}
	l.announce(s)
	return l.save()
}
