package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopguard/internal/sys/hint"
)

// The oldest git that loopguard works with.
const oldestMajor, oldestMinor = 2, 30

// CheckVersion returns an error, with its fix, if git is missing or too old. A git whose version cannot be read is
// accepted, since it may well work.
func CheckVersion(ctx context.Context) error {
	// A git that is too old may not know the options that In adds.
	text, err := Git{Ctx: ctx}.Text("version")
	if err != nil {
		return hint.Add(err, "install git")
	}
	var major, minor int
	if _, err := fmt.Sscanf(text, "git version %d.%d", &major, &minor); err != nil {
		return nil
	}
	if slices.Compare([]int{major, minor}, []int{oldestMajor, oldestMinor}) < 0 {
		const problem = "git %d.%d is too old: loopguard needs %d.%d or later"
		err := fmt.Errorf(problem, major, minor, oldestMajor, oldestMinor)
		return hint.Add(err, "install a newer git, and put it first on PATH")
	}
	return nil
}

// CheckOwner returns an error, with its fix, if git refuses the repository at root because another user owns it. Every
// other command would fail there in a way that looks like an empty repository.
func CheckOwner(ctx context.Context, root string) error {
	_, err := In(ctx, root).Text("rev-parse", "--git-dir")
	// Git's words for this differ between versions, but all of them name the setting.
	if err == nil || !strings.Contains(err.Error(), "safe.directory") {
		return nil
	}
	quoted, err := syntax.Quote(root, syntax.LangBash)
	if err != nil {
		quoted = "FOLDER"
	}
	return hint.Add(fmt.Errorf("git refuses the repository at %s, because another user owns it", root),
		"work as its owner or, if you trust them, run git config --global --add safe.directory "+quoted)
}
