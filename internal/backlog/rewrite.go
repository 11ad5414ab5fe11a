package backlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
)

// This file takes a commit out of the branch, or puts a revised one in its place, and proves the later commits again.
// After a kill at any moment the branch is the old one or the new one, because of the order of writes:
//
//  1. The record says that a rewrite has begun.
//  2. The new commits are made and verified one by one. The branch loop/ID-0 keeps them meanwhile.
//  3. The record says what becomes of each task.
//  4. Each task that leaves the branch gets its own, loop/ID-N, at its old commit.
//  5. The branch loop/ID moves, in one step. From then on the record of step 3 counts, whether or not it is applied.

// scratchItem is the number in the name of the branch that keeps a rewrite's commits. No task has it.
const scratchItem = 0

// placedCommit is a commit of the branch, with the item that it holds.
type placedCommit struct {
	checkout.Commit
	item int
}

// CheckRewrite says why the branch cannot be rewritten from a landed item's commit on, or returns nil.
func CheckRewrite(r *journal.Run, item int) error {
	repo := openRepo(r)
	_, err := commitsFrom(repo, r, item, lastTip(repo, r))
	return err
}

// commitsFrom returns an item's commit and those after it, oldest first. It fails if they are not run_loop's to change.
func commitsFrom(repo *checkout.Repo, r *journal.Run, item int, tip string) ([]placedCommit, error) {
	b := r.Backlog
	first := b.Items[item-1].OnBranch()
	byHand := fmt.Sprintf("git revert %.7s takes the task back, and run_loop add gives the backlog a new one", first)
	refuse := func(why string) error {
		return hint.Add(fmt.Errorf("the branch %s %s, so it is not rewritten", b.Branch, why), byHand)
	}
	holdsIt := func(target string) bool { return repo.Holds(target, first) }
	if slices.ContainsFunc(mergeTargets(repo, b), holdsIt) || isMerged(repo, r, tip) {
		return nil, refuse("has been merged")
	}
	log, err := repo.Log(first+"~", tip)
	if err != nil || len(log) == 0 || log[len(log)-1].ID != first {
		return nil, refuse("has been rewritten by hand")
	}
	items := map[string][]int{}
	for _, landed := range b.Items {
		items[landed.OnBranch()] = append(items[landed.OnBranch()], landed.Item)
	}
	var commits []placedCommit
	for _, commit := range slices.Backward(log) {
		if len(items[commit.ID]) != 1 || len(commit.Parents) != 1 {
			return nil, refuse(fmt.Sprintf("has been added to, in %.7s", commit.ID))
		}
		commits = append(commits, placedCommit{commit, items[commit.ID][0]})
	}
	return commits, repo.CheckFree(b.Branch)
}

// beginRewrite returns the branch's commits from an item's on, or none if the branch no longer holds the item. The
// caller must have the turn to land.
func (b *backlog) beginRewrite(ctx context.Context, item int) ([]placedCommit, error) {
	for b.isAnyCleaningUp() {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(watchEvery / 10):
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	tip := lastTip(b.repo, b.run)
	if followBranch(b.repo, b.run, tip); b.item(item).OnBranch() == "" {
		return nil, nil
	}
	return commitsFrom(b.repo, b.run, item, tip)
}

// isAnyCleaningUp reports whether a task has landed and has yet to write its last record, which names its commit.
func (b *backlog) isAnyCleaningUp() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for n := range b.running {
		if b.item(n).Commit != "" {
			return true
		}
	}
	return false
}

// rewrite replaces the first of the commits with revised, which is verified and in the landing checkout. With "", it
// drops that commit. The caller must have the turn to land.
func (b *backlog) rewrite(ctx context.Context, commits []placedCommit, revised string) (err error) {
	first := commits[0]
	plan := journal.Rewrite{From: commits[len(commits)-1].ID, To: first.Parents[0]}
	if _, err := b.tip(); err != nil { // It makes the branch again, if the user has deleted it.
		return err
	}
	if err := b.update(func() { b.run.Backlog.Rewrite = &journal.Rewrite{From: plan.From} }); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.endRewrite()) }()
	move := journal.Move{Item: first.item, Commit: revised, IsAskedFor: true}
	if plan.Moves = append(plan.Moves, move); revised != "" {
		err = b.extend(&plan, revised)
	}
	for i := 1; i < len(commits) && err == nil; i++ {
		err = b.replay(ctx, &plan, commits[i])
	}
	if err == nil {
		err = b.update(func() { b.run.Backlog.Rewrite = &plan })
	}
	for i := 0; i < len(commits) && err == nil; i++ {
		if plan.Moves[i].Commit == "" {
			err = b.keepLeavingWork(commits[i])
		}
	}
	if err == nil {
		err = b.repo.Move(b.run.Backlog.Branch, plan.From, plan.To)
	}
	if err == nil {
		err = b.update(func() { applyRewrite(b.run.Backlog) })
	}
	return err
}

// replay puts one of the later commits on the new branch and verifies it there, or plans for its task to leave.
func (b *backlog) replay(ctx context.Context, plan *journal.Rewrite, old placedCommit) error {
	move := journal.Move{Item: old.item}
	b.mu.Lock()
	item := *b.item(old.item)
	leaving := slices.IndexFunc(plan.Moves, func(m journal.Move) bool {
		return m.Commit == "" && waitsFor(b.run.Backlog, item, m.Item)
	})
	b.mu.Unlock()
	if leaving >= 0 {
		move.Reason = fmt.Sprintf("it waits for task %d", plan.Moves[leaving].Item)
		plan.Moves = append(plan.Moves, move)
		return nil
	}
	b.emit(journal.Event{Kind: journal.Notice, Item: old.item, Text: "putting it on top again, to verify it there"})
	result, err := b.makeCommit(ctx, landing{
		tip: plan.To, work: checkout.Work{Base: old.Parents[0], Commit: old.ID}, message: old.Message,
		item: old.item, round: item.Rounds, output: io.Discard,
	})
	if refusal, isRefused := errors.AsType[*loop.Refusal](err); isRefused {
		first, event := plan.Moves[0], "revised"
		if first.Commit == "" {
			event = "dropped"
		}
		move.Reason = fmt.Sprintf("it came off the branch when task %d was %s: %s", first.Item, event, refusal.Why)
		b.emit(journal.Event{Kind: journal.Notice, Item: old.item, Text: move.Reason})
		err = nil
	} else if err == nil {
		move.Commit, move.Warnings = result.commit, result.warnings
		b.emit(journal.Event{Kind: journal.Notice, Item: old.item, Text: "it passes there"})
		err = b.extend(plan, result.commit)
	}
	plan.Moves = append(plan.Moves, move)
	return err
}

// extend adds a commit of the landing checkout to the new branch.
func (b *backlog) extend(plan *journal.Rewrite, commit string) error {
	scratch := taskBranch(b.run, scratchItem)
	work := checkout.Work{Base: plan.To, Commit: commit}
	plan.To = commit
	return b.landingCheckout().Publish(work, scratch, func() error {
		return b.repo.Move(scratch, b.repo.Tip(scratch), commit)
	})
}

// keepLeavingWork gives a task that leaves the branch a branch of its own. A task that is being revised has one.
func (b *backlog) keepLeavingWork(old placedCommit) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.item(old.item).Replaces != "" {
		return nil
	}
	return b.keepLandedWork(old.item, old.ID)
}

// keepLandedWork makes a task's own branch name the commit that it has landed as.
func (b *backlog) keepLandedWork(item int, commit string) error {
	branch := taskBranch(b.run, item)
	switch b.repo.Tip(branch) {
	case commit:
		return nil
	case "":
		return b.repo.Move(branch, "", commit)
	}
	err := fmt.Errorf("the branch %s is needed for the work of task %d, and has other commits", branch, item)
	return hint.Add(err, "rename it with git branch -m "+branch+" NAME")
}

// endRewrite deletes the branches that were only for a rewrite, however far that has come, and then its record.
func (b *backlog) endRewrite() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	list := b.run.Backlog
	if list.Rewrite == nil {
		return nil
	}
	settleRewrite(b.repo, list, b.repo.Tip(list.Branch))
	needless := map[int]string{scratchItem: b.repo.Tip(taskBranch(b.run, scratchItem))}
	for _, move := range list.Rewrite.Moves {
		if move.Commit == "" {
			needless[move.Item] = b.item(move.Item).Commit // It is still on the branch, if the rewrite did not happen.
		}
	}
	for item, commit := range needless {
		branch := taskBranch(b.run, item)
		if b.repo.Unlock(branch); commit != "" && b.repo.Tip(branch) == commit {
			if err := b.repo.Move(branch, commit, ""); err != nil {
				return err
			}
		}
	}
	list.Rewrite = nil
	return b.save()
}

// settleRewrite applies the record of a rewrite that was killed after the branch had moved to tip.
func settleRewrite(repo *checkout.Repo, b *journal.Backlog, tip string) {
	plan := b.Rewrite
	if plan != nil && len(plan.Moves) > 0 && repo.Holds(tip, plan.To) && !repo.Holds(tip, plan.From) {
		applyRewrite(b)
	}
}

// applyRewrite makes the items say what the rewrite has done to them.
func applyRewrite(b *journal.Backlog) {
	for _, move := range b.Rewrite.Moves {
		item := &b.Items[move.Item-1]
		switch {
		case move.Commit != "" && move.IsAskedFor:
			item.Commit, item.Landing, item.Replaces = move.Commit, move.Commit, ""
		case move.Commit != "":
			item.MoveTo(move.Commit)
			item.Warnings = journal.AddWarnings(item.Warnings, move.Warnings)
		case move.IsAskedFor:
			takeOff(b, item, journal.Dropped, "")
			item.Branch = b.TaskBranch(item.Item)
		default:
			takeOff(b, item, journal.Waiting, move.Reason)
			item.Branch = b.TaskBranch(item.Item)
		}
	}
	b.Tip, b.TipFails, b.Rewrite.Moves = b.Rewrite.To, false, nil
	skipBlockedItems(b)
}
