package workspace

import (
	"cmp"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
)

// GitDir is git's own folder for the work tree at root, which for a submodule or a linked worktree is elsewhere.
func GitDir(root string) string {
	return cmp.Or(readPointer(root, ".git", "gitdir:"), filepath.Join(root, ".git"))
}

// CommonGitDir is the folder that the repository at root shares with its worktrees, or "" if there is none.
func CommonGitDir(root string) string {
	dir := GitDir(root)
	dir = cmp.Or(readPointer(dir, "commondir", ""), dir)
	if !IsDir(filepath.Join(dir, "objects")) {
		return ""
	}
	return dir
}

// readPointer returns the resolved path in one of git's pointer files, such as a .git that is a file. It returns "" if
// there is no such file.
func readPointer(dir, file, prefix string) string {
	data, err := store.ReadFile(filepath.Join(dir, file), maxPath)
	if err != nil {
		return ""
	}
	return Resolve(Join(dir, strings.TrimSpace(strings.TrimPrefix(string(data), prefix))))
}
