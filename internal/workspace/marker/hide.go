package marker

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// shieldFromGit makes Dir look like a repository, which git clean -x and git stash -a leave alone. Else the marker
// would be stashed and put back, and the pop would fail on it. Git reads no ignore file in a repository below its
// own, so this needs an exclude rule.
func shieldFromGit(root string) error {
	head := filepath.Join(root, Dir, ".git", "HEAD")
	if !exclude(root) {
		return unshield(root)
	}
	if workspace.Exists(head) {
		return nil
	}
	for _, name := range []string{"objects", "refs"} {
		if err := os.MkdirAll(filepath.Join(root, Dir, ".git", name), 0o755); err != nil {
			return err
		}
	}
	return store.WriteFile(head, []byte("ref: refs/heads/none\n"), 0o644)
}

// unshield removes just what shieldFromGit made, so a repository of the user's in that place would stay.
func unshield(root string) (err error) {
	dir := filepath.Join(root, Dir, ".git")
	if workspace.Exists(filepath.Join(dir, "config")) {
		return nil
	}
	for _, name := range []string{"HEAD", "objects", "refs", ""} {
		err = errors.Join(err, store.Remove(filepath.Join(dir, name)))
	}
	return err
}

// exclude reports whether the repository's own exclude file, which is never committed, now names Dir.
func exclude(root string) bool {
	const rule, longest = "/" + Dir + "/", 16 << 20
	gitDir := workspace.CommonGitDir(root)
	if gitDir == "" {
		return false
	}
	file := filepath.Join(gitDir, "info", "exclude")
	rules, err := store.ReadFile(file, longest)
	if slices.Contains(strings.Fields(string(rules)), rule) {
		return true
	}
	return (err == nil || store.Missing(err)) && store.Append(file, []byte("\n"+rule+"\n")) == nil
}
