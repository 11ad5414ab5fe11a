package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"loopguard/internal/analyze/list"
	"loopguard/internal/call"
)

// gitCommands lists each subcommand under git's own name for it, such as git-stash.
// Those that change only the index or the refs, such as add and commit, write nothing.
var gitCommands = []row{
	{name: "git", stop: true, values: "-c --git-dir --namespace", dir: "-C --work-tree", do: git},
	{name: "git-merge git-rebase git-pull git-cherry-pick git-revert git-am git-filter-branch git-filter-repo",
		unless: "-h --dry-run --quit --show-current-patch --edit-todo --analyze", do: writesTree},
	{name: "git-checkout", values: "-b -B --orphan --conflict", unless: "-h", op: call.Replace, do: gitCheckout},
	{name: "git-switch", values: "-c -C --create --force-create", unless: "-h", do: gitCheckout},
	{name: "git-restore", values: "-s --source --pathspec-from-file", op: call.Replace, do: gitRestore},
	{name: "git-reset", when: "--hard --merge --keep", do: writesTree},
	{name: "git-clean", values: "-e --exclude", unless: "-n --dry-run -h", op: call.Remove, do: writesPathspecs},
	{name: "git-stash", values: "-m --message", unless: "-h", except: "list show drop clear create store export",
		do: writesTree},
	{name: "git-apply", values: "-p -C --directory --include --exclude", unless: "-h --cached", do: gitApply},
	{name: "git-rm", unless: "-n --dry-run --cached -h", op: call.Remove, do: writesPathspecs},
	{name: "git-mv", unless: "-n --dry-run", op: call.Move, do: writesOperands},
	{name: "git-merge-file", values: "-L", unless: "-p --stdout -h", do: writesFirstOrHere},
	{name: "git-lfs", verbs: "pull|checkout", do: writesTree},
	{name: "git-lfs", verbs: "migrate import|export", do: writesTree},
	{name: "git-read-tree", when: "-u", do: writesTree},
	{name: "git-checkout-index", unless: "--prefix", do: writesTree},
	{name: "git-bisect", verbs: "good|bad|skip|reset|run|old|new", do: writesTree},
	{name: "git-bisect", verbs: "start * *", unless: "--no-checkout", do: writesTree},
	{name: "git-submodule", verbs: "add|update|deinit", do: writesTree},
	{name: "git-sparse-checkout", verbs: "set|add|init|disable|reapply", do: writesTree},
	{name: "git-subtree", verbs: "add|pull|merge", do: writesTree},
	{name: "git-worktree", verbs: "add|remove|move", values: "-b -B --reason", do: writesFirstOrHere},
	{name: "git-clone", values: "-b -o -c -j --branch --depth --origin --config --filter --reference " +
		"--shallow-since --jobs --template --separate-git-dir", op: call.Create, do: gitClone},
	{name: "git-format-patch", dir: "-o --output-directory", unless: "--stdout --output", do: writesHere},
	{name: "git-archive", out: "-o --output"},
	{name: "git-diff git-log git-show git-format-patch", out: "--output"},
	{name: "git-diff git-show git-log", when: "--name-only", do: printsFiles},
	{name: "git-ls-files git-status", do: printsFiles},
	{name: "git-grep", when: "-l --name-only --files-with-matches", do: printsFiles},
	{name: "git-rev-parse", when: "--show-toplevel", do: func(c *cmd) { c.setOutput(c.gitRoot()) }},
	{name: "git-rev-parse", when: "--git-dir --absolute-git-dir",
		do: func(c *cmd) { c.setOutput(c.gitRoot() + "/.git") }},
	{name: "gh glab", verbs: "pr|mr checkout|co", values: "-R --repo", do: ghCheckout},
	{name: "gh", verbs: "co", values: "-R --repo", do: ghCheckout},
	{name: "gh", verbs: "issue develop", when: "-c --checkout", do: ghCheckout},
	// To delete the branch that it is on, gh goes to the default branch and pulls.
	{name: "gh", verbs: "pr merge|close", values: "-R --repo", when: "-d --delete-branch", unless: "-R --repo --auto",
		do: writesTree},
	{name: "gh", verbs: "repo sync", values: "-b -s --branch --source", do: ghSync},
	{name: "gt hub git-town", verbs: "sync|restack|checkout|co|up|down|top|bottom|get", do: writesTree},
	{name: "gh glab", verbs: "repo clone", op: call.Create, do: ghClone},
	{name: "gh", verbs: "run|release download", values: "-R -n -p --repo --name --pattern", dir: "-D --dir",
		unless: "-O --output", do: writesHere},
}

// git applies git's own options, and then follows the subcommand as a program named git-SUBCOMMAND.
func git(c *cmd) {
	if c.Has("--git-dir") && !c.Has("--work-tree") {
		c.Dir = unknown
	}
	if c.Has("--git-dir --work-tree") || c.variableOr("GIT_WORK_TREE", "") != "" {
		// This tells discard that the repository need not be the one that holds the working folder.
		c.Shell = c.Shell.With("GIT_DIR", unknown)
	}
	if tree := c.variableOr("GIT_WORK_TREE", ""); tree != "" && !c.Has("--work-tree") {
		c.Dir = c.Chdir(tree)
	}
	if len(c.operands) == 0 {
		return
	}
	words := slices.Concat(c.gitAlias(c.operands[0]), c.operands[1:])
	c.run(append([]string{"git-" + words[0]}, words[1:]...)...)
}

// gitAlias returns the words that "-c alias.NAME=WORDS" gives a subcommand, or else the subcommand itself. Aliases in
// git's config files are not read.
func (c *cmd) gitAlias(subcommand string) []string {
	for _, setting := range slices.Backward(c.All("-c")) {
		text, isAlias := strings.CutPrefix(setting, "alias."+subcommand+"=")
		if words := strings.Fields(strings.TrimPrefix(text, "!git ")); isAlias && len(words) > 0 {
			return words
		}
	}
	return []string{subcommand}
}

// gitRoot returns the top of the repository that holds the working folder.
func (c *cmd) gitRoot() string {
	if !call.Known(c.Dir) {
		return c.Dir
	}
	return c.Disk.Root(c.Dir)
}

// writesTree records a write to the whole work tree, for a command whose files are not known.
func writesTree(c *cmd) { c.write(call.Modify, c.gitRoot()) }

func printsFiles(c *cmd) { c.Out = asLines(SomeFile) }

// writesPathspecs records a write to each pathspec. A magic pathspec such as ":/", or an unknown one, counts as a
// write to the work tree, since git accepts no path outside it.
func writesPathspecs(c *cmd) {
	for _, spec := range orDot(c.operands) {
		if strings.HasPrefix(spec, ":") || strings.HasPrefix(spec, unknown) {
			writesTree(c)
		} else {
			c.writeByRow(spec)
		}
	}
}

// gitCheckout records the writes of checkout and switch. What they discard is recorded by rows of gitDiscards.
func gitCheckout(c *cmd) {
	noteBranch(c)
	newBranch := c.Has("-b -B -c -C --create --force-create --orphan --detach")
	staysAtHead := len(c.operands) == 0 && !c.Has("-f --force -p --patch")
	switch {
	case len(c.afterDashes()) > 0:
		c.operands = c.afterDashes()
		writesPathspecs(c)
	case staysAtHead, newBranch && list.First(c.operands) == "HEAD":
		// A new branch at the same commit changes no file.
	default:
		writesTree(c)
	}
}

func gitRestore(c *cmd) {
	if c.Has("-p --patch") && len(c.operands) == 0 {
		c.operands = []string{":/"}
	}
	hasPaths := len(c.operands) > 0 || c.Has("--pathspec-from-file")
	onlyIndex := c.Has("-S --staged") && !c.Has("-W --worktree")
	if !hasPaths || onlyIndex {
		return
	}
	writesPathspecs(c)
	restoreDiscards(c)
}

func gitApply(c *cmd) {
	if !c.Has("--check --stat --numstat --summary") || c.Has("--apply") {
		writesTree(c)
	}
}

// gitClone records the new folder, which by default is named after the repository.
func gitClone(c *cmd) {
	if len(c.operands) > 0 && !slices.Contains(c.args, "-h") {
		name := strings.TrimSuffix(path.Base(strings.ReplaceAll(c.operands[0], ":", "/")), ".git")
		c.writeByRow(cmp.Or(list.At(c.operands, 1), "./"+name))
	}
}

// ghClone follows "gh repo clone". The arguments after "--" are options for git, and name no folder.
func ghClone(c *cmd) {
	c.operands = c.operands[:max(0, len(c.operands)-len(c.afterDashes()))]
	gitClone(c)
}

// ghSync follows "gh repo sync", which updates this repository unless it is given another.
func ghSync(c *cmd) {
	if len(c.operands) == 0 {
		writesTree(c)
	}
}
