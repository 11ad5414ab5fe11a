package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
	"loopguard/internal/workspace/snapshot"
	"loopguard/internal/workspace/stake"
	"loopguard/internal/workspace/worktree"
)

// This file is what a run does beyond its rounds when it is a task of a backlog.

// Task is the backlog, as one of its runs sees it.
type Task struct {
	Shared
	Ctx     context.Context
	ID      string
	Home    runs.Home
	Part    journal.Part // for a new run
	Origin  string       // the user's workspace
	Repo    *worktree.Repo
	Tree    worktree.Tree
	Message string // of its commit
}

// Shared is what the tasks of a backlog have in common.
type Shared interface {
	// Enter waits for the turn to land, and keeps it until Leave. Either may be called twice.
	Enter(ctx context.Context) error
	Leave()
	Tip() (string, error)
	// Land makes commit the tip, which must still be base.
	Land(base, commit string) error
	// OthersCost is what the other tasks have cost so far, given this one's.
	OthersCost(own float64) float64
	// Pause makes all that use an agent wait, and Paused is the wait that is on for it.
	Pause(agent string, p Pause)
	Paused(agent string) Pause
}

// land is for a run that is done. If its commit would not be the very tree that was verified, it says so and leaves
// the run to go on: the work is put on the tip and verified there, while no other task can land.
func (l *loop) land(ctx context.Context) (landed bool, err error) {
	task, part := l.Task, l.run.Part
	if objection, conflicts := l.objection(); objection != "" {
		s := journal.Step{Kind: journal.Land, Round: l.run.Rounds(), Finished: true, Output: objection}
		s.Conflicts, s.Saw, s.Verify = conflicts, l.state.Tree, l.run.Options.VerifyID()
		l.run.Steps = append(l.run.Steps, s)
		l.announce(s)
		return false, l.save()
	}
	if err := l.remarkOnConflicts(ctx); err != nil {
		return false, err
	}
	paths, err := l.snapshots.Paths(ctx, l.standing())
	if err != nil {
		return false, err
	}
	if err := l.remarkOnIgnoredSource(ctx, paths); err != nil {
		return false, err
	}
	fork := task.Tree.Fork(part.Base)
	if fork != part.Base {
		l.warn(fmt.Sprintf("the worker moved HEAD back to %.7s; what the branch has gained since is kept", fork))
	}
	commit, err := task.Tree.Commit(part.Base, paths, task.Message, fork)
	if err == nil {
		err = task.Enter(ctx)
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
	l.run.Supersede(commit)
	part.WasDone = true
	return false, l.save()
}

// objection says why the work cannot be committed as it is, or is "".
func (l *loop) objection() (why string, conflicts []string) {
	if last, ok := l.run.Last(journal.Land); ok {
		if marked := l.Task.Tree.Marked(last.Conflicts); len(marked) > 0 {
			return "conflict markers are still in " + few(marked), marked
		}
	}
	if i := slices.IndexFunc(l.run.Changes, func(c snapshot.Change) bool { return c.Withheld }); i >= 0 {
		return l.run.Changes[i].Path + " was moved here from where git does not look. It may be secret, so it is " +
			"not committed: move it back, and write anew whatever the task needs", nil
	}
	return "", nil
}

// remarkOnConflicts is for those that leave no markers, as in a binary file or one that was removed.
func (l *loop) remarkOnConflicts(ctx context.Context) error {
	last, _ := l.run.Last(journal.Land)
	if len(last.Conflicts) == 0 {
		return nil
	}
	worked, err := l.snapshots.Paths(ctx, l.standing(journal.Work))
	left := slices.DeleteFunc(slices.Clone(last.Conflicts), func(p string) bool { return slices.Contains(worked, p) })
	if err == nil && len(left) > 0 {
		l.warn("the worker left a conflict as it was, so only one task's change is in " + few(left))
	}
	return err
}

// remarkOnIgnoredSource is for a file that the worker made where git ignores it: verify has seen it, and the commit
// will lack it. Tools leave many such files, so only one of a type that is being committed is taken for source.
func (l *loop) remarkOnIgnoredSource(ctx context.Context, committed []string) error {
	ignored, err := l.snapshots.NewlyLeftOut(ctx, l.run.Standing(journal.Work))
	if err != nil {
		return err
	}
	site := workspace.Site{Home: store.Home(), Roots: []string{l.run.Root}}
	var source []string
	for _, name := range stake.New(ctx, ctx, site).Missed(l.run.Root, ignored) {
		isAlike := func(other string) bool { return path.Ext(other) == path.Ext(name) }
		if path.Ext(name) != "" && slices.ContainsFunc(committed, isAlike) {
			source = append(source, name)
		}
	}
	if len(source) > 0 {
		l.warn("the commit lacks what the worker wrote to " + few(source) + ", which git ignores and verify saw")
	}
	return nil
}

// rewind is the first half of a Land step: the worktree becomes the tip. The work is safe in Carry meanwhile.
func (l *loop) rewind(ctx context.Context) (work, tip string, err error) {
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
		l.state, err = l.snapshots.Take(ctx)
	}
	return work, tip, err
}

// carry puts the run's work on the tip, as changes that are not committed.
func (l *loop) carry(ctx context.Context, s journal.Step) error {
	s.From = l.state.Tree
	work, tip, err := l.rewind(ctx)
	if err != nil {
		return err
	}
	s.Before, s.BeforeLayout = l.state.Tree, l.state.Layout
	s.Conflicts, err = l.Task.Tree.Merge(l.run.Part.Base, work)
	if err == nil {
		l.state, err = l.snapshots.Take(ctx)
	}
	if err != nil {
		return errors.Join(errors.New("its work cannot be put on the tip"), err)
	}
	s.Close(l.state)
	s.Finished, s.Passed, s.Saw, s.Verify = true, len(s.Conflicts) == 0, l.state.Tree, l.run.Options.VerifyID()
	if !s.Passed {
		s.Output = fmt.Sprintf("it conflicts with what has landed since, in %s", text.Few(s.Conflicts, 20))
	}
	// The step, its base and the end of the carry are recorded in one write, so a kill before it only repeats the step.
	l.run.Steps, l.run.Part.Base, l.run.Part.Carry = append(l.run.Steps, s), tip, ""
	if err := l.sumUp(ctx); err != nil {
		return err
	}
	l.announce(s)
	return l.save()
}
