package store

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// StampOf is the stamp of what is at path, or zero if nothing is. It follows no link.
func StampOf(path string) Stamp {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return Stamp{}
	}
	return Stamp{Inode: info.Ino, Born: time.Unix(info.Btim.Unix()), Changed: time.Unix(info.Ctim.Unix())}
}

// ChangeTimeAndInode returns what Lstat has found beyond the portable fields.
func ChangeTimeAndInode(info fs.FileInfo) (time.Time, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Ctimespec.Unix()), stat.Ino
}
