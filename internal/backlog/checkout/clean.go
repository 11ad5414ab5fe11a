package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/output"
)

// This file decides what survives from one use of a checkout to the next.

// setUp is the record of the last set-up that succeeded in a checkout.
type setUp struct {
	V     store.Version `json:"v"`
	Stamp string        `json:"stamp"`
	// IsReusable means that the set-up also serves the checkout's next use, for which the paths in Made are kept.
	IsReusable bool         `json:"reusable,omitempty"`
	Made       []store.Name `json:"made,omitempty"`
}

func (c Checkout) lastSetUp() setUp {
	last, _ := store.Load[setUp](c.private("setup.json")) // Without a record, set-up runs again.
	return last
}

// IsSetUp reports whether the set-up with that stamp has succeeded here, and still holds.
func (c Checkout) IsSetUp(stamp string) bool { return c.lastSetUp().Stamp == stamp }

// ForgetSetUp makes set-up run again. Call it before set-up starts, so that half of one never passes for the last.
func (c Checkout) ForgetSetUp() error { return store.Remove(c.private("setup.json")) }

// MarkSetUp records that a set-up has succeeded. A reusable one is not run again after a Reset, so every untracked file
// that is here now is kept from then on: no worker may have been here since the last Reset.
func (c Checkout) MarkSetUp(stamp string, isReusable bool) error {
	record := setUp{Stamp: stamp, IsReusable: isReusable}
	if isReusable {
		made, err := c.untracked()
		if err != nil {
			return err
		}
		for _, name := range made {
			if !c.repo.isIncluded(name) {
				record.Made = append(record.Made, store.Name(name))
			}
		}
	}
	return store.Save(c.private("setup.json"), record, 0o600)
}

// isIncluded reports whether .worktreeinclude names a file, which is then copied afresh for each use.
func (r *Repo) isIncluded(name string) bool { return slices.Contains(r.settings.included, "./"+name) }

// untracked lists what run_loop's index lacks, ignored or not. A folder with no tracked file is one entry.
func (c Checkout) untracked() ([]string, error) {
	return c.git().List(nil, "ls-files", "-z", "--others", "--directory")
}

// clean removes all that is untracked, apart from dependencies and what a reusable set-up has made.
func (c Checkout) clean() error {
	last := c.lastSetUp()
	names, err := c.untracked()
	if !last.IsReusable {
		err = errors.Join(err, c.ForgetSetUp())
	}
	for _, name := range names {
		place := filepath.Join(c.Dir, name)
		isKept := slices.Contains(last.Made, store.Name(name)) && name != ".mam/"
		if !isKept && !IsDependencies(place) && !isBuildCache(place) {
			err = errors.Join(err, removeAll(place))
		}
	}
	return err
}

// IsDependencies reports whether place is a folder, and no link to one, that a package manager fills.
func IsDependencies(place string) bool {
	info, err := os.Lstat(place)
	if err != nil || !info.IsDir() {
		return false
	}
	return info.Name() == "node_modules" || workspace.Exists(filepath.Join(place, "pyvenv.cfg"))
}

// isBuildCache reports whether a tool has tagged a folder as a cache, which it keeps up to date by itself.
func isBuildCache(place string) bool {
	return workspace.HoldsFiles(place) && workspace.Exists(filepath.Join(place, "CACHEDIR.TAG"))
}

// UncommittedFiles lists the files that the last commit made here lacks, and that someone could miss: all but
// dependencies, caches and logs.
func (c Checkout) UncommittedFiles() (files []string, err error) {
	names, err := c.untracked()
	visit := func(place string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be listed cannot be copied either.
		case !entry.IsDir() && !output.IsLeftover(place):
			name, _ := workspace.Relative(c.Dir, place)
			files = append(files, name)
		case entry.IsDir() && (output.IsToolsName(entry.Name()) || IsDependencies(place) || isBuildCache(place)):
			return filepath.SkipDir
		}
		return nil
	}
	for _, name := range names {
		err = errors.Join(err, filepath.WalkDir(filepath.Join(c.Dir, name), visit))
	}
	slices.Sort(files)
	return slices.Compact(files), err
}
