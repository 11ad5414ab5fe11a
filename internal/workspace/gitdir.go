package workspace

import (
	"cmp"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
)

// GitDir is git's own folder for the work tree at root, which for a submodule or a linked worktree is elsewhere.
func GitDir(root string) string {
	return cmp.Or(follow(root, ".git", "gitdir:"), filepath.Join(root, ".git"))
}

// CommonGitDir is the folder that the repository at root shares with its worktrees, or "" if there is none.
func CommonGitDir(root string) string {
	dir := GitDir(root)
	dir = cmp.Or(follow(dir, "commondir", ""), dir)
	if !IsDir(filepath.Join(dir, "objects")) {
		return ""
	}
	return dir
}

// follow reads the path in one of git's pointer files, or is "".
func follow(dir, file, prefix string) string {
	data, err := store.ReadFile(filepath.Join(dir, file), maxPath)
	if err != nil {
		return ""
	}
	return Resolve(Join(dir, strings.TrimSpace(strings.TrimPrefix(string(data), prefix))))
}
