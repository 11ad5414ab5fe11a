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

// shieldFromGit makes Dir look like a repository, which git clean -x and git stash -a leave alone. Otherwise the marker
// would be stashed, the loop would write it again, and git stash pop would fail on it. Git reads no ignore file inside
// a nested repository, so Dir also needs a rule in the exclude file.
func shieldFromGit(root string) error {
	head := filepath.Join(root, Dir, ".git", "HEAD")
	if !addExcludeRule(root) {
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

// unshield removes only what shieldFromGit made. A real repository in that place has a config file, and stays.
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

// addExcludeRule adds Dir to the repository's exclude file, which is never committed. It reports whether the rule is
// there.
func addExcludeRule(root string) bool {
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
