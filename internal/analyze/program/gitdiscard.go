package program

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

const stagedOrUnstaged = call.Staged | call.Unstaged

// gitDiscards are the git commands that throw work away. The table also has those that put work out of a later
// discard's reach, such as add, commit and stash.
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
		unless: "--check --cached --stat --dry-run -h", do: reversesPatch},
	{name: "git-switch", values: "-c -C --create --force-create", unless: "-f --force --discard-changes -h",
		do: overwritesIgnored},
	{name: "git-merge git-rebase git-cherry-pick git-revert git-pull", do: overwritesIgnored,
		values: "-m -s -X --message --strategy --strategy-option --exec --onto",
		unless: "--abort --skip --continue --quit --dry-run --show-current-patch --edit-todo -h"},
	{name: "git-reset", when: "--keep --merge", do: overwritesIgnored},
	{name: "git-sparse-checkout", verbs: "set|init|reapply", do: dropsIgnored},
	{name: "git-mv", when: "-f --force", unless: "-n --dry-run", do: gitMoveForced},
	{name: "git-submodule", verbs: "update|deinit", when: "-f --force", do: discardsInSubmodules},
	{name: "git-submodule", verbs: "foreach", do: forEachSubmodule},
	{name: "git-switch", values: "-c -C --create --force-create", when: "-f --force --discard-changes", unless: "-h",
		do: discardsAllChanges},
	{name: "git-checkout git-switch", values: "-B -C --force-create", when: "-B -C --force-create",
		do: func(c *cmd) { c.discardNamed(call.Branches, c.Value("-B -C --force-create")) }},
	{name: "git-rm", unless: "-n --dry-run --cached -h",
		do: func(c *cmd) { c.discardNamed(call.Tracked, c.operands...) }},
	{name: "git-rm", when: "--cached", unless: "-n --dry-run -h",
		do: func(c *cmd) { c.git.untracked = c.withSelection(c.git.untracked, stagedOrUnstaged, c.operands) }},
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

// discard records that the command throws work away. It adds the repository, and what earlier commands of the call
// have committed, stashed or staged, so that the guard can tell what is really lost.
func (c *cmd) discard(d call.Discard) {
	d.By = c.By
	d.Kept = slices.Concat(c.git.settled, c.git.stashed)
	// With no source the files come from the index, so whatever has been added to it is safe.
	if d.Source == "" {
		d.Kept, d.Unstaged = append(d.Kept, c.git.added...), c.git.unstaged
	} else {
		d.Added = c.git.added
	}
	// Going back to another commit also removes the new files of a commit that this call has made.
	if d.Source != "" && d.Source != "HEAD" {
		d.Added = slices.Concat(d.Added, c.git.settled)
	}
	// An interactive command asks first.
	d.Routine = d.Routine || c.Has("-p --patch -i --interactive") && !c.isToldYes()
	switch {
	case c.InProject || !c.Spend(64*len(d.Kept)):
		return
	// The repository is not one that can be examined now, so Repo stays empty.
	case c.Remote || c.Later:
	case !call.Known(c.Dir) && c.isInNewFolder():
		return
	case !call.Known(c.Dir):
		c.addUnplaced(call.Unplaced{Op: call.Replace})
	case c.variableOr("GIT_DIR", "") != "":
		d.Repo, d.Apart = c.Dir, true
	case c.WrongDir.Intended == c.Dir:
		d.Repo = c.WrongDir.Actual
	default:
		d.Repo = c.Dir
	}
	c.Effects.Discards = append(c.Effects.Discards, d)
	// The changes of a stash that this call pops are not in the files yet. To discard them is to lose that stash.
	if popped := c.git.popped; d.Kind <= call.Tracked {
		c.git.popped = ""
		c.discardNamed(call.Stashes, popped)
	}
}

// discardNamed records a discard of the named branches, stashes or paths, if there are any.
func (c *cmd) discardNamed(kind call.DiscardKind, names ...string) {
	if list.First(names) != "" {
		c.discard(call.Discard{Kind: kind, Names: names})
	}
}

// discardsAllChanges records that every tracked file is reset to the commit in the first operand, or to HEAD.
func discardsAllChanges(c *cmd) {
	source := revision(cmp.Or(list.First(c.operands), "HEAD"))
	c.discard(call.Discard{Kind: call.Changes, Source: source})
	if c.Has("--recurse-submodules") {
		discardsInSubmodules(c)
	}
}

func discardsInSubmodules(c *cmd) { c.discard(call.Discard{Kind: call.Submodules}) }

// forEachSubmodule looks for a discarding subcommand among the words that "git submodule foreach" runs.
func forEachSubmodule(c *cmd) {
	if anyOf("reset clean checkout restore rm", strings.Fields(strings.Join(c.operands, " "))) {
		discardsInSubmodules(c)
	}
}

// dropsResolutions records that aborting a merge or a rebase loses the conflicts that were resolved by hand.
func dropsResolutions(c *cmd) {
	c.discard(call.Discard{Kind: call.Changes, Source: "HEAD", Routine: true})
}

// reversesPatch records a discard if a patch is piped in and reversed, as in "git diff | git apply -R". A patch in
// a file still holds the work afterwards.
func reversesPatch(c *cmd) {
	if cmp.Or(c.Value("-i --input"), list.First(c.operands), "-") == "-" {
		c.discard(call.Discard{Kind: call.Changes, Source: "HEAD", Routine: true})
	}
}

// discardPaths records a checkout or a restore of files from source, which is a commit, or "" for the index.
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

// gitMoveForced records the files that "git mv -f" overwrites.
func gitMoveForced(c *cmd) {
	for _, t := range c.transfers() {
		c.writeAs(call.Write{Op: call.Replace, Entry: true, From: c.Path(t.source)}, t.target)
	}
}

// gitReset records what a reset loses: changes with --hard, and commits if it moves the branch. A mixed reset also
// unstages.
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

// namesFiles reports whether a word is a pathspec and not a branch. A folder often shares its name with a branch,
// so a folder counts only if the word has a dot or a slash.
func (c *cmd) namesFiles(word string) bool {
	if strings.ContainsAny(word, "*?") || strings.HasPrefix(word, ":") || strings.HasPrefix(word, ".") {
		return true
	}
	place := c.Path(word)
	return c.Disk.Exists(place) && (strings.ContainsAny(word, "./") || !c.Disk.IsDir(place))
}

// commitAndPaths splits the operands of a checkout or a reset into the commit, if there is one, and the paths.
// Without "--", the disk decides which the first operand is.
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

// checkoutDiscards records what a checkout throws away. Even a plain change of branch overwrites ignored files.
func checkoutDiscards(c *cmd) {
	before, paths := c.commitAndPaths()
	switch {
	case len(paths) > 0 || c.Has("--pathspec-from-file"):
		c.discardPaths(paths, list.First(before))
	case c.Has("-p --patch"):
		c.discardPaths([]string{":/"}, "")
	// These options take only files, so the operand is not a commit.
	case c.Has("--ours --theirs"):
		c.discardPaths(before, "")
	case c.Has("-f --force"):
		discardsAllChanges(c)
	case len(before) > 0 && !c.Has("-b -B --orphan --detach") && c.Disk.IsDir(c.Path(before[0])):
		// The folder is restored, unless a branch has the same name.
		c.writeAs(call.Write{Op: call.Replace, Some: true}, before[0])
	default:
		c.overwriteIgnored(list.First(before))
	}
}

// restoreDiscards records what "git restore" throws away. Its source is the index by default, and HEAD with
// --staged.
func restoreDiscards(c *cmd) {
	source := c.Value("-s --source")
	if c.Has("-S --staged") {
		source = cmp.Or(source, "HEAD")
	}
	c.discardPaths(c.operands, source)
}

// gitClean records the removal of untracked files, with the options that decide which ones git picks.
func gitClean(c *cmd) {
	// Without force git refuses, unless its config says otherwise.
	d := call.Discard{Kind: call.Untracked, Names: c.operands, Routine: !c.Has("-f --force")}
	for _, o := range c.OptionList {
		switch {
		case list.Has("-d -x -X -f --force", o.name):
			d.Options = append(d.Options, o.name)
		case list.Has("-e --exclude", o.name) && call.Known(o.value):
			d.Options = append(d.Options, "--exclude="+o.value)
		}
	}
	c.discard(d)
	// Files that an earlier "git rm --cached" has made untracked are removed too.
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
