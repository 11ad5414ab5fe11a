package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// Tree is one task's worktree. Its HEAD is detached.
type Tree struct {
	repo *Repo
	Dir  string
}

// Tree is the worktree of that name, which may not be there yet. It lies outside the user's tree, where their tools
// would find it, and outside the state folder, where no agent may write.
func (r *Repo) Tree(name string) Tree {
	return Tree{r, workspace.Resolve(filepath.Join(store.DataDir(), "worktrees", name))}
}

// admin is git's own folder for it.
func (t Tree) admin() string {
	return filepath.Join(workspace.CommonGitDir(t.repo.Root), "worktrees", filepath.Base(t.Dir))
}

// git names the repository, so that it never falls back on another if a worker has removed .git.
func (t Tree) git() git.Git {
	return t.repo.in(t.Dir).WithEnv("GIT_DIR="+t.admin(), "GIT_WORK_TREE="+t.Dir)
}

// Exists reports whether it is there, and git knows of it.
func (t Tree) Exists() bool { return workspace.IsDir(t.Dir) && workspace.IsDir(t.admin()) }

// Relink tells it where the repository is, which may have been moved since it was made.
func (t Tree) Relink() error {
	link := filepath.Join(t.Dir, ".git")
	if workspace.IsDir(link) { // a worker's own
		return nil
	}
	return store.WriteFile(link, []byte("gitdir: "+filepath.ToSlash(t.admin())+"\n"), 0o644)
}

// Make checks a commit out afresh, and copies in the ignored files that .worktreeinclude names.
func (t Tree) Make(commit string) error {
	err := errors.Join(t.Remove(), os.MkdirAll(filepath.Dir(t.Dir), 0o700))
	if err == nil {
		t.repo.worktrees.Lock()
		_, err = t.repo.git().Text("worktree", "add", "--quiet", "--detach", "--no-checkout", t.Dir, commit)
		t.repo.worktrees.Unlock()
	}
	if err == nil {
		_, err = t.git().Text("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
	}
	if err != nil {
		return err
	}
	return t.include()
}

// Remove deletes it, however much of it there is. "git worktree prune" would take the user's stale ones too.
func (t Tree) Remove() error {
	if os.RemoveAll(t.Dir) != nil { // some tools make their folders read-only
		_ = filepath.WalkDir(t.Dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // removing it again will say what is wrong
			}
			return nil
		})
	}
	if err := os.RemoveAll(t.Dir); err != nil || workspace.CommonGitDir(t.repo.Root) == "" {
		return err
	}
	t.repo.worktrees.Lock()
	defer t.repo.worktrees.Unlock()
	err := os.RemoveAll(t.admin())
	_ = os.Remove(filepath.Dir(t.admin())) // it goes only if it is empty
	return err
}

func (t Tree) include() error {
	const rules = ".worktreeinclude"
	if !workspace.Exists(filepath.Join(t.repo.Root, rules)) {
		return nil
	}
	g := t.repo.git()
	names, err := g.List(nil, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+rules)
	if err != nil || len(names) == 0 {
		return err
	}
	for i, name := range names {
		names[i] = "./" + name // a leading colon would be pathspec magic
	}
	ignored, err := g.List(names, "check-ignore", "-z", "--stdin")
	if git.AnsweredNo(err) {
		return nil
	}
	for _, name := range ignored {
		err = errors.Join(err, copyEntry(filepath.Join(t.repo.Root, name), t.Dir, name))
	}
	return err
}

// copyEntry passes over what is neither a file nor a link, and what would land outside dir.
func copyEntry(from, dir, name string) error {
	to := filepath.Join(dir, name)
	info, err := os.Lstat(from)
	if err != nil || workspace.ResolveEntry(to) != to || strings.HasPrefix(name, "./.mam/") {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return workspace.PutLink(to, target)
	}
	content, _, err := store.Open(from)
	if errors.Is(err, store.ErrNotRegular) {
		return nil
	}
	if err != nil {
		return err
	}
	defer content.Close()
	return workspace.PutFile(to, content, info.Mode().Perm(), true)
}
