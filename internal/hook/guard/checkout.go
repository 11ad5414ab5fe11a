package guard

import (
	"path/filepath"

	"loopguard/internal/call"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// This file holds what is different for an agent that works in a task's checkout.

// confinement denies a task's agent any write to the user's tree or another checkout, and any git discard there.
func confinement(effects *call.Effects, role call.Role, place Place) call.Verdict {
	if role == "" || len(effects.Writes)+len(effects.Discards) == 0 || place.Caller().Worktree == "" {
		return call.Verdict{}
	}
	caller := place.Caller()
	for _, write := range effects.Writes {
		if write.Later || write.Remote || write.AfterFailedCd {
			continue
		}
		target := place.Resolve(write)
		removesWholeTree := write.Tree && write.Op == call.Remove && !write.Some
		if removesWholeTree && reaches(target, caller.Origin) {
			return checkoutDenial(caller.Origin, caller)
		}
		if caller.List != "" && workspace.Contains(caller.List, target) {
			return deny("delegation.worktree", text.Clip(target, 300)+" is the user's list of tasks. "+
				"Leave it as it is: run_loop keeps track of what is done.")
		}
		if isAnothers(target, caller) {
			return checkoutDenial(target, caller)
		}
	}
	// Dropping a stash or a branch changes no file of the work tree, so it is no write.
	for _, d := range effects.Discards {
		if repo := repositoryOf(d, place); repo != "" && isAnothers(repo, caller) {
			return checkoutDenial(repo, caller)
		}
	}
	return call.Verdict{}
}

// isAnothers reports whether a resolved path is in the user's tree, or in a checkout other than the caller's.
func isAnothers(target string, caller Caller) bool {
	if workspace.Contains(caller.Worktree, target) {
		return false
	}
	if workspace.Contains(filepath.Dir(caller.Worktree), target) { // the checkouts lie side by side
		return true
	}
	name, inUsersTree := workspace.Relative(caller.Origin, target)
	return inUsersTree && !hostOwns(caller, target, name)
}

func checkoutDenial(target string, caller Caller) call.Verdict {
	return deny("delegation.worktree", text.Clip(target, 300)+" is in the user's tree or another task's. This task of "+
		"run_loop.sh works in "+caller.Worktree+", which is a copy of the project: change the file there.")
}

// staysInCheckout reports whether a discard reaches only the caller's own checkout. Nothing of the user's is at stake
// there, since its files, stash and branches are all its own.
func staysInCheckout(d call.Discard, place Place) bool {
	repo := repositoryOf(d, place)
	return repo != "" && !d.Apart && workspace.Contains(place.Caller().Worktree, repo)
}

// repositoryOf returns the resolved folder in which a discard runs, or "" if that is not known.
func repositoryOf(d call.Discard, place Place) string {
	if !filepath.IsAbs(d.Repo) || !call.Known(d.Repo) {
		return ""
	}
	return place.Resolve(call.Write{Path: d.Repo})
}
