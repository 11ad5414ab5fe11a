package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// gitDangers lose work that no commit, or no other copy, holds.
var gitDangers = []row{
	{name: "git-push", values: "-o --push-option --repo --receive-pack", unless: "-n --dry-run -h", do: gitPush},
	{name: "git-reset", when: "--hard", do: discardsChanges},
	{name: "git-clean", values: "-e --exclude", when: "-f --force", unless: "-n --dry-run -i", do: gitClean},
	{name: "git-checkout", values: "-b -B --orphan", unless: "-p --patch --ours --theirs", do: checkoutDiscards},
	{name: "git-switch", values: "-c -C", when: "-f --force --discard-changes", do: discardsChanges},
	{name: "git-stash", verbs: "clear", do: func(c *cmd) { c.discard(call.Stashes, nil) }},
	{name: "git-branch", when: "-D", do: deletesTrunk},
	{name: "git-filter-branch git-filter-repo", unless: "--dry-run --analyze", do: dropsHistory},
	{name: "git-reflog", verbs: "expire", when: "--expire --expire-unreachable", unless: "-n --dry-run",
		do: dropsHistory},
}

func (c *cmd) discard(kind call.DiscardKind, paths []string) {
	discard := call.Discard{Kind: kind, Paths: paths}
	if !c.Remote {
		discard.Repo = c.Dir
	}
	c.endanger(call.Danger{Key: call.GitDiscard, Discard: &discard})
}

func discardsChanges(c *cmd) { c.discard(call.Changes, nil) }

func dropsHistory(c *cmd) { c.endanger(call.Danger{Key: call.GitHistory, Place: c.Dir}) }

func deletesTrunk(c *cmd) {
	if slices.ContainsFunc(c.operands, isTrunk) {
		dropsHistory(c)
	}
}

func isTrunk(ref string) bool {
	return list.Has("main master trunk develop production", strings.TrimPrefix(ref, "refs/heads/"))
}

// gitPush lets --force-with-lease go, which overwrites only what the pusher has seen.
func gitPush(c *cmd) {
	refs := list.From(c.operands, 1)
	isForced := func(ref string) bool { return strings.HasPrefix(ref, "+") }
	if c.Has("-f --force --mirror") || slices.ContainsFunc(refs, isForced) {
		c.Destroy(call.GitForcePush)
	}
	for _, ref := range refs {
		name, deletes := strings.CutPrefix(ref, ":")
		if isTrunk(name) && (deletes || c.Has("-d --delete")) {
			c.Destroy(call.GitDeleteTrunk)
		}
	}
}

func checkoutDiscards(c *cmd) {
	// Without "--", a plain word is a branch unless a file has that name. A folder often shares its name with one.
	isBranch := func(word string) bool {
		return !strings.ContainsAny(word, "./*") && (c.Disk.IsDir(c.Path(word)) || !c.Disk.Exists(c.Path(word)))
	}
	if len(c.afterDashes()) > 0 {
		c.discard(call.Changes, c.afterDashes())
	} else if c.Has("-f --force") {
		discardsChanges(c)
	} else if paths := slices.DeleteFunc(c.operands, isBranch); len(paths) > 0 {
		c.discard(call.Changes, paths)
	}
}

func gitClean(c *cmd) {
	kind := call.UntrackedFiles
	if c.Has("-d") {
		kind = call.UntrackedFolders
	}
	c.discard(kind, orHere(c.operands))
}
