package runs

import (
	"io/fs"
	"os"
	"path/filepath"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// OldStore is the folder of a Home in which earlier releases kept snapshots. Only package upgrade looks into it.
const OldStore = "snapshots"

// takeIn moves another Home's runs here. All is copied before anything is removed, and an old store arrives before
// the runs that need it, so a kill at any moment leaves each run whole in one Home or the other.
func (h Home) takeIn(other Home) error {
	for _, part := range []string{OldStore, "runs"} {
		if err := merge(other.Path(part), h.Path(part)); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(other.Run("")); err != nil {
		return err
	}
	return os.RemoveAll(other.Path(OldStore))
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
