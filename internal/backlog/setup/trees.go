package setup

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// maxFile is the size of the largest lockfile or script that is read.
const maxFile = 256 << 20

// trees is a checkout, and the user's tree that it was made from. All its paths are resolved.
type trees struct {
	root     string // of the checkout
	dir      string // the folder of the checkout in which commands run
	userRoot string
}

func treesOf(dir, origin string) trees {
	dir = workspace.Resolve(dir)
	return trees{root: workspace.Root(dir), dir: dir, userRoot: workspace.Root(workspace.Resolve(origin))}
}

// folders lists the checkout's folders from its root down to dir.
func (t trees) folders() []string {
	var folders []string
	for folder := range workspace.Upward(t.dir) {
		folders = append(folders, folder)
		if folder == t.root {
			break
		}
	}
	slices.Reverse(folders)
	return folders
}

// inUsers returns the path in the user's tree that matches a path in the checkout.
func (t trees) inUsers(path string) string {
	name, _ := workspace.Relative(t.root, path)
	return filepath.Join(t.userRoot, name)
}

// inCheckout returns the path in the checkout that matches a path in the user's tree. It returns any other path as it
// is, and reports false.
func (t trees) inCheckout(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		return path, false
	}
	resolved := workspace.Resolve(path)
	name, isUsers := workspace.Relative(t.userRoot, resolved)
	if !isUsers || workspace.Contains(t.root, resolved) {
		return path, false
	}
	own := filepath.Join(t.root, name)
	// A repository of dotfiles has the whole home folder as its tree, and what is installed there is not the project.
	if t.userRoot == workspace.Resolve(store.Home()) && !workspace.Exists(own) {
		return path, false
	}
	return own, true
}

// isTracked reports whether git tracks a path in the checkout, or anything below it. If git cannot tell, the path
// counts as tracked, so that it is left alone.
func (t trees) isTracked(path string) bool {
	if !workspace.Exists(path) {
		return false
	}
	name, _ := workspace.Relative(t.root, path)
	tracked, err := git.In(context.Background(), t.root).List(nil, "ls-files", "-z", "--", ":(literal)"+name)
	return err != nil || len(tracked) > 0
}

// checkoutHas reports whether a file is in a folder of the checkout. Where the user's own tree stands in for one, a
// file that git does not track counts only if .worktreeinclude would bring it.
func (t trees) checkoutHas(folder, name string) bool {
	if !has(folder, name) {
		return false
	}
	if t.root != t.userRoot || t.isTracked(filepath.Join(folder, name)) {
		return true
	}
	// Without that file git fails, and nothing is brought.
	brought, _ := git.In(context.Background(), folder).List(nil, "ls-files", "-z", "--others", "--ignored",
		"--exclude-from", filepath.Join(t.root, ".worktreeinclude"), "--", ":(literal)"+name)
	return len(brought) > 0
}

// read returns the content of a file, or "" if it cannot be read. The tool that needs the file then says what is wrong.
func read(path ...string) string {
	data, _ := store.ReadFile(filepath.Join(path...), maxFile)
	return string(data)
}

// readEach returns the content of each named file in a folder.
func readEach(folder string, names ...string) []string {
	var texts []string
	for _, name := range names {
		texts = append(texts, read(folder, name))
	}
	return texts
}

// has reports whether a folder holds any of the names.
func has(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return workspace.Exists(filepath.Join(folder, name)) })
}

// exclude makes git ignore a pattern in this checkout alone, for a project whose own rules may not.
func (t trees) exclude(pattern string) error {
	if t.excludes(pattern) {
		return nil
	}
	return store.WriteFile(t.excludeFile(), []byte(read(t.excludeFile())+"\n"+pattern+"\n"), 0o644)
}

func (t trees) excludes(pattern string) bool {
	return slices.Contains(strings.Split(read(t.excludeFile()), "\n"), pattern)
}

func (t trees) excludeFile() string {
	return filepath.Join(workspace.GitDir(t.root), "info", "exclude")
}
