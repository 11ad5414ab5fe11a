package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces path in one step, so that a reader or a kill meets either
// the old content or the new. It makes missing folders.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	var f *os.File
	err := inFolder(path, perm, func() (err error) {
		f, err = os.CreateTemp(filepath.Dir(path), ".tmp-*")
		return err
	})
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if perm != 0o600 {
		err = errors.Join(err, f.Chmod(perm))
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the error that matters is the one being returned
	}
	return err
}

// inFolder runs create, and again after making path's folder if that was missing.
// A private file gets private folders.
func inFolder(path string, perm fs.FileMode, create func() error) error {
	err := create()
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dirPerm := fs.FileMode(0o755)
	if perm&0o077 == 0 {
		dirPerm = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(path), dirPerm); err != nil {
		return err
	}
	return create()
}
