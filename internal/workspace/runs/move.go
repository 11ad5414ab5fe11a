package runs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Snapshots is the folder of the private repository. Format version 1 named it .git, which the user's git trips over.
func (h Home) Snapshots() string {
	if old := h.Path("snapshots", ".git"); workspace.Exists(old) {
		return old
	}
	return h.Path("snapshots", "git")
}

// takeIn moves another Home's runs here. All is copied before anything is removed, and a run's snapshots arrive
// before it does, so a kill at any moment leaves each run whole in one Home or the other.
func (h Home) takeIn(other Home) error {
	// The index is left behind: it is only a cache.
	for _, part := range []string{"objects", "left-out", "private", "layouts"} {
		if err := merge(filepath.Join(other.Snapshots(), part), filepath.Join(h.Snapshots(), part)); err != nil {
			return err
		}
	}
	if err := merge(other.Run(""), h.Run("")); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(other.Run("")), os.RemoveAll(other.Path("snapshots")))
}

// TakeIn moves one file, such as a note from a sandbox, from the tree to its place in the state folder.
func TakeIn(from, to string) error {
	if from == to {
		return nil
	}
	if err := copyFile(from, to); err != nil {
		return err
	}
	return store.Remove(from)
}

// merge copies the regular files that the target lacks.
func merge(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if store.Missing(err) || err == nil && !entry.Type().IsRegular() {
			return nil
		}
		if err != nil {
			return err
		}
		return copyFile(path, to+path[len(from):])
	})
}

// copyFile keeps the file's time, which for one of a run's files is its content.
func copyFile(from, to string) error {
	if workspace.Exists(to) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil || os.Link(from, to) == nil {
		return err
	}
	content, info, err := store.Open(from)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := workspace.PutFile(to, content, 0o600, true); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
