package store

import (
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
