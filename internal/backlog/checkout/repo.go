// Package checkout is all that a backlog does with git: it makes checkouts beside the user's repository, commits and
// merges in them, and moves the backlog's own branches.
//
// A checkout has a repository of its own, which borrows the user's objects. That repository is for the commands that
// run there. It is written anew for each task, so nothing that a worker does to it reaches anyone else.
//
// run_loop itself does not rely on that repository. It reads and writes a checkout's files with the user's git
// folder, so that their filters, identity and includes resolve as they do at home, but with an index and an object
// store that belong to the checkout. Objects enter the user's repository only through Publish.
package checkout

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

const heads = "refs/heads/"

// Repo is the user's repository.
type Repo struct {
	Root string
	// Lock is handed to each git, so that a resume waits for one that has outlived a kill.
	Lock *os.File
	// List is the file or folder of the backlog's list, from Root, or "". No merge brings a change to it along.
	List string

	readOnce sync.Once
	settings settings
	readErr  error
}

// in returns git in dir. It is never cut short, since a git that is ended halfway leaves locks behind. It waits for
// the locks that the user's own git gc takes on refs.
func (r *Repo) in(dir string) git.Git {
	g := git.AsUser(context.Background(), dir).
		With("gc.auto=0", "maintenance.auto=false", "rerere.enabled=false", "core.ignoreStat=false").
		With("core.filesRefLockTimeout=5000", "core.packedRefsTimeout=5000")
	g.Lock = r.Lock
	return g
}

func (r *Repo) git() git.Git { return r.in(r.Root) }

// Check returns the commit from which a backlog would start in the folder dir, or why none can.
func (r *Repo) Check(dir string) (string, error) {
	if workspace.CommonGitDir(r.Root) == "" {
		err := fmt.Errorf("%s is in no git repository, and tasks run in checkouts of one", r.Root)
		return "", hint.Add(err, "run git init and commit the project, or give one --task without --worktree")
	}
	if _, err := r.git().Text("rev-parse", "--git-dir"); err != nil {
		err = fmt.Errorf("git cannot open the repository: %w", err)
		return "", hint.Add(err, "if another user owns it and you trust them, add it to git's safe.directory")
	}
	head := r.Resolve("HEAD")
	if head == "" {
		return "", hint.Add(errors.New("the repository has no commit yet, and tasks start from one"), "commit first")
	}
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.git().Text("var", who); err != nil {
			err := errors.New("git has no identity to commit the tasks with")
			return "", hint.Add(err, `run git config user.name "Your Name", and git config user.email you@example.com`)
		}
	}
	if r.Resolve(heads+"loop") != "" {
		err := errors.New("a branch is named loop, so git can make none named loop/ID")
		return "", hint.Add(err, "rename it with git branch -m loop NAME")
	}
	if _, err := r.git().Text("cat-file", "-e", head+":./"+dir); dir != "." && err != nil {
		err := fmt.Errorf("the folder %s is in no commit, so no task would have it", dir)
		return "", hint.Add(err, "commit it, or start from the repository's root")
	}
	return head, nil
}

// Uncommitted lists the user's work that no task will see.
func (r *Repo) Uncommitted() (paths []string) {
	// The list is only for a warning, so a failure leaves it empty.
	records, _ := r.git().List(nil, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, record := range records {
		paths = append(paths, record[min(3, len(record)):])
	}
	return paths
}

// Resolve is the commit that a name stands for, or "".
func (r *Repo) Resolve(name string) string {
	commit, _ := r.git().Text("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return commit
}

// Tip is a branch's commit, or "" if there is no such branch. A branch that has moved since the last git gc is a file
// of its own, which spares a process.
func (r *Repo) Tip(branch string) string {
	loose, _ := store.ReadFile(filepath.Join(workspace.CommonGitDir(r.Root), heads, branch), 4096)
	commit := strings.TrimSpace(string(loose))
	if _, err := hex.DecodeString(commit); err == nil && commit != "" {
		return commit
	}
	return r.Resolve(heads + branch)
}

// Holds reports whether commit is in the history of another.
func (r *Repo) Holds(other, commit string) bool {
	_, err := r.git().Text("merge-base", "--is-ancestor", "--end-of-options", commit, other)
	return err == nil
}

// Move sets a branch to a commit, or with "" deletes it, if it is still at from. From "" it makes the branch.
func (r *Repo) Move(branch, from, to string) error {
	if err := r.CheckFree(branch); err != nil {
		return err
	}
	args := []string{"update-ref", "-m", "run_loop", heads + branch, to, from}
	if to == "" {
		args = []string{"update-ref", "-d", heads + branch, from}
	}
	_, err := r.git().Text(args...)
	return err
}

// ErrInUse ends the error of CheckFree.
var ErrInUse = errors.New("it is not moved")

// CheckFree fails if someone has the branch checked out, whose files and index would no longer match it,
// or is rebasing it.
func (r *Repo) CheckFree(branch string) error {
	common := workspace.CommonGitDir(r.Root)
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // there may be none
	folders := []string{common}
	for _, entry := range linked {
		folders = append(folders, filepath.Join(common, "worktrees", entry.Name()))
	}
	isOn := func(folder string) bool {
		head, _ := store.ReadFile(filepath.Join(folder, "HEAD"), 4096)
		if strings.HasSuffix(string(head), "/.invalid\n") { // with reftable, only git can say
			name, _ := r.git().WithEnv("GIT_DIR="+folder).Text("symbolic-ref", "HEAD")
			return name == heads+branch
		}
		return string(head) == "ref: "+heads+branch+"\n"
	}
	isRebasing := func(folder string) bool {
		return slices.ContainsFunc([]string{"rebase-merge", "rebase-apply"}, func(state string) bool {
			name, _ := store.ReadFile(filepath.Join(folder, state, "head-name"), 4096)
			return string(name) == heads+branch+"\n"
		})
	}
	if slices.ContainsFunc(folders, isRebasing) {
		err := fmt.Errorf("the branch %s is being rebased, so %w", branch, ErrInUse)
		return hint.Add(err, "finish or abort the rebase, and switch to another branch")
	}
	if slices.ContainsFunc(folders, isOn) {
		err := fmt.Errorf("the branch %s is checked out, so %w", branch, ErrInUse)
		return hint.Add(err, "switch to another branch (git switch --detach keeps the files)")
	}
	return nil
}

// Unlock removes the locks that a kill has left on a branch, and on the packs that were on their way to it. No git of
// ours may be at work on the branch.
func (r *Repo) Unlock(branch string) {
	common := workspace.CommonGitDir(r.Root)
	_ = os.Remove(filepath.Join(common, heads, branch+".lock")) // There seldom is one.
	packs := filepath.Join(common, "objects", "pack")
	entries, _ := os.ReadDir(packs) // Without the folder there are no packs.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".keep" {
			continue
		}
		keep := filepath.Join(packs, entry.Name())
		if reason, _ := store.ReadFile(keep, 4096); string(reason) == keepReason(branch) {
			_ = os.Remove(keep) // One that stays only keeps git from repacking a small pack.
		}
	}
}

// Subjects lists the subjects of the commits that to has gained since from, oldest first.
func (r *Repo) Subjects(from, to string) []string {
	// The list only informs a worker, so a failure leaves it empty.
	subjects, _ := r.git().Lines("log", "--no-show-signature", "--reverse", "--format=%s", from+".."+to, "--")
	return subjects
}

// BaseOf returns the commit from which some work is measured when it goes on tip: the latest that the two share. If the
// user has rewritten the branch, that would bring back what they took out, so the work's own base stands.
func (r *Repo) BaseOf(work Work, tip string) string {
	shared, err := r.git().Text("merge-base", "--end-of-options", work.Commit, tip)
	if err != nil || shared == work.Commit { // The branch has had the work, and may have reverted it.
		return work.Base
	}
	if shared != work.Base && !r.Holds(tip, work.Base) && r.Holds(work.Commit, work.Base) {
		return work.Base
	}
	return shared
}

// Patch writes the difference between two commits.
func (r *Repo) Patch(w io.Writer, from, to string) error {
	return r.git().Run(nil, w, "diff-tree", "-r", "--patch", "--no-renames", "--end-of-options", from, to, "--")
}

// Changes lists the files that differ between two commits, with their line counts.
func (r *Repo) Changes(from, to string) (changes []tree.Change, err error) {
	g := r.git().With("core.bigFileThreshold=1m") // lines in larger files take too long to count
	records, err := g.List(nil, "diff-tree", "-r", "-z", "--raw", "--numstat", "--no-renames",
		"--end-of-options", from, to)
	kinds := map[byte]tree.ChangeKind{'A': tree.Added, 'D': tree.Removed, 'M': tree.Changed, 'T': tree.Changed}
	for ; len(records) > 1 && strings.HasPrefix(records[0], ":"); records = records[2:] {
		changes = append(changes, tree.Change{Path: records[1], Kind: kinds[records[0][len(records[0])-1]]})
	}
	for i, record := range records[:min(len(records), len(changes))] {
		added, rest, _ := strings.Cut(record, "\t")
		removed, _, _ := strings.Cut(rest, "\t")
		changes[i].Added, _ = strconv.Atoi(added) // "-" for a binary file
		changes[i].Removed, _ = strconv.Atoi(removed)
	}
	return changes, err
}
