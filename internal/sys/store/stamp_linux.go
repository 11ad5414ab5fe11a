package store

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// StampOf is the stamp of what is at path, or zero if nothing is. It follows no link.
func StampOf(path string) Stamp {
	const wanted = unix.STATX_BASIC_STATS | unix.STATX_BTIME
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, wanted, &info) != nil {
		return Stamp{}
	}
	if info.Mask&unix.STATX_BTIME == 0 {
		info.Btime = info.Mtime
	}
	at := func(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)) }
	return Stamp{Inode: info.Ino, Born: at(info.Btime), Changed: at(info.Ctime)}
}

// ChangeTimeAndInode returns what Lstat has found beyond the portable fields.
func ChangeTimeAndInode(info fs.FileInfo) (time.Time, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return time.Unix(stat.Ctim.Unix()), stat.Ino
}
