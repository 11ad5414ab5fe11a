//go:build !linux && !darwin

package store

import (
	"io/fs"
	"os"
	"time"
)

// StampOf is the stamp of what is at path, or zero if nothing is. It follows no link.
func StampOf(path string) Stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return Stamp{}
	}
	return Stamp{Born: info.ModTime(), Changed: info.ModTime()}
}

// ChangeTimeAndInode returns the time of the last write, and no inode, since Lstat gives no more here.
func ChangeTimeAndInode(info fs.FileInfo) (time.Time, uint64) { return info.ModTime(), 0 }
