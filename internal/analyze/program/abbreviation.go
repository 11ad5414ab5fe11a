package program

import (
	"strings"

	"loopguard/internal/analyze/list"
)

// abbreviable lists the programs that take any unambiguous start of a long option for the option, as git and the GNU
// tools do. It has only the options that change a verdict. If a program finds an abbreviation ambiguous it fails, and
// then it does not matter how that was read here.
var abbreviable = []struct{ programs, options string }{
	{"git-reset", "--hard --soft --mixed --keep --merge --patch --recurse-submodules"},
	{"git-restore", "--staged --worktree --source --patch --ours --theirs"},
	{"git-checkout git-switch", "--force --force-create --discard-changes --create --detach --orphan --patch --ours " +
		"--theirs"},
	{"git-clean", "--force --dry-run --exclude --interactive"},
	{"git-push", "--force --force-with-lease --delete --dry-run --mirror --all"},
	{"git-branch", "--delete --force --remotes"},
	{"git-rm git-mv git-worktree git-checkout-index", "--force --cached --dry-run"},
	{"git-stash", "--include-untracked --all --staged --patch --message"},
	{"git-add git-commit", "--all --update --force --dry-run --patch --message"},
	{"git-apply", "--check --cached --reverse --stat --numstat --summary --apply"},
	{"git-merge git-rebase git-cherry-pick git-revert git-am", "--abort --skip --continue --quit"},
	{"git-reflog", "--expire --expire-unreachable --dry-run"},
	{"rm chmod chown chgrp", "--recursive --reference"},
	{"cp mv ln install", "--target-directory --no-target-directory --no-clobber --force --parents"},
	{"sed", "--in-place --expression"},
	{"sort", "--output"},
}

// spelledOut returns the long option of the program that name abbreviates, or else name.
func spelledOut(program, name string) string {
	if len(name) <= len("--") || name[1] != '-' {
		return name
	}
	for _, row := range abbreviable {
		if !list.Has(row.programs, program) || list.Has(row.options, name) {
			continue
		}
		for option := range strings.FieldsSeq(row.options) {
			if strings.HasPrefix(option, name) {
				return option
			}
		}
	}
	return name
}
