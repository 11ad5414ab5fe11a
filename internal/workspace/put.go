package workspace

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// PutFile replaces whatever is at path, other than a folder, in one step. It never writes through a link that is there.
// The umask applies to mode unless exact is set.
func PutFile(path string, content io.Reader, mode fs.FileMode, exact bool) error {
	return put(path, func(temp string) error {
		f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(f, content)
		if err == nil && exact {
			err = f.Chmod(mode)
		}
		return errors.Join(err, f.Close())
	})
}

// PutLink is PutFile for a symlink.
func PutLink(path, target string) error {
	return put(path, func(temp string) error { return os.Symlink(target, temp) })
}

// put has create make the new entry under a temporary name beside path, and then renames it into place.
func put(path string, create func(temp string) error) error {
	temp := filepath.Join(filepath.Dir(path), ".restoring-"+strconv.FormatUint(rand.Uint64(), 36))
	err := create(temp)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // the error that matters is the one being returned
	}
	return err
}

// RemoveEmptyTree removes a folder that holds only folders. It never removes a file.
func RemoveEmptyTree(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			if err := RemoveEmptyTree(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return os.Remove(dir)
}
