// Package workspace answers where a path really leads, and which project it is in.
package workspace

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/paths"
	"loopguard/internal/sys/store"
)

const (
	separator = string(filepath.Separator)
	maxLinks  = 40   // the kernel's own limit
	maxPath   = 4096 // no longer path can be opened
)

// Join is the absolute form of path as typed in dir. It keeps "..", whose
// meaning depends on the symlinks before it.
func Join(dir, path string) string { return filepath.FromSlash(paths.Local().Join(dir, path)) }

// Resolve follows the symlinks and ".." in an absolute path as the kernel
// would. Unlike filepath.EvalSymlinks, it accepts files that do not exist yet.
func Resolve(path string) string {
	done, rest := splitRoot(path)
	for links := 0; rest != "" && len(done) < maxPath; {
		var name string
		name, rest, _ = strings.Cut(rest, separator)
		next := filepath.Join(done, name)
		target, err := os.Readlink(next)
		switch {
		case err != nil || links == maxLinks:
			done = next
			continue
		case filepath.IsAbs(target):
			done, target = splitRoot(target)
		}
		links++
		rest = target + separator + rest
	}
	return done
}

// ResolveEntry is Resolve for the name itself: a final symlink is not followed.
func ResolveEntry(path string) string {
	dir, name := filepath.Split(path)
	return filepath.Join(Resolve(dir), name)
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + separator, strings.TrimLeft(filepath.FromSlash(path[len(volume):]), separator)
}

// Upward yields a resolved path and then each folder above it.
func Upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) {
			parent := filepath.Dir(path)
			if parent == path {
				return
			}
			path = parent
		}
	}
}

// IsRepository reports whether dir has a .git. An empty .git folder does not count, as it does not for git: Codex's
// sandbox makes one wherever it may write, /tmp included, and leaves it there if it is killed.
func IsRepository(dir string) bool {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil {
		return false
	}
	return !info.IsDir() || Exists(filepath.Join(dotGit, "HEAD")) || HoldsFiles(dotGit) // HEAD is quicker to check
}

// GitRoot is the nearest repository at or above a resolved path.
func GitRoot(path string) (string, bool) {
	for dir := range Upward(path) {
		if IsRepository(dir) {
			return dir, true
		}
	}
	return "", false
}

// Root returns the workspace of someone who works in dir: the nearest repository, or else dir itself. It is
// spelt as on the disk, however dir was typed.
func Root(dir string) string {
	dir = Resolve(dir)
	if root, ok := GitRoot(dir); ok {
		dir = root
	}
	return Spelling(dir)
}

// IsLinkedWorktree tells a checkout made by "git worktree add" from a
// submodule, whose .git is a file too but which belongs to its parent's tree.
func IsLinkedWorktree(dir string) bool {
	data, err := store.ReadFile(filepath.Join(dir, ".git"), maxPath)
	if err != nil {
		return false
	}
	gitDir := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	return filepath.Base(filepath.Dir(gitDir)) == "worktrees"
}

// Relative returns path below root, with slashes; "." for root itself.
// Both must be clean and absolute.
func Relative(root, path string) (string, bool) {
	if name, ok := paths.Relative(root, path); ok {
		return name, true
	}
	return relativeInAnyCase(root, path)
}

// Contains reports whether path is root or lies below it.
func Contains(root, path string) bool {
	_, ok := Relative(root, path)
	return ok && root != ""
}

// IsDir reports whether path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type() == fs.ModeDir
}

// Exists reports whether there is anything, even a dangling symlink, at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// HoldsFiles reports whether dir is a folder, and not a link to one, with something in it.
func HoldsFiles(dir string) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	}
	d, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer d.Close()
	names, _ := d.Readdirnames(1) // an error leaves none
	return len(names) > 0
}
