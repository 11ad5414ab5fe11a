package backlog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"loopguard/internal/config"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/swap"
	"loopguard/internal/workspace/worktree"
)

// This file deals with what a task leaves behind.

// parkedBranch names the branch that keeps a task's unfinished work. It is loop/ID-N and not loop/ID/N, since git
// allows no branch below the branch loop/ID.
func parkedBranch(r *journal.Run, item int) string { return "loop/" + r.ItemID(item) }

// cleanUpLanded removes the worktree and the parked branch of a task that has landed.
func (b *backlog) cleanUpLanded(item int) error {
	var taken []string
	own, _ := b.run.ItemRun(item) // The rest can be cleaned up without its record.
	if own != nil {
		_ = own.AwaitSteps() // a step that never ends is no reason to keep its worktree
		taken = own.Part.Parked
	}
	err := removeWorktree(b.repo.Tree(b.run.ItemID(item)), own)
	branch := parkedBranch(b.run, item)
	b.repo.Unlock(branch)
	return errors.Join(err, b.moveParked(branch, taken, ""))
}

// removeWorktree removes the worktree of a task whose work is in a commit, and lets the task's checkpoints expire. own
// is the task's run, or nil if it has had none.
func removeWorktree(checkout worktree.Tree, own *journal.Run) error {
	if err := checkout.Remove(); err != nil || own == nil {
		return err
	}
	return own.ReleaseTask()
}

// moveParked moves a parked branch to a commit or, with "", deletes it. It refuses if the branch's tip is not among
// those that the task has taken up, because the user has then added to it.
func (b *backlog) moveParked(branch string, taken []string, to string) error {
	tip := b.repo.Tip(branch)
	switch {
	case tip == to:
		return nil
	case tip != "" && !slices.Contains(taken, tip):
		return fmt.Errorf("the branch %s has commits that the task has not seen, so it is left as it is", branch)
	}
	return b.repo.Move(branch, tip, to)
}

// park moves a task's work from its worktree to a branch of its own, which it returns if there is one.
// Work that no commit can hold stays in the worktree.
func (t *task) park(item int) (string, error) {
	branch := parkedBranch(t.run, item)
	t.repo.Unlock(branch)
	own, err := t.run.ItemRun(item)
	if err == nil {
		err = t.commitTo(branch, own)
	} else if errors.Is(err, journal.ErrNoRun) {
		err = nil
	}
	if err == nil {
		err = removeWorktree(t.tree, own)
	} else {
		err = fmt.Errorf("the work of task %d stays in %s: %w", item, t.tree.Dir, err)
	}
	if t.repo.Tip(branch) == "" {
		branch = ""
	}
	return branch, err
}

// commitTo commits the task's work on its parked branch, and records in its run that the work is there.
func (t *task) commitTo(branch string, own *journal.Run) (err error) {
	part, ref := own.Part, "refs/heads/"+branch
	work := part.Carry
	if work == "" && part.IsSetUp {
		work, err = t.commitWork(branch, own)
		part.ParkedWork = work
	}
	hasNewCommit := work != "" && work != ref && work != part.Base
	if err == nil && hasNewCommit {
		// The commit is recorded before the branch moves, so that after a kill it is not taken for the user's.
		part.Parked = append(part.Parked, work)
		err = own.Save()
		if err == nil {
			err = t.moveParked(branch, part.Parked, work)
		}
		// The branch is carried, and not the commit, so that what the user adds to it is carried too.
		work = ref
	}
	if err != nil {
		return err
	}
	own.MoveWorkTo(work)
	part.IsSetUp, part.WasDone = false, false
	return own.Save()
}

// commitWork commits what the task has changed in its worktree, and returns the commit. For a task that has changed
// nothing, it returns the base.
func (t *task) commitWork(branch string, own *journal.Run) (string, error) {
	if own.OpenStep() != nil || swap.IsPending(own) {
		return "", errors.New("its last step could not be recorded")
	}
	now, err := own.Checkpoint(context.Background(), tree.Checkpoint{})
	if err != nil {
		return "", err
	}
	own.Part.ParkedTree = now.Name
	changes, err := tree.Changes(own.Recorder().Blobs(), own.SpansInEffectUpTo(now.Checkpoint))
	paths := loop.WorkPaths(changes)
	if err != nil || len(paths) == 0 {
		return own.Part.Base, err
	}
	if slices.ContainsFunc(changes, loop.MaySpillSecret) {
		return "", errors.New("it has copied or moved in a file that may be secret")
	}
	base := own.Part.Base
	parents := []string{t.tree.Fork(base)}
	if parked := t.repo.Tip(branch); slices.Contains(own.Part.Parked, parked) {
		parents = append(parents, parked) // so that the user's commits stay on the branch
	}
	return t.tree.Commit(base, paths, "Unfinished: "+commitMessage(t.run, t.atStart, ""), parents...)
}

// Unmerged names the branches and worktrees of a backlog that hold work which the user's HEAD does not.
func Unmerged(r *journal.Run) (names []string) {
	repo := &worktree.Repo{Root: r.Root}
	for _, branch := range branchesOf(r) {
		if tip := repo.Tip(branch); tip != "" && tip != r.Backlog.Base && !repo.Holds("HEAD", tip) {
			names = append(names, branch)
		}
	}
	for _, item := range r.Backlog.Items {
		if tree := repo.Tree(r.ItemID(item.Item)); item.Status != journal.Done && tree.Exists() {
			names = append(names, tree.Dir)
		}
	}
	return names
}

// branchesOf lists the branches that a backlog may have made.
func branchesOf(r *journal.Run) []string {
	branches := []string{r.Backlog.Branch}
	for _, item := range r.Backlog.Items {
		if item.Rounds > 0 {
			branches = append(branches, parkedBranch(r, item.Item))
		}
	}
	return branches
}

// Delete removes a backlog that has ended, with its branches, worktrees and checkpoints.
func Delete(r *journal.Run, settings config.Saves) error {
	repo := &worktree.Repo{Root: r.Root}
	for _, branch := range branchesOf(r) {
		if tip := repo.Tip(branch); tip != "" {
			if err := repo.Move(branch, tip, ""); err != nil {
				return err
			}
		}
	}
	for _, item := range r.Backlog.Items {
		if err := repo.Tree(r.ItemID(item.Item)).Remove(); err != nil {
			return err
		}
	}
	if err := r.Remove(); err != nil {
		return err
	}
	return r.Home.Sweep(settings)
}
