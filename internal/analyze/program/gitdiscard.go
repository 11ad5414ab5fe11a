package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const changed = call.Staged | call.Unstaged

// gitDiscards throw work away, or put it where a later command of the same call cannot.
var gitDiscards = []row{
	{name: "git-reset", do: gitReset},
	{name: "git-clean", values: "-e --exclude", unless: "-n --dry-run -h", do: gitClean},
	{name: "git-checkout", values: "-b -B --orphan --conflict --pathspec-from-file", unless: "-h",
		do: checkoutDiscards},
	{name: "git-checkout-index", when: "-f --force", unless: "--prefix --temp -h", do: checkoutIndex},
	{name: "git-read-tree", when: "--reset", unless: "-n --dry-run -h", do: readTree},
	{name: "git-merge git-rebase git-cherry-pick git-revert git-am", when: "--abort --skip", do: dropsResolutions},
	{name: "git-reset", when: "--merge", do: dropsResolutions},
	{name: "git-apply patch", values: "-p -i", dir: "-d", when: "-R --reverse",
		unless: "--check --cached --stat --dry-run -h", do: takesPatchBack},
	{name: "git-switch", values: "-c -C --create --force-create", unless: "-f --force --discard-changes -h",
		do: bringsIn},
	{name: "git-merge git-rebase git-cherry-pick git-revert git-pull", do: bringsIn,
		values: "-m -s -X --message --strategy --strategy-option --exec --onto",
		unless: "--abort --skip --continue --quit --dry-run --show-current-patch --edit-todo -h"},
	{name: "git-reset", when: "--keep --merge", do: bringsIn},
	{name: "git-sparse-checkout", verbs: "set|init|reapply", do: dropsIgnored},
	{name: "git-mv", when: "-f --force", unless: "-n --dry-run", do: movesOver},
	{name: "git-submodule", verbs: "update|deinit", when: "-f --force", do: discardsInSubmodules},
	{name: "git-submodule", verbs: "foreach", do: forEachSubmodule},
	{name: "git-switch", values: "-c -C --create --force-create", when: "-f --force --discard-changes", unless: "-h",
		do: discardsAllChanges},
	{name: "git-checkout git-switch", values: "-B -C --force-create", when: "-B -C --force-create",
		do: func(c *cmd) { c.discardNamed(call.Branches, c.Value("-B -C --force-create")) }},
	{name: "git-rm", unless: "-n --dry-run --cached -h",
		do: func(c *cmd) { c.discardNamed(call.Tracked, c.operands...) }},
	{name: "git-rm", when: "--cached", unless: "-n --dry-run -h",
		do: func(c *cmd) { c.git.untracked = append(slices.Clip(c.git.untracked), c.selection(changed, c.operands)) }},
	{name: "git-restore", values: "-s --source", when: "-S --staged", unless: "-W --worktree -p --patch -h",
		do: func(c *cmd) { c.unstage(c.operands) }},
	{name: "git-worktree", verbs: "remove", do: func(c *cmd) { c.discardNamed(call.Worktree, c.operands...) }},
	{name: "git-branch", when: "-d -D --delete", unless: "-r --remotes",
		do: func(c *cmd) { c.discardNamed(call.Branches, c.operands...) }},
	{name: "git-branch", when: "-f --force", unless: "-d -D --delete -m -M -c -C",
		do: func(c *cmd) { c.discardNamed(call.Branches, list.First(c.operands)) }},
	{name: "git-branch", when: "-M -C", do: func(c *cmd) { c.discardNamed(call.Branches, list.Last(c.operands)) }},
	{name: "git-update-ref", values: "-m", do: updateRef},
	{name: "git-stash", values: "-m --message", unless: "-h -p --patch", do: gitStash},
	{name: "git-add", unless: "-n --dry-run -p --patch -i --interactive -N --intent-to-add -h", do: gitAdd},
	{name: "git-commit", unless: "--dry-run -p --patch -h", do: gitCommit,
		values: "-m -F -C -c -t -S? -u? --message --file --author --date --fixup --squash --trailer"},
}

func (c *cmd) discard(d call.Discard) {
	d.By = c.By
	d.Kept = slices.Concat(c.git.committed, c.git.stashed)
	if d.Source == "" {
		d.Kept, d.Unstaged = append(d.Kept, c.git.added...), c.git.unstaged
	} else {
		d.Added = c.git.added
	}
	if d.Source != "" && d.Source != "HEAD" { // going back takes the new files of a commit that the call has made
		d.Added = slices.Concat(d.Added, c.git.committed)
	}
	d.Routine = d.Routine || c.Has("-p --patch -i --interactive") // it asks first, though the answers may be piped in
	switch {
	case c.InProject || !c.Spend(64*len(d.Kept)):
		return
	case c.Remote || c.Later:
	case !call.Known(c.Dir) && c.isInNewFolder():
		return
	case !call.Known(c.Dir):
		c.writeUnplaced(call.Replace)
	case c.setting("GIT_DIR", "") != "":
		d.Repo, d.Apart = c.Dir, true
	case c.Stranded.Meant == c.Dir:
		d.Repo = c.Stranded.In
	default:
		d.Repo = c.Dir
	}
	c.Effects.Discards = append(c.Effects.Discards, d)
	// What a pop brings is not in the files yet, so only its stash can give it back.
	if popped := c.git.popped; d.Kind <= call.Tracked {
		c.git.popped = ""
		c.discardNamed(call.Stashes, popped)
	}
}

func (c *cmd) discardNamed(kind call.DiscardKind, names ...string) {
	if list.First(names) != "" {
		c.discard(call.Discard{Kind: kind, Names: names})
	}
}

func discardsAllChanges(c *cmd) {
	source := revision(cmp.Or(list.First(c.operands), "HEAD"))
	c.discard(call.Discard{Kind: call.Changes, Source: source})
	if c.Has("--recurse-submodules") {
		discardsInSubmodules(c)
	}
}

func discardsInSubmodules(c *cmd) { c.discard(call.Discard{Kind: call.Submodules}) }

func forEachSubmodule(c *cmd) {
	if anyOf("reset clean checkout restore rm", strings.Fields(strings.Join(c.operands, " "))) {
		discardsInSubmodules(c)
	}
}

// dropsResolutions is for giving up a merge, which takes the conflicts that were resolved by hand with it.
func dropsResolutions(c *cmd) {
	c.discard(call.Discard{Kind: call.Changes, Source: "HEAD", Routine: true})
}

// takesPatchBack is for a patch that is piped in, as from git diff. One in a file still holds the work afterwards.
func takesPatchBack(c *cmd) {
	if cmp.Or(c.Value("-i --input"), list.First(c.operands), "-") == "-" {
		c.discard(call.Discard{Kind: call.Changes, Source: "HEAD", Routine: true})
	}
}

// discardPaths is for a checkout or a restore of files.
func (c *cmd) discardPaths(paths []string, source string) {
	if c.Has("--pathspec-from-file --stdin") {
		paths = []string{unknown}
	}
	if len(paths) > 0 {
		c.discard(call.Discard{Kind: call.Changes, Names: paths, Source: source, Routine: c.Has("--ours --theirs")})
	}
}

func checkoutIndex(c *cmd) {
	if c.Has("-a --all") {
		c.operands = []string{"."}
	}
	c.discardPaths(c.operands, "")
}

func readTree(c *cmd) {
	if c.Has("-u") {
		discardsAllChanges(c)
	}
}

func movesOver(c *cmd) {
	for _, t := range c.transfers() {
		c.writeLike(call.Write{Op: call.Replace, Entry: true, From: c.Path(t.source)}, t.target)
	}
}

func gitReset(c *cmd) {
	if c.Has("-h") {
		return
	}
	if c.Has("--hard") {
		discardsAllChanges(c)
	}
	target := list.First(c.operands)
	namesCommit := len(c.operands) == 1 && len(c.afterDashes()) == 0 && target != "HEAD"
	if namesCommit && (c.Has("--hard --soft --mixed --keep --merge") || !c.namesFiles(target)) {
		c.discard(call.Discard{Kind: call.Commits, Source: target})
	}
	if !c.Has("--hard --soft --keep --merge -p --patch") {
		_, paths := c.commitAndPaths()
		c.unstage(paths)
	}
}

// namesFiles tells a pathspec from a branch. A folder often shares its name with one.
func (c *cmd) namesFiles(word string) bool {
	if strings.ContainsAny(word, "*?") || strings.HasPrefix(word, ":") || strings.HasPrefix(word, ".") {
		return true
	}
	place := c.Path(word)
	return c.Disk.Exists(place) && (strings.ContainsAny(word, "./") || !c.Disk.IsDir(place))
}

// commitAndPaths splits the operands of a checkout or a reset.
func (c *cmd) commitAndPaths() (before, paths []string) {
	paths = c.afterDashes()
	before = c.operands[:len(c.operands)-len(paths)]
	if len(paths) == 0 && len(before) > 0 {
		paths, before = before, nil
		if !c.namesFiles(paths[0]) {
			paths, before = paths[1:], paths[:1]
		}
	}
	return before, paths
}

func checkoutDiscards(c *cmd) {
	before, paths := c.commitAndPaths()
	switch {
	case len(paths) > 0 || c.Has("--pathspec-from-file"):
		c.discardPaths(paths, list.First(before))
	case c.Has("-p --patch"):
		c.discardPaths([]string{":/"}, "")
	case c.Has("--ours --theirs"): // it is a file, then
		c.discardPaths(before, "")
	case c.Has("-f --force"):
		discardsAllChanges(c)
	case len(before) > 0 && !c.Has("-b -B --orphan --detach") && c.Disk.IsDir(c.Path(before[0])):
		c.writeLike(call.Write{Op: call.Replace, Some: true}, before[0]) // unless a branch has that name
	default:
		c.bringIn(list.First(before))
	}
}

func restoreDiscards(c *cmd) {
	source := c.Value("-s --source")
	if c.Has("-S --staged") {
		source = cmp.Or(source, "HEAD")
	}
	c.discardPaths(c.operands, source)
}

func gitClean(c *cmd) {
	// Without force git refuses, unless its config says otherwise.
	d := call.Discard{Kind: call.Untracked, Names: c.operands, Routine: !c.Has("-f --force")}
	for _, o := range c.Given {
		switch {
		case list.Has("-d -x -X -f --force", o.name):
			d.Options = append(d.Options, o.name)
		case list.Has("-e --exclude", o.name) && call.Known(o.value):
			d.Options = append(d.Options, "--exclude="+o.value)
		}
	}
	c.discard(d)
	for _, s := range c.git.untracked {
		there := *c
		there.Dir = s.Dir
		there.discardNamed(call.Tracked, s.Paths...)
	}
}

func updateRef(c *cmd) {
	if branch, ok := strings.CutPrefix(list.First(c.operands), "refs/heads/"); ok {
		c.discardNamed(call.Branches, branch)
	}
}
