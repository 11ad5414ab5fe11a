package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/loop/journal"
)

// This file compares a backlog's record with its branch, which the user may have rewritten, merged or deleted.

const takenOutByHand = "it was taken out of the branch by hand"

func openRepo(r *journal.Run) *checkout.Repo {
	repo := &checkout.Repo{Root: r.Root}
	if list := r.Backlog.List; list != nil {
		repo.List = string(list.InRepository)
	}
	return repo
}

// Reconcile makes a run that was just loaded true of the present: of its branch as it is now, and of the tasks and
// notes that have come since its last session. It stores nothing. A run that is no backlog is left as it is.
func Reconcile(r *journal.Run) {
	b := r.Backlog
	if b == nil {
		return
	}
	repo := openRepo(r)
	takeAdditions(r)
	tip := lastTip(repo, r)
	settleRewrite(repo, b, tip)
	for i := range b.Items {
		item := &b.Items[i]
		if r.Status != journal.Running && item.Landing != "" && repo.Holds(tip, item.Landing) {
			markLanded(item) // The backlog was killed just as the branch moved.
		}
	}
	followBranch(repo, r, tip)
	b.IsMerged, b.IsDeleted = isMerged(repo, r, tip), repo.Tip(b.Branch) == ""
	hasNews := slices.ContainsFunc(b.Items, journal.Item.IsLeft)
	for _, n := range itemsToRevise(r) {
		b.Items[n-1].IsToBeRevised, hasNews = true, true
		b.Items[n-1].Hint = fmt.Sprintf("run_loop --resume %s --item %d revises it", r.ID, n)
	}
	if r.Status == journal.Done && hasNews {
		r.Status = journal.Interrupted
		r.Reason = "it was done, and has been given more"
		r.Hint = "run_loop --resume goes on"
	}
}

// lastTip returns the branch's tip. For a branch that was deleted, it returns the user's own branch if tasks were
// merged into that, and else the tip as it was last seen.
func lastTip(repo *checkout.Repo, r *journal.Run) string {
	b := r.Backlog
	if tip := repo.Tip(b.Branch); tip != "" {
		return tip
	}
	for _, target := range mergeTargets(repo, b) {
		if log, _ := repo.Log(b.Base, target); len(commitsByItem(log, r.ID)) > 0 {
			return target
		}
	}
	return b.Tip
}

// followBranch gives each landed item the commit that holds it at tip. An item that no commit holds is dropped.
func followBranch(repo *checkout.Repo, r *journal.Run, tip string) {
	b := r.Backlog
	if !slices.ContainsFunc(b.Items, func(item journal.Item) bool { return item.OnBranch() != "" }) {
		return
	}
	log, err := repo.Log(b.Base, tip)
	if err != nil {
		return // Git can say nothing, so the record stands.
	}
	log = withoutReverted(repo, log)
	isStanding, byItem := map[string]bool{}, commitsByItem(log, r.ID)
	for _, commit := range log {
		isStanding[commit.ID] = true
	}
	for i := range b.Items {
		item := &b.Items[i]
		switch commit := item.OnBranch(); {
		case commit == "" || isStanding[commit] || item.Landing != "":
		case byItem[item.Item] != "":
			item.MoveTo(byItem[item.Item])
		case repo.HasChange(tip, checkout.Work{Base: commit + "~", Commit: commit}): // Only its message is gone.
		default:
			takeOff(b, item, journal.Dropped, takenOutByHand)
		}
	}
	skipBlockedItems(b)
}

// takeOff records that the branch no longer holds an item. An item that is being revised at this moment goes on, and
// lands on the tip like any other.
func takeOff(b *journal.Backlog, item *journal.Item, status journal.Status, why string) {
	item.LandedAs = cmp.Or(item.LandedAs, item.Commit)
	item.Commit, item.Replaces, item.GoesWithoutDropped = "", "", false
	if item.Status == journal.Running {
		return
	}
	item.Status, item.Reason, item.Hint, item.Needs = status, why, "", nil
	if status == journal.Dropped {
		item.Hint = fmt.Sprintf("run_loop --resume %s --item %d brings it back", b.ID(), item.Item)
	}
}

// mergeTargets returns the tips of the branches that the user would merge a backlog into, if they have moved: the one
// that it started from, and the one that they are on.
func mergeTargets(repo *checkout.Repo, b *journal.Backlog) (tips []string) {
	for _, branch := range slices.Compact([]string{b.StartedFrom, repo.CurrentBranch()}) {
		if branch == "" || strings.HasPrefix(branch, journal.BranchPrefix) {
			continue
		}
		if tip := repo.Tip(branch); tip != "" && tip != b.Base {
			tips = append(tips, tip)
		}
	}
	return tips
}

// isMerged reports whether a branch of the user's has all that has landed, by a merge, a rebase or a squash.
func isMerged(repo *checkout.Repo, r *journal.Run, tip string) bool {
	b := r.Backlog
	landed := slices.DeleteFunc(slices.Clone(b.Items), func(item journal.Item) bool { return item.OnBranch() == "" })
	if len(landed) == 0 {
		return false
	}
	return slices.ContainsFunc(mergeTargets(repo, b), func(target string) bool {
		if repo.Holds(target, tip) {
			return true
		}
		log, _ := repo.Log(b.Base, target) // Without a log, the files still tell.
		byItem := commitsByItem(log, r.ID)
		isMissing := func(item journal.Item) bool { return byItem[item.Item] == "" }
		wholeBranch := checkout.Work{Base: b.Base, Commit: tip}
		return !slices.ContainsFunc(landed, isMissing) || repo.HasChange(target, wholeBranch)
	})
}
