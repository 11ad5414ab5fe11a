package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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
	err = errors.Join(err, f.Close())
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the error that matters is the one being returned
	}
	return err
}

// OpenToAppend opens a private file for appending, making it if need be.
func OpenToAppend(path string) (f *os.File, err error) {
	err = inFolder(path, 0o600, func() error {
		f, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
		return err
	})
	return f, err
}

// Append adds data to a private file in one write, so that parallel writers' lines stay whole.
func Append(path string, data []byte) error {
	f, err := OpenToAppend(path)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// inFolder runs create. If path's folder is missing, it makes the folder and runs create again. A private file gets
// private folders.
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

// Remove removes the file at path, if there is one.
func Remove(path string) error {
	if err := os.Remove(path); !Missing(err) {
		return err
	}
	return nil
}

// Create makes a private file that must not exist yet, and its folders.
func Create(path string) (f *os.File, err error) {
	err = inFolder(path, 0o600, func() error {
		f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o600)
		return err
	})
	return f, err
}

// Rename moves a private file, making the folders that it needs.
func Rename(from, to string) error {
	return inFolder(to, 0o600, func() error { return os.Rename(from, to) })
}
