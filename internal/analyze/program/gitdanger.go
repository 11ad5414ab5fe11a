package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// gitDangers are the git commands that can lose history of which there is no other copy.
var gitDangers = []row{
	{name: "git-push", values: "-o --push-option --repo --receive-pack", unless: "-n --dry-run -h", do: gitPush},
	{name: "git-branch", when: "-D", do: deletesTrunk},
	{name: "git-filter-branch git-filter-repo", unless: "-h --dry-run --analyze", do: dropsHistory},
	{name: "git-reflog", verbs: "expire", when: "--expire --expire-unreachable", unless: "-n --dry-run",
		do: dropsHistory},
}

func dropsHistory(c *cmd) { c.addDanger(call.Danger{Key: call.GitHistory, Place: c.gitRoot()}) }

func deletesTrunk(c *cmd) {
	if slices.ContainsFunc(c.operands, isTrunk) {
		dropsHistory(c)
	}
}

// isTrunk reports whether a ref has one of the usual names of a main branch.
func isTrunk(ref string) bool {
	return list.Has("main master trunk develop production", strings.TrimPrefix(ref, "refs/heads/"))
}

// gitPush records a push, and whether it is forced or deletes a main branch. --force-with-lease does not count as
// forced, since it overwrites only what the pusher has seen.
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
	c.Destroy(call.Publish)
}
