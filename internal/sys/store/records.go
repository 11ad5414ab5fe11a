package store

import (
	"bytes"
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

	"github.com/gofrs/flock"
)

// LockWait is how long to wait for a record's lock. It is shorter than the hook's time limit, so a process that hangs
// with the lock costs one record, and never the verdict.
const LockWait = 1500 * time.Millisecond

// Records is a folder of state records, one file for each key. Reading one does not slow down as the folder fills.
type Records[T any] struct {
	Folder string // in the state folder, unless it is absolute
	Keep   int    // how many of the newest records to keep; 0 keeps all
	// Busy is for records that parallel hooks write often. Each such record has a lock of its own, not the folder's. It
	// is overwritten in one write, which a kill cannot split and which costs far less than a new file.
	Busy bool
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

func (r Records[T]) path(key string) (string, error) {
	name := filepath.Join(r.Folder, Digest(key)+".json")
	if filepath.IsAbs(name) {
		return name, nil
	}
	return StatePath(name)
}

func (r Records[T]) lock(path string) (*flock.Flock, error) {
	if !r.Busy {
		path = filepath.Dir(path)
	}
	return Lock(path+".lock", LockWait)
}

// Get returns the record for key. A record that cannot be read counts as missing.
func (r Records[T]) Get(key string) (record T, ok bool) {
	path, err := r.path(key)
	if err != nil {
		return record, false
	}
	record, err = Load[T](path)
	if r.Busy && errors.Is(err, ErrDamaged) { // another hook may have been overwriting it
		lock, _ := r.lock(path) // reading again does no harm even without the lock
		defer lock.Close()
		record, err = Load[T](path)
	}
	return record, err == nil
}

// Mentions reports whether the stored form of a record holds text, which costs far less than decoding it.
func (r Records[T]) Mentions(key, text string) bool {
	path, _ := r.path(key)               // without a state folder there is no record
	data, _ := ReadFile(path, maxRecord) // and one that cannot be read counts as none
	return bytes.Contains(data, []byte(text))
}

// Written is when the record for key last changed, or the zero time.
func (r Records[T]) Written(key string) time.Time {
	path, _ := r.path(key) // without a state folder there is no record
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Put stores the record for key.
func (r Records[T]) Put(key string, record T) error {
	return r.Update(key, func(old *T) { *old = record })
}

// Update changes the record for key under its lock, starting from the zero record when there is none.
func (r Records[T]) Update(key string, change func(*T)) error {
	path, err := r.path(key)
	if err != nil {
		return err
	}
	lock, err := r.lock(path)
	if err != nil {
		return err
	}
	defer lock.Close()
	record, err := Load[T](path)
	if errors.Is(err, ErrNewer) {
		return err
	}
	exists := err == nil
	change(&record)
	if err := r.save(path, record, exists); err != nil || r.Keep == 0 {
		return err
	}
	// The kernel's file times are too coarse to order records written in one tick.
	if err := os.Chtimes(path, time.Time{}, time.Now()); err != nil || exists {
		return err
	}
	return r.prune(filepath.Dir(path))
}

// save writes a record: in place if it is Busy and small enough, and otherwise as a new file.
func (r Records[T]) save(path string, record T, exists bool) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if r.Busy && exists && overwrite(path, data) {
		return nil
	}
	return WriteFile(path, append(data, '\n'), 0o600)
}

// overwrite replaces a file's content in place, and reports whether it did. It pads data with spaces to the file's
// length, so that one write replaces everything. It refuses more than a page, since a kill could split a longer write.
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
func (r Records[T]) Delete(key string) error {
	path, err := r.path(key)
	if err != nil {
		return err
	}
	return r.remove(path)
}

func (r Records[T]) remove(path string) error {
	if _, err := Load[T](path); errors.Is(err, ErrNewer) {
		return err
	}
	return errors.Join(Remove(path), Remove(path+".lock"))
}

// All returns the readable records, oldest first.
func (r Records[T]) All() (records []T) {
	dir, _ := StatePath(r.Folder) // without a state folder there are none
	for _, file := range oldestFirst(dir, 0) {
		if record, err := Load[T](filepath.Join(dir, file.Name())); err == nil {
			records = append(records, record)
		}
	}
	return records
}

// prune removes all but the newest Keep records. It leaves those that a later version wrote.
func (r Records[T]) prune(dir string) error {
	files := oldestFirst(dir, r.Keep)
	for _, file := range files[:max(0, len(files)-r.Keep)] {
		if err := r.remove(filepath.Join(dir, file.Name())); err != nil && !errors.Is(err, ErrNewer) {
			return err
		}
	}
	return nil
}

// oldestFirst lists the records in dir. If there are no more than floor, it returns nothing, which saves asking for
// their times.
func oldestFirst(dir string, floor int) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(dir) // an unreadable folder is an empty one
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) != ".json" })
	if len(entries) <= floor {
		return nil
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}
