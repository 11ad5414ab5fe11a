package store

import (
	"fmt"
	"time"
)

// Stamp identifies a file wherever it is moved. Where the system lacks one of the times, the time of the last write
// stands in for it.
type Stamp struct {
	Inode   uint64 // 0 if unknown
	Born    time.Time
	Changed time.Time // a move counts too
}

// ID returns a text that is the same before and after a move, or "" if the system gives no inode. It includes the time
// of birth because inode numbers are reused.
func (s Stamp) ID() string {
	if s.Inode == 0 {
		return ""
	}
	return fmt.Sprintf("%x.%x", s.Inode, s.Born.UnixNano())
}
