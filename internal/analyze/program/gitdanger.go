package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const newBranchOptions = "-b -B -c -C --create --force-create --orphan"

// gitDangers are the git commands that can lose history of which there is no other copy.
var gitDangers = []row{
	{name: "git-push", values: "-o --push-option --repo --receive-pack", unless: "-n --dry-run -h", do: gitPush},
	{name: "git-branch", when: "-D -d --delete", unless: "-r --remotes", do: deletesTrunk},
	{name: "git-filter-branch git-filter-repo", unless: "-h --dry-run --analyze", do: filtersHistory,
		values: "--msg-filter --env-filter --refs --message-callback --replace-message --mailmap --name-callback " +
			"--email-callback --commit-filter"},
	// Without these options, a migration rewrites only the commits that have not been pushed.
	{name: "git-lfs", verbs: "migrate import|export", when: "--everything --include-ref", do: dropsHistory},
	{name: "bfg", do: dropsHistory},
	{name: "java", oneDash: true, values: "-jar", when: "-jar", do: java},
	{name: "git-reflog", verbs: "expire", when: "--expire --expire-unreachable", unless: "-n --dry-run",
		do: dropsHistory},
}

func dropsHistory(c *cmd) { c.addDanger(call.Danger{Key: call.GitHistory, Place: c.gitRoot()}) }

// filtersHistory records a rewrite of history. One that only rewords the commits of a range does what a rebase does,
// and loses nothing.
func filtersHistory(c *cmd) {
	const rewording = "-f --force --msg-filter --env-filter --refs --message-callback --replace-message --mailmap " +
		"--name-callback --email-callback --commit-filter --partial"
	changesFiles := slices.ContainsFunc(c.OptionList, func(o option) bool { return !list.Has(rewording, o.name) })
	revisions := append(c.All("--refs"), c.operands...)
	isRange := func(revision string) bool { return strings.Contains(revision, "..") }
	if changesFiles || !slices.ContainsFunc(revisions, isRange) || anyOf("--all --branches", revisions) {
		dropsHistory(c)
	}
}

// java records the rewrite of history by the BFG, which comes as a jar.
func java(c *cmd) {
	if strings.HasPrefix(path.Base(c.Value("-jar")), "bfg") {
		dropsHistory(c)
	}
}

func deletesTrunk(c *cmd) {
	if c.Has("-D -f --force") && slices.ContainsFunc(c.operands, call.IsTrunk) {
		dropsHistory(c)
	}
}

// gitPush records a push, and whether it is forced or deletes a main branch.
func gitPush(c *cmd) {
	refs := list.From(c.operands, 1)
	isForced := func(ref string) bool { return strings.HasPrefix(ref, "+") }
	if c.Has("-f --force --mirror") || slices.ContainsFunc(refs, isForced) {
		c.Destroy(call.GitForcePush)
	} else if c.Has("--force-with-lease") && !c.Has("-d --delete") {
		c.pushWithLease(refs)
	}
	for _, ref := range refs {
		name, deletes := strings.CutPrefix(ref, ":")
		if call.IsTrunk(name) && (deletes || c.Has("-d --delete")) {
			c.Destroy(call.GitDeleteTrunk)
		}
	}
	c.Destroy(call.Publish)
}

// pushWithLease records a forced push that overwrites only what the pusher has fetched. That is routine on a branch of
// one's own, but on the trunk it still takes other people's commits away.
func (c *cmd) pushWithLease(refs []string) {
	if len(refs) == 0 && !c.Has("--tags") {
		refs = []string{""}
	}
	for _, ref := range refs {
		lease := call.Lease{Repo: c.Dir, Branch: ref[strings.IndexByte(ref, ':')+1:], ToUpstream: ref == "", By: c.By}
		isNamed := call.IsTrunk(lease.Branch)
		if lease.ToUpstream || list.Has("HEAD @", lease.Branch) || !call.Known(lease.Branch) {
			lease.Branch = c.git.branch
		}
		canAskGit := call.Known(lease.Repo+lease.Branch) && !c.Remote && !c.InProject
		switch {
		case isNamed || c.Has("--all --branches"):
			c.Destroy(call.GitForcePush)
		case canAskGit:
			c.Effects.Leases = append(c.Effects.Leases, lease)
		}
	}
}

// noteBranch notes the branch that a checkout or a switch leaves the repository on.
func noteBranch(c *cmd) {
	before, paths := c.commitAndPaths()
	if created := c.Value(newBranchOptions); created != "" || len(paths) == 0 && len(before) == 1 {
		c.git.branch = cmp.Or(created, list.First(before))
	}
}

// ghCheckout follows "gh pr checkout", which goes to a branch whose name only the forge knows.
func ghCheckout(c *cmd) {
	c.git.branch = unknown
	writesTree(c)
}
