package timeline

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
)

// Writing is a time in which a process adds to the history. No content is deleted until it is closed, so the contents
// that it stores, or finds stored, are safe until an entry names them.
type Writing struct {
	Store
	Writer *blob.Writer

	lock    io.Closer
	entries int64 // how many it has made
}

// Begin starts to write. The caller must Close what it returns.
func (s Store) Begin() (*Writing, error) {
	lock, err := store.LockShared(s.Path("lock"), lockWait)
	if err != nil {
		return nil, err
	}
	free, err := store.FreeSpace(s.dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Writing{Store: s, Writer: s.Blobs().NewWriter(free), lock: lock}, nil
}

// Write runs use between a Begin and its Close.
func (s Store) Write(use func(w *Writing) error) error {
	w, err := s.Begin()
	if err != nil {
		return err
	}
	defer w.Close()
	return use(w)
}

// Close counts what has been added, and lets a sweep run.
func (w *Writing) Close() {
	if added := w.Writer.Added() + w.entries*blob.OnDisk(1); added > 0 {
		w.count(added)
	}
	_ = w.lock.Close() // Nothing was written through it.
}

// Put writes an entry, in place of any that has its ID.
func (w *Writing) Put(e Entry) error {
	commit, err := w.Stage(e)
	if err != nil {
		return err
	}
	return commit(true)
}

// Stage writes an entry where it is not yet listed. The function that it returns lists or drops the entry, and needs
// no disk space. So a caller can learn that a save is whole before it knows whether the call will run.
func (w *Writing) Stage(e Entry) (commit func(keep bool) error, err error) {
	staged := w.Path("staged", e.ID+"-"+strconv.Itoa(os.Getpid()))
	if err := store.Save(staged, e, 0o600); err != nil {
		return nil, err
	}
	return func(keep bool) error {
		if !keep {
			return store.Remove(staged)
		}
		if _, err := os.Lstat(w.entryPath(e.ID)); err != nil {
			w.entries++
		}
		return store.Rename(staged, w.entryPath(e.ID))
	}, nil
}

// Flush makes sure that an entry, and the contents that it names itself, will outlast a power cut.
func (w *Writing) Flush(e Entry) error {
	paths := []string{w.entryPath(e.ID), w.Path("entries"), w.dir}
	for _, node := range e.Contents() {
		if node.Size > 0 {
			path := w.Writer.Path(node.Content)
			paths = append(paths, path, filepath.Dir(path), string(w.Writer.Store))
		}
	}
	return store.Flush(paths)
}
