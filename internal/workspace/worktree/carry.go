package worktree

import (
	"cmp"
	"loopguard/internal/sys/store"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file puts a task's work on another commit.

// Rewind turns the files from the work of one commit, or any part of it, into those of another.
func (t Tree) Rewind(work, to string) error {
	for _, lock := range []string{"index.lock", "HEAD.lock"} {
		_ = os.Remove(filepath.Join(t.admin(), lock)) // only a git that was killed leaves one
	}
	// This takes the index back from whatever a worker has made of it.
	_, err := t.git().Text("read-tree", "--reset", work)
	if err != nil {
		// Git keeps an entry that it was told to overlook. A new index has none, but costs a rewrite of every file.
		_ = os.Remove(filepath.Join(t.admin(), "index"))
		_, err = t.git().Text("read-tree", work)
	}
	if err != nil {
		return err
	}
	_, err = t.git().Text("checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", to)
	return err
}

// Merge brings in the work that was done on base without committing it, and lists the files that are left in conflict.
func (t Tree) Merge(base, work string) (conflicts []string, err error) {
	g := t.git()
	merge := []string{"merge", "--squash", "--ff", "--quiet", "--no-autostash", "--no-verify-signatures"}
	// If the branch has been rewritten, a merge would bring back what the user took out of it.
	if !t.repo.Holds(t.head(), base) && t.repo.Holds(work, base) {
		merge = []string{"cherry-pick", "--no-commit"}
		work, err = g.Text("commit-tree", "-m", "work", "-p", base, work+"^{tree}")
		if err != nil {
			return nil, err
		}
	}
	_, err = g.Text(append(merge, work)...)
	if err == nil {
		return nil, nil
	}
	conflicts, _ = g.List(nil, "diff-files", "-z", "--name-only", "--diff-filter=U")
	if len(conflicts) == 0 {
		return nil, err
	}
	// The rest stays staged, since only the index says that a file is tracked though it is ignored.
	conflicts = slices.Compact(conflicts)
	g = g.WithEnv("GIT_LITERAL_PATHSPECS=1")
	_, err = g.List(conflicts, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
	return conflicts, err
}

// head is the commit that is checked out, or "". Only for a branch, or with reftable, must git be asked.
func (t Tree) head() string {
	data, _ := store.ReadFile(filepath.Join(t.admin(), "HEAD"), 4096)
	head := strings.TrimSpace(string(data))
	if strings.HasPrefix(head, "ref:") {
		head, _ = t.git().Text("rev-parse", "--quiet", "--verify", "HEAD")
	}
	return head
}

// Fork is the commit on which the files' changes were made. That is base, unless a worker has checked out
// something that lacks it: on base, the files would then take back what other tasks have landed.
func (t Tree) Fork(base string) string {
	head := t.head()
	if head == base {
		return base
	}
	shared, _ := t.git().Text("merge-base", "--end-of-options", base, head) // there may be none
	return cmp.Or(shared, base)
}

// Marked lists those of the files that still hold the markers of a conflict.
func (t Tree) Marked(paths []string) []string {
	const largest = 64 << 20
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		data, _ := store.ReadFile(filepath.Join(t.Dir, path), largest) // one that is gone holds none
		text := "\n" + string(data)
		return !strings.Contains(text, "\n<<<<<<< ") && !strings.Contains(text, "\n>>>>>>> ")
	})
}
