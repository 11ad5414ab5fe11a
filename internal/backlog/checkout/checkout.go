package checkout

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

// privateSuffix ends the name of the folder beside a checkout that holds run_loop's index and objects for it.
const privateSuffix = ".private"

// Checkout is a folder with the files of a commit, and a repository of its own. Its HEAD is detached.
type Checkout struct {
	repo *Repo
	Dir  string
}

// folder holds all checkouts. It lies outside the user's tree, where their tools would find it, and outside the state
// folder, where no agent may write.
func folder() string { return workspace.Resolve(filepath.Join(store.DataDir(), "worktrees")) }

// Checkout returns the checkout of that name, which may not be there yet.
func (r *Repo) Checkout(name string) Checkout { return Checkout{r, filepath.Join(folder(), name)} }

// Checkouts lists the checkouts whose names start with a prefix, however little is left of each.
func (r *Repo) Checkouts(prefix string) (checkouts []Checkout) {
	entries, _ := os.ReadDir(folder()) // Without the folder there are none.
	isListed := map[string]bool{}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), privateSuffix)
		if strings.HasPrefix(name, prefix) && !isListed[name] {
			isListed[name] = true
			checkouts = append(checkouts, r.Checkout(name))
		}
	}
	return checkouts
}

// Exists reports whether the checkout's folder is there.
func (c Checkout) Exists() bool { return workspace.IsDir(c.Dir) }

func (c Checkout) private(names ...string) string {
	return filepath.Join(c.Dir+privateSuffix, filepath.Join(names...))
}

func (c Checkout) dotGit(names ...string) string {
	return filepath.Join(c.Dir, ".git", filepath.Join(names...))
}

// git returns git for the checkout's files, with the user's git folder but run_loop's own index and objects. It must
// never be given a command that writes a ref.
func (c Checkout) git() git.Git {
	g := c.repo.in(c.Dir).
		WithEnv("GIT_DIR="+workspace.GitDir(c.repo.Root), "GIT_WORK_TREE="+c.Dir).
		WithEnv("GIT_INDEX_FILE="+c.private("index"), "GIT_OBJECT_DIRECTORY="+c.private("objects")).
		With("core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false", "core.untrackedCache=false").
		With("core.safecrlf=false", "core.checkStat=default", "core.trustctime=true", "submodule.recurse=false")
	if c.keepsModes() {
		g = g.With("core.fileMode=true")
	}
	return g
}

// open makes the checkout's folders, and tells its object store where the user's is, which may have been moved.
func (c Checkout) open() error {
	if err := c.repo.read(); err != nil {
		return err
	}
	_ = os.Remove(c.private("index.lock")) // Only a git that was killed leaves one.
	return errors.Join(
		os.MkdirAll(c.private("objects", "pack"), 0o700),
		os.MkdirAll(c.Dir, 0o777),
		writeFile(c.private("objects", "info", "alternates"), c.repo.objects()+"\n"),
	)
}

// Reset makes the checkout what a stranger would get at a commit, apart from dependencies and the files that
// .worktreeinclude names. It writes only the files that differ.
func (c Checkout) Reset(commit string) error {
	if err := c.begin(); err != nil {
		return err
	}
	if err := c.switchFiles(commit); err != nil {
		return err
	}
	if err := c.noteIndexAt(commit); err != nil {
		return err
	}
	return c.finish(commit)
}

// begin drops what the checkout's last use has left in run_loop's object store, and opens the checkout.
func (c Checkout) begin() error {
	if err := removeAll(c.private("objects")); err != nil {
		return err
	}
	return c.open()
}

// finish cleans a checkout whose tracked files are in place, and gives it a new repository with HEAD at a commit.
func (c Checkout) finish(head string) error {
	if err := c.clean(); err != nil {
		return err
	}
	if err := c.writeRepository(head); err != nil {
		return err
	}
	return c.include()
}

// switchFiles makes the files that run_loop's index tracks those of a commit, whatever has been done to them.
func (c Checkout) switchFiles(commit string) error {
	_, err := c.git().Text("read-tree", "--reset", "-u", commit)
	if err == nil {
		return nil
	}
	// A worker may have left a folder read-only, and a power cut the index damaged. Without an index, git writes all.
	makeWritable(c.Dir)
	_ = os.Remove(c.private("index")) // If it stays, git says again what is wrong.
	_, err = c.git().Text("read-tree", "--reset", "-u", commit)
	return err
}

// Reopen readies a checkout that has kept a task's work since an earlier session. The user's repository may have been
// moved meanwhile.
func (c Checkout) Reopen(base string) error {
	if err := c.open(); err != nil {
		return err
	}
	if !workspace.IsDir(c.dotGit("objects")) {
		return c.adopt(base)
	}
	return c.borrowObjects()
}

// Remove deletes the checkout, however much of it there is.
func (c Checkout) Remove() error {
	return errors.Join(removeAll(c.Dir), removeAll(c.private()), c.unregister())
}

// removeAll is os.RemoveAll for a folder that a tool may have made read-only.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	makeWritable(path)
	return os.RemoveAll(path)
}

func makeWritable(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o755) // The next try at the folder will say what is wrong.
		}
		return nil
	})
}

// writeFile writes a file that is made anew after a kill, and so needs no care. It may hold a remote's password.
func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}
