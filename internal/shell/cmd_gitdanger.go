package shell

import (
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/workspace"
)

// gitDangers lose work that no commit, or no other copy, holds.
var gitDangers = []row{
	{name: "git-push", values: "-o --push-option --repo --receive-pack", unless: "-n --dry-run -h", do: gitPush},
	{name: "git-reset", when: "--hard", do: discards},
	{name: "git-clean", values: "-e --exclude", when: "-f --force", unless: "-n --dry-run -i", do: gitClean},
	{name: "git-checkout", values: "-b -B --orphan", unless: "-p --patch --ours --theirs", do: checkoutDiscards},
	{name: "git-switch", values: "-c -C", when: "-f --force --discard-changes", do: discards},
	{name: "git-restore", values: "-s --source", unless: "-p --patch --ours --theirs", do: restoreDiscards},
	{name: "git-stash", verbs: "clear", do: discards},
	{name: "git-branch", when: "-D", do: deletesTrunk},
	{name: "git-filter-branch git-filter-repo", unless: "--dry-run --analyze", do: dropsHistory},
	{name: "git-reflog", verbs: "expire", when: "--expire --expire-unreachable", unless: "-n --dry-run", do: dropsHistory},
}

func discards(c *cmd) { c.destroy(call.GitDiscard, c.dir) }

func dropsHistory(c *cmd) { c.destroy(call.GitHistory, c.dir) }

func isTrunk(ref string) bool {
	return inList("main master trunk develop production", strings.TrimPrefix(ref, "refs/heads/"))
}

func deletesTrunk(c *cmd) {
	if slices.ContainsFunc(c.operands, isTrunk) {
		dropsHistory(c)
	}
}

// gitPush lets --force-with-lease go, which overwrites only what the pusher has seen.
func gitPush(c *cmd) {
	refs := from(c.operands, 1)
	if c.has("-f --force --mirror") || slices.ContainsFunc(refs, func(ref string) bool { return strings.HasPrefix(ref, "+") }) {
		c.destroy(call.GitForcePush, "")
	}
	if slices.ContainsFunc(refs, func(ref string) bool {
		name, deletes := strings.CutPrefix(ref, ":")
		return (deletes || c.has("-d --delete")) && isTrunk(name)
	}) {
		c.destroy(call.GitDeleteTrunk, "")
	}
}

// isSweeping tells a folder or a pattern from one file, whose changes agents take back all day.
func (c *cmd) isSweeping(spec string) bool {
	return inList(". ./ :/ :/. *", spec) || strings.HasSuffix(spec, "/") || workspace.IsDir(c.path(spec))
}

func checkoutDiscards(c *cmd) {
	paths := c.afterDashes()
	if len(paths) == 0 { // a folder could share its name with a branch
		paths = slices.DeleteFunc(slices.Clone(c.operands), func(spec string) bool { return workspace.IsDir(c.path(spec)) && !strings.ContainsAny(spec, "./") })
	}
	if slices.ContainsFunc(paths, c.isSweeping) || c.has("-f --force") && len(c.afterDashes()) == 0 {
		discards(c)
	}
}

func restoreDiscards(c *cmd) {
	if restoresFiles(c) && slices.ContainsFunc(c.operands, c.isSweeping) {
		discards(c)
	}
}

func gitClean(c *cmd) {
	for _, spec := range orHere(c.operands) {
		if c.has("-d") || c.isSweeping(spec) || someMatch(spec) != spec { // one named file is no more than rm
			c.destroy(call.GitDiscard, c.path(spec))
		}
	}
}
