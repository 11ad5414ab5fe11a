//go:build unix

package store

import "syscall"

// FreeSpace is how many more bytes the user may put on the disk that holds dir.
func FreeSpace(dir string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return int64(disk.Bavail) * int64(disk.Bsize), err //nolint:unconvert // the types differ between systems
}
