package store

import (
	"fmt"
	"time"
)

// Stamp is what tells one file from another, wherever it is moved. Where the system lacks a time, it is the
// time of the last write.
type Stamp struct {
	Inode   uint64 // 0 if unknown
	Born    time.Time
	Changed time.Time // a move counts too
}

// ID is the same for a file before and after a move, and "" if that cannot be told. Inodes alone are used again.
func (s Stamp) ID() string {
	if s.Inode == 0 {
		return ""
	}
	return fmt.Sprintf("%x.%x", s.Inode, s.Born.UnixNano())
}
