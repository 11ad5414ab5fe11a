package store

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// FreeSpace is how many more bytes the user may put on the disk that holds dir.
func FreeSpace(dir string) (int64, error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err
}

// FolderFlags opens a folder to list it.
const FolderFlags = os.O_RDONLY

// Flush makes sure that some files will outlast a power cut. Windows cannot flush a folder, or a file that it may not
// open for writing, so those are passed over.
func Flush(paths []string) (failure error) {
	for _, path := range paths {
		if f, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			failure = errors.Join(failure, f.Sync(), f.Close())
		}
	}
	return failure
}
