//go:build unix

package store

import (
	"errors"
	"os"
	"slices"
	"syscall"
)

// FreeSpace is how many more bytes the user may put on the disk that holds dir.
func FreeSpace(dir string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:unconvert // the types differ between systems
}

// FolderFlags opens a folder to list it. It fails on a FIFO that has taken the folder's place, and does not wait.
const FolderFlags = os.O_RDONLY | syscall.O_DIRECTORY | syscall.O_NONBLOCK

// Flush makes sure that some files and folders will outlast a power cut.
func Flush(paths []string) (failure error) {
	// Each file costs a wait for the disk, so beyond this many it is quicker to flush everything once.
	const mostSingly = 200
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if len(paths) > mostSingly {
		syscall.Sync() //nolint:errcheck // It returns an error on macOS only.
		return nil
	}
	for _, path := range paths {
		f, err := os.Open(path)
		if err == nil {
			err = errors.Join(f.Sync(), f.Close())
		}
		// Some file systems cannot flush a folder.
		if !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}
