package checkout

import (
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/history/blob"
	"loopguard/internal/workspace"
)

// This file reads what a worker has staged. A commit is made from the files, but some changes are only in the index.

const (
	plainFile      = "100644"
	executableFile = "100755"
)

// stagedChange is how the checkout's own index differs from a commit at one path.
type stagedChange struct {
	path, modeBefore, mode string
	// idBefore and id name the contents.
	idBefore, id       string
	isRemoval, isAdded bool
}

// staged lists how the checkout's own index differs from base. An index that cannot be read says nothing.
func (c Checkout) staged(base string) (changes []stagedChange) {
	records, _ := c.withWorkersIndex().List(nil, "diff-index", "--cached", "-z", "--ignore-submodules=none", base, "--")
	for ; len(records) >= 2; records = records[2:] {
		if fields := strings.Fields(records[0]); len(fields) == 5 {
			changes = append(changes, stagedChange{
				path: records[1], modeBefore: fields[0][1:], mode: fields[1], idBefore: fields[2], id: fields[3],
				isRemoval: fields[4] == "D", isAdded: fields[4] == "A",
			})
		}
	}
	return changes
}

// stagedRemovals lists the files that were taken out of the index, and are either gone or now ignored.
func (c Checkout) stagedRemovals(staged []stagedChange) (names []string) {
	if !workspace.Exists(c.dotGit("index")) { // Git then takes every file for removed.
		return nil
	}
	var onDisk []string
	for _, change := range staged {
		switch {
		case !change.isRemoval || change.modeBefore == gitlink:
		case c.hasFile(change.path):
			onDisk = append(onDisk, "./"+change.path) // A leading colon would be pathspec magic.
		default:
			names = append(names, change.path)
		}
	}
	if len(onDisk) == 0 {
		return names
	}
	ignored, _ := c.withWorkersIndex().List(onDisk, "check-ignore", "-z", "--stdin") // It fails if there are none.
	return append(names, ignored...)
}

// stageIndexOnlyChanges takes over what git add --renormalize and git update-index --chmod have staged.
func (c Checkout) stageIndexOnlyChanges(staged []stagedChange) error {
	var renormalized, madeExecutable []string
	for _, change := range staged {
		if !slices.Contains([]string{plainFile, executableFile}, change.mode) || !c.hasFile(change.path) {
			continue
		}
		if change.modeBefore == plainFile && change.mode == executableFile {
			madeExecutable = append(madeExecutable, change.path)
		}
		if change.id != change.idBefore && c.holdsBytes(change.path, change.idBefore) {
			renormalized = append(renormalized, change.path)
		}
	}
	// Git keeps the line ends of a file that the index has already.
	if err := c.updateIndex("--force-remove", renormalized); err != nil {
		return err
	}
	if err := c.updateIndex("--add", renormalized); err != nil {
		return err
	}
	return c.updateIndex("--chmod=+x", madeExecutable)
}

func (c Checkout) holdsBytes(path, id string) bool {
	onDisk, _, err := blob.OfFile(filepath.Join(c.Dir, path))
	return err == nil && onDisk.String() == id
}

// StagedByOthers lists the files that the checkout's own index has otherwise than run_loop has staged them.
func (c Checkout) StagedByOthers() (paths []string, err error) {
	if c.isWorkersIndexUntouched() {
		return nil, nil
	}
	ours, err := c.git().Text("write-tree")
	for _, change := range c.staged(ours) {
		paths = append(paths, change.path)
	}
	return paths, err
}

// Untracked lists the files that the checkout's own index lacks, and that git does not ignore there.
func (c Checkout) Untracked() ([]string, error) {
	g := c.repo.in(c.Dir).WithEnv("GIT_DIR=" + c.dotGit())
	return g.List(nil, "ls-files", "-z", "--others", "--exclude-standard")
}
