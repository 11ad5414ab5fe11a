package store

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// LockWait is shorter than the hook's time limit, so a stuck holder costs a record and no more.
const LockWait = 1500 * time.Millisecond

// Shelf is a folder of state records, one file for each key. Reading one takes
// no lock and does not slow down as the shelf fills.
type Shelf[T any] struct {
	Name string
	Keep int // how many of the newest records to keep; 0 keeps all
	// InPlace overwrites a small record with one write, which a kill cannot split and which costs far less
	// than a new file. A reader that takes no lock may meet a mixture, so it is for records that only Update depends on.
	InPlace bool
}

// Digest is a short stable name for a text. It resists accidents, not attacks.
func Digest(parts ...string) string {
	h := fnv.New128a()
	for _, part := range parts {
		h.Write([]byte(part))
		h.Write([]byte{0})
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (s Shelf[T]) path(key string) (string, error) {
	return StatePath(filepath.Join(s.Name, Digest(key)+".json"))
}

// Get returns the record for key. A damaged record counts as none.
func (s Shelf[T]) Get(key string) (record T, ok bool) {
	path, err := s.path(key)
	if err == nil {
		record, err = Load[T](path)
	}
	return record, err == nil
}

// Put stores the record for key.
func (s Shelf[T]) Put(key string, record T) error {
	return s.Update(key, func(old *T) { *old = record })
}

// Update changes the record for key under the shelf's lock, starting from the
// zero record when there is none.
func (s Shelf[T]) Update(key string, change func(*T)) error {
	path, err := s.path(key)
	if err != nil {
		return err
	}
	lock, err := Lock(filepath.Dir(path)+".lock", LockWait)
	if err != nil {
		return err
	}
	defer lock.Close()
	record, loadErr := Load[T](path)
	change(&record)
	if err := s.save(path, record, loadErr == nil); err != nil || s.Keep == 0 {
		return err
	}
	// The kernel's file times are too coarse to order records written in one tick.
	err = os.Chtimes(path, time.Time{}, time.Now())
	if loadErr != nil {
		err = errors.Join(err, prune(filepath.Dir(path), s.Keep))
	}
	return err
}

func (s Shelf[T]) save(path string, record T, exists bool) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if !s.InPlace || !exists || !overwrite(path, data) {
		return WriteFile(path, append(data, '\n'), 0o600)
	}
	return nil
}

// overwrite pads data with spaces to the file's length, so that one write within one page replaces it all.
func overwrite(path string, data []byte) bool {
	const page = 4096
	f, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || max(size, int64(len(data))) > page {
		return false
	}
	_, err = f.WriteAt(append(data, strings.Repeat(" ", max(0, int(size)-len(data)))...), 0)
	return err == nil
}

// Delete removes the record for key, if there is one.
func (s Shelf[T]) Delete(key string) error {
	path, err := s.path(key)
	if err != nil {
		return err
	}
	return Remove(path)
}

// All returns the readable records, oldest first.
func (s Shelf[T]) All() []T {
	records := []T{}
	dir, err := StatePath(s.Name)
	if err != nil {
		return records
	}
	for _, file := range oldestFirst(dir, 0) {
		if record, err := Load[T](filepath.Join(dir, file.Name())); err == nil {
			records = append(records, record)
		}
	}
	return records
}

func prune(dir string, keep int) error {
	var err error
	files := oldestFirst(dir, keep)
	for _, file := range files[:max(0, len(files)-keep)] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, file.Name())))
	}
	return err
}

// oldestFirst lists the records in dir, or nothing when there are no more than floor.
func oldestFirst(dir string, floor int) []fs.FileInfo {
	entries, _ := os.ReadDir(dir) // an unreadable shelf is an empty one
	if len(entries) <= floor {
		return nil
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".json") {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}
