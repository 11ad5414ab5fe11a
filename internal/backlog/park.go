package backlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/config"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/swap"
	"loopguard/internal/sys/text"
)

// This file deals with what a task leaves behind.

// errBranchStays means that a task's branch could not be moved.
var errBranchStays = errors.New("it is left as it is")

func taskBranch(r *journal.Run, item int) string { return r.Backlog.TaskBranch(item) }

// vacate records that a task's work has left its checkout, which may then be cleaned. The ignored files that the worker
// made go into the history first.
func (b *backlog) vacate(own *journal.Run) error {
	if c, holdsWork := checkoutOf(b.repo, own); holdsWork && c.Exists() {
		if err := b.saveIgnoredFiles(c, own); err != nil {
			return err
		}
	}
	own.AsTask.IsInCheckout, own.AsTask.MadeBySetUp = false, nil
	if err := own.Save(); err != nil {
		return err
	}
	return own.ReleaseTask()
}

// deleteTaskBranch deletes the branch of a task that has landed. own is the task's run, or nil if that cannot be read.
func (b *backlog) deleteTaskBranch(item int, own *journal.Run) error {
	if own != nil && own.AsTask.KeepsBranch {
		return nil
	}
	var known []string
	if own != nil {
		known = own.AsTask.KnownTips
	}
	return b.moveTaskBranch(taskBranch(b.run, item), known, "")
}

// moveTaskBranch moves a task's branch to a commit or, with "", deletes it. It refuses if the branch's tip is not among
// those that the task knows, because the user has then added to it.
func (b *backlog) moveTaskBranch(branch string, known []string, to string) error {
	// A task's first commit makes the branch, which git does only if there is none.
	if len(known) == 1 && known[0] == to && b.repo.Move(branch, "", to) == nil {
		return nil
	}
	tip := b.repo.Tip(branch)
	switch {
	case tip == to:
		return nil
	case tip != "" && !slices.Contains(known, tip):
		return fmt.Errorf("the branch %s has commits that the task has not seen, so %w", branch, errBranchStays)
	}
	if err := b.repo.Move(branch, tip, to); err != nil {
		return fmt.Errorf("%w; %w", err, errBranchStays)
	}
	return nil
}

// commitWork commits the paths that a task has changed, in its checkout. The label starts the subject.
func (t *task) commitWork(own *journal.Run, paths []string, label string) (work checkout.Work, err error) {
	leftOut, err := t.checkout.StageWork(own.AsTask.Base, paths)
	if err != nil {
		return work, err
	}
	// No reviewer has seen such a file, and no objection has been raised to it.
	if len(leftOut) > 0 {
		const format = "the commit lacks %s: the worker staged it, but it is as set-up made it, and so is not its work"
		warning := fmt.Sprintf(format, text.Line(text.Few(leftOut, 5)))
		own.Warnings = journal.AddWarnings(own.Warnings, []string{warning})
	}
	work.Base = t.checkout.Fork(own.AsTask.Base)
	parents := []string{work.Base}
	if len(own.AsTask.KnownTips) > 0 {
		// The branch's tip is a parent too, so that the user's commits stay on the branch.
		tip := t.repo.Tip(taskBranch(t.run, t.number))
		if slices.Contains(own.AsTask.KnownTips, tip) && tip != work.Base {
			parents = append(parents, tip)
		}
	}
	work.Commit, err = t.checkout.Commit(unfinishedMessage(label, t.run, t.atStart), parents...)
	return work, err
}

// keepWork makes the task's branch name a commit of its checkout.
func (t *task) keepWork(own *journal.Run, work checkout.Work) error {
	// The commit is recorded before the branch moves, so that after a kill it is not taken for the user's.
	own.AsTask.KnownTips = append(own.AsTask.KnownTips, work.Commit)
	if err := own.Save(); err != nil {
		return err
	}
	branch := taskBranch(t.run, t.number)
	return t.checkout.Publish(work, branch, func() error {
		return t.moveTaskBranch(branch, own.AsTask.KnownTips, work.Commit)
	})
}

// park moves a task's work from its checkout to its branch. Work that no commit may hold stays in the checkout.
func (t *task) park(own *journal.Run) error {
	state := own.AsTask
	var err error
	switch conflict := own.OpenConflict(); {
	case state.SavedWork != "" || !state.IsInCheckout: // The work is in a commit already, or there is none.
	case conflict != nil && conflict.Work != "":
		// The checkout may lack the task's side of a file, so the work is parked as it was before the merge.
		state.Base = conflict.Base
		own.MoveWorkTo(conflict.Work)
	default:
		err = t.commitUnfinished(own)
	}
	branch := taskBranch(t.run, t.number)
	isCommit := state.SavedWork != "" && !strings.HasPrefix(state.SavedWork, "refs/")
	if err == nil && isCommit && state.SavedWork != state.Base {
		err = t.moveTaskBranch(branch, state.KnownTips, state.SavedWork)
		// The branch is recorded, and not the commit, so that what the user adds to it is taken up too.
		state.SavedWork = "refs/heads/" + branch
	}
	if err == nil && own.Needs != nil && own.Needs.Kind == journal.Unchanged {
		err = t.noteNoChange(state.Base)
	}
	if err == nil {
		state.WasDone = false
		err = t.vacate(own)
	}
	if err != nil {
		return fmt.Errorf("the work of task %d stays in %s: %w", t.number, t.checkout.Dir, err)
	}
	return nil
}

// commitUnfinished commits what a task has changed in its checkout, and records that its work is in that commit.
func (t *task) commitUnfinished(own *journal.Run) error {
	if own.OpenStep() != nil || swap.IsPending(own) {
		return errors.New("its last step could not be recorded")
	}
	now, err := own.Checkpoint(context.Background(), tree.Checkpoint{})
	if err != nil {
		return err
	}
	changes, err := own.TaskChanges(now.Checkpoint)
	if err != nil {
		return err
	}
	if objections := t.Objections(own, changes); len(objections) > 0 && !loop.IsCommitAccepted(own, now.Name) {
		return errors.New(strings.Join(objections, "; "))
	}
	work := checkout.Work{Commit: own.AsTask.Base}
	if paths := loop.WorkPaths(changes); len(paths) > 0 {
		if work, err = t.commitWork(own, paths, "Unfinished: "); err == nil {
			err = t.keepWork(own, work)
		}
	}
	if err != nil {
		return err
	}
	own.AsTask.ParkedTree, own.AsTask.ParkedWork = now.Name, work.Commit
	own.MoveWorkTo(work.Commit)
	return nil
}

// Unmerged names the branches and checkouts of a backlog that hold work which the user's HEAD does not.
func Unmerged(r *journal.Run) (names []string) {
	repo := openRepo(r)
	for _, branch := range branchesOf(r) {
		if tip := repo.Tip(branch); tip != "" && tip != r.Backlog.Base && !repo.Holds("HEAD", tip) {
			names = append(names, branch)
		}
	}
	for _, item := range r.Backlog.Items {
		own, _ := r.ItemRun(item.Item) // A task with no run has no work.
		if c, holdsWork := checkoutOf(repo, own); holdsWork && item.Status != journal.Done && c.Exists() {
			names = append(names, c.Dir)
		}
	}
	return names
}

// branchesOf lists the branches that a backlog may have made.
func branchesOf(r *journal.Run) []string {
	branches := []string{r.Backlog.Branch}
	if r.Backlog.Rewrite != nil {
		branches = append(branches, taskBranch(r, scratchItem))
	}
	for _, item := range r.Backlog.Items {
		if item.Rounds > 0 || item.Status == journal.Running {
			branches = append(branches, taskBranch(r, item.Item))
		}
	}
	return branches
}

// Delete removes a backlog that has ended, with its branches, checkouts and checkpoints.
func Delete(r *journal.Run, settings config.Saves) error {
	repo := &checkout.Repo{Root: r.Root}
	for _, branch := range branchesOf(r) {
		if tip := repo.Tip(branch); tip != "" {
			if err := repo.Move(branch, tip, ""); err != nil {
				return err
			}
		}
	}
	for _, c := range repo.Checkouts(r.ID + "-") {
		if err := removeCheckout(r, c); err != nil {
			return err
		}
	}
	if err := r.Remove(); err != nil {
		return err
	}
	return r.Home.Sweep(settings)
}
