package checkout

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
)

// This file makes commits of a checkout's files. They stay in the checkout's own store until they are published.

// gitlink is the mode of a submodule.
const gitlink = "160000"

// signingTime bounds the wait for a signature, since a key may ask for a passphrase that no one is there to give.
const signingTime = time.Minute

// Work is what a task has done: the difference from Base to Commit.
type Work struct{ Base, Commit string }

// StageWork makes run_loop's index hold base's files, with the given paths as they are on disk. It lists the new files
// that the worker has staged, and that are not among those paths.
func (c Checkout) StageWork(base string, paths []string) (leftOut []string, err error) {
	if err := c.open(); err != nil {
		return nil, err
	}
	// Most workers stage nothing, and then both indexes are still as the last reset left them.
	isAtBase := c.isIndexAt(base)
	var staged []stagedChange
	if !isAtBase || !c.isWorkersIndexUntouched() {
		staged = c.staged(base)
	}
	gone, err := c.goneSubmodules(base, paths, staged)
	if err == nil && !isAtBase {
		_, err = c.git().Text("read-tree", "--reset", base)
	}
	if err != nil {
		return nil, err
	}
	gone = append(gone, c.stagedRemovals(staged)...)
	isGone := func(path string) bool { return slices.Contains(gone, path) || slices.Contains(gone, "./"+path) }
	if err := c.updateIndex("--force-remove", gone); err != nil {
		return nil, err
	}
	if err := c.Stage(slices.DeleteFunc(slices.Clone(paths), isGone)); err != nil {
		return nil, err
	}
	for _, change := range staged {
		if change.isAdded && !slices.Contains(paths, change.path) && c.hasFile(change.path) {
			leftOut = append(leftOut, change.path)
		}
	}
	return leftOut, c.stageIndexOnlyChanges(staged)
}

// noteIndexAt records that run_loop's index, as it is now, holds a commit's files.
func (c Checkout) noteIndexAt(commit string) error {
	return writeFile(c.private("index-at"), commit+indexChecksum(c.private("index")))
}

func (c Checkout) isIndexAt(commit string) bool {
	noted, err := os.ReadFile(c.private("index-at"))
	return err == nil && string(noted) == commit+indexChecksum(c.private("index"))
}

func (c Checkout) isWorkersIndexUntouched() bool {
	return indexChecksum(c.dotGit("index")) == indexChecksum(c.private("index"))
}

// indexChecksum tells one state of an index from another. Git may leave its own checksum out.
func indexChecksum(path string) string {
	content, _ := os.ReadFile(path) // A missing index differs from any that git has written.
	return fmt.Sprintf(" %d %x", len(content), crc32.ChecksumIEEE(content))
}

// Stage makes run_loop's index hold some paths as they are on disk.
func (c Checkout) Stage(paths []string) error {
	var there, gone []string
	for _, path := range paths {
		if c.hasFile(path) {
			there = append(there, path)
		} else {
			gone = append(gone, path)
		}
	}
	// Removals go first, since a file may have taken the place of a folder.
	if err := c.updateIndex("--force-remove", gone); err != nil {
		return err
	}
	return c.updateIndex("--add", there)
}

func (c Checkout) updateIndex(option string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := c.git().List(paths, "update-index", option, "-z", "--stdin")
	return err
}

// Commit makes a commit of what is staged. No branch names it yet.
func (c Checkout) Commit(message string, parents ...string) (string, error) {
	return commitTree(c.git(), message, parents, "--no-gpg-sign")
}

// SignedCommit is Commit with the user's signature.
func (c Checkout) SignedCommit(ctx context.Context, message string, parents ...string) (string, error) {
	g := c.git()
	var cancel func()
	g.Ctx, cancel = context.WithTimeout(ctx, signingTime)
	defer cancel()
	g.Lock = nil // Signing may start gpg-agent, which would hold the lock for good.
	return commitTree(g, message, parents, "--gpg-sign")
}

func commitTree(g git.Git, message string, parents []string, signing string) (string, error) {
	tree, err := g.Text("write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", signing, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	var commit strings.Builder
	err = g.Run(strings.NewReader(message), &commit, args...)
	return strings.TrimSpace(commit.String()), err
}

// Fork returns the commit on which the files' changes were made. That is base, unless a worker has checked out
// something that lacks it: measured from base, the files would then take back what other tasks have landed.
func (c Checkout) Fork(base string) string {
	if head, _ := store.ReadFile(c.dotGit("HEAD"), 4096); strings.TrimSpace(string(head)) == base {
		return base
	}
	g := git.In(context.Background(), c.Dir).WithEnv("GIT_DIR=" + c.dotGit())
	if hasOnlyCommitted(g, base) {
		return base
	}
	shared, _ := g.Text("merge-base", "--end-of-options", base, "HEAD") // There may be none.
	return cmp.Or(shared, base)
}

// hasOnlyCommitted reports whether nothing but commits have moved HEAD from base. An amend leaves base behind as a
// checkout of an older commit does, but it changes no file.
func hasOnlyCommitted(g git.Git, base string) bool {
	moves, _ := g.Lines("reflog", "show", "--format=%H %gs", "HEAD", "--") // There may be no log.
	at := base
	for _, move := range slices.Backward(moves) {
		commit, how, _ := strings.Cut(move, " ")
		if commit != at && !strings.HasPrefix(how, "commit") {
			return false
		}
		at = commit
	}
	return len(moves) > 0
}

// IsInLFS reports whether Git LFS stores the file at a path.
func (c Checkout) IsInLFS(path string) bool {
	fields, _ := c.git().List([]string{path}, "check-attr", "-z", "--stdin", "filter") // No answer counts as no.
	return len(fields) == 3 && fields[2] == "lfs"
}

// hasFile reports whether a file is at that very path. On macOS, one that is now Button.js still answers to button.js.
func (c Checkout) hasFile(path string) bool {
	place := filepath.Join(c.Dir, path)
	info, err := os.Lstat(place)
	return err == nil && !info.IsDir() && workspace.ResolveEntry(place) == place && workspace.IsSpeltSo(c.Dir, place)
}

func (c Checkout) withWorkersIndex() git.Git {
	return c.git().WithEnv("GIT_INDEX_FILE=" + c.dotGit("index"))
}

// keepsModes reports whether a file that is executable here was made so. The user's core.fileMode speaks of the disk
// that their own tree is on.
func (c Checkout) keepsModes() bool {
	info, err := os.Lstat(c.private("objects", "info", "alternates"))
	return runtime.GOOS != "windows" && err == nil && info.Mode()&0o100 == 0
}

// goneSubmodules lists the submodules that were removed, and refuses any other change to one. Git would commit the rest
// and pass over that in silence, and a commit that a submodule is set to may exist only in this checkout.
func (c Checkout) goneSubmodules(base string, paths []string, staged []stagedChange) (gone []string, err error) {
	for _, change := range staged {
		if change.mode == gitlink {
			return nil, c.changedSubmodule(change.path)
		}
	}
	const list = ".gitmodules"
	isNested := func(path string) bool { return strings.Contains(path, "/") }
	listChanged := slices.Contains(paths, list)
	if !listChanged && !slices.ContainsFunc(paths, isNested) {
		return nil, nil
	}
	listed, _ := store.ReadFile(filepath.Join(c.Dir, list), 1<<20) // it goes with the last one
	folders, err := c.git().List(nil, "ls-tree", "-r", "-d", "-z", base)
	for _, record := range folders {
		entry, name, _ := strings.Cut(record, "\t")
		isInside := func(path string) bool { return strings.HasPrefix(path, name+"/") }
		isListed := strings.Contains(store.Text(listed)+"\n", "= "+name+"\n")
		switch {
		case !strings.HasPrefix(entry, gitlink+" "):
		case listChanged && !isListed && !workspace.IsDir(filepath.Join(c.Dir, name)):
			gone = append(gone, name)
		case listChanged && !isListed, slices.ContainsFunc(paths, isInside):
			return nil, c.changedSubmodule(name)
		}
	}
	return gone, err
}

func (c Checkout) changedSubmodule(name string) error {
	err := fmt.Errorf("it has changed the submodule %s, which its commit cannot hold", name)
	return hint.Add(err, "take that change out of "+filepath.Join(c.Dir, name))
}
