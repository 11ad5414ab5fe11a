package program

import (
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// gitDangers lose history that no other copy holds.
var gitDangers = []row{
	{name: "git-push", values: "-o --push-option --repo --receive-pack", unless: "-n --dry-run -h", do: gitPush},
	{name: "git-branch", when: "-D", do: deletesTrunk},
	{name: "git-filter-branch git-filter-repo", unless: "-h --dry-run --analyze", do: dropsHistory},
	{name: "git-reflog", verbs: "expire", when: "--expire --expire-unreachable", unless: "-n --dry-run",
		do: dropsHistory},
}

func dropsHistory(c *cmd) { c.endanger(call.Danger{Key: call.GitHistory, Place: c.gitRoot()}) }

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
