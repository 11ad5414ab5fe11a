package worktree

import (
	"errors"
	"fmt"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// This file makes a commit of a worktree's files.

// gitlink is the mode of a submodule.
const gitlink = "160000"

// Commit makes a commit of base's files, with the given paths as they are on disk. No branch names it yet.
func (t Tree) Commit(base string, paths []string, message string, parents ...string) (string, error) {
	staged := t.staged(base)
	gone, err := t.goneSubmodules(base, paths, staged)
	if err != nil {
		return "", err
	}
	var there []string
	for _, path := range paths {
		if t.hasFile(path) {
			there = append(there, path)
		} else {
			gone = append(gone, path)
		}
	}
	tree, err := t.writeTree(base, append(gone, t.noLongerTracked(staged)...), there)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	var commit strings.Builder
	err = t.git().Run(strings.NewReader(message), &commit, args...)
	return strings.TrimSpace(commit.String()), err
}

func (t Tree) hasFile(path string) bool {
	place := filepath.Join(t.Dir, path)
	info, err := os.Lstat(place)
	return err == nil && !info.IsDir() && workspace.ResolveEntry(place) == place
}

// writeTree uses an index of its own, since the worker's may have git overlook a file.
func (t Tree) writeTree(base string, gone, there []string) (string, error) {
	index := filepath.Join(t.admin(), "index-to-commit")
	if err := errors.Join(store.Remove(index), store.Remove(index+".lock")); err != nil {
		return "", err
	}
	g := t.git().WithEnv("GIT_INDEX_FILE="+index).With("core.sparseCheckout=false", "core.splitIndex=false")
	if t.keepsModes() {
		g = g.With("core.fileMode=true")
	}
	if _, err := g.Text("read-tree", base); err != nil {
		return "", err
	}
	// Removals go first, since a file may have taken the place of a folder.
	for _, update := range []struct {
		paths  []string
		option string
	}{{gone, "--force-remove"}, {there, "--add"}} {
		if len(update.paths) == 0 {
			continue
		}
		if _, err := g.List(update.paths, "update-index", update.option, "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	return g.Text("write-tree")
}

// keepsModes reports whether a file that is executable here was made so. The user's core.fileMode speaks of the disk
// that their own tree is on.
func (t Tree) keepsModes() bool {
	info, err := os.Lstat(filepath.Join(t.Dir, ".git"))
	return runtime.GOOS != "windows" && err == nil && info.Mode()&0o100 == 0
}

// stagedChange is how the worker's index differs from base at one path.
type stagedChange struct {
	path, mode string
	isRemoval  bool
}

// staged is for what only the index can say. One that cannot be read says nothing.
func (t Tree) staged(base string) (changes []stagedChange) {
	records, _ := t.git().List(nil, "diff-index", "--cached", "-z", "--ignore-submodules=none", base, "--")
	for ; len(records) >= 2; records = records[2:] {
		if fields := strings.Fields(records[0]); len(fields) == 5 {
			changes = append(changes, stagedChange{path: records[1], mode: fields[1], isRemoval: fields[4] == "D"})
		}
	}
	return changes
}

// noLongerTracked lists the files that stay on disk, but were taken out of the index and are now ignored.
func (t Tree) noLongerTracked(staged []stagedChange) []string {
	var names []string
	for _, change := range staged {
		if change.isRemoval && t.hasFile(change.path) {
			names = append(names, "./"+change.path) // a leading colon would be pathspec magic
		}
	}
	if len(names) == 0 || !workspace.Exists(filepath.Join(t.admin(), "index")) {
		return nil
	}
	ignored, _ := t.git().List(names, "check-ignore", "-z", "--stdin") // it fails if there are none
	return ignored
}

// goneSubmodules lists those that have been removed, and refuses any other change to one. Git would commit the rest
// and pass over that in silence, and a commit that a submodule is set to may exist only in this worktree.
func (t Tree) goneSubmodules(base string, paths []string, staged []stagedChange) (gone []string, err error) {
	for _, change := range staged {
		if change.mode == gitlink {
			return nil, t.changedSubmodule(change.path)
		}
	}
	const list = ".gitmodules"
	isNested := func(path string) bool { return strings.Contains(path, "/") }
	listChanged := slices.Contains(paths, list)
	if !listChanged && !slices.ContainsFunc(paths, isNested) {
		return nil, nil
	}
	listed, _ := store.ReadFile(filepath.Join(t.Dir, list), 1<<20) // it goes with the last one
	folders, err := t.git().List(nil, "ls-tree", "-r", "-d", "-z", base)
	for _, record := range folders {
		entry, name, _ := strings.Cut(record, "\t")
		isInside := func(path string) bool { return strings.HasPrefix(path, name+"/") }
		isListed := strings.Contains(store.Text(listed)+"\n", "= "+name+"\n")
		switch {
		case !strings.HasPrefix(entry, gitlink+" "):
		case listChanged && !isListed && !workspace.IsDir(filepath.Join(t.Dir, name)):
			gone = append(gone, name)
		case slices.ContainsFunc(paths, isInside):
			return nil, t.changedSubmodule(name)
		}
	}
	return gone, err
}

func (t Tree) changedSubmodule(name string) error {
	err := fmt.Errorf("it has changed the submodule %s, which its commit cannot hold", name)
	return hint.Add(err, "take that change out of "+filepath.Join(t.Dir, name))
}
