package proc

import "time"

// Identity tells a process from a later one that has the same pid.
type Identity struct {
	UID     int // -1 where the system has no such number
	Started time.Time
	Zombie  bool
}

// StartedAt reports whether t is this process's start time. Two readings of one start time can differ,
// since either may have been rounded down to a whole second.
func (id Identity) StartedAt(t time.Time) bool {
	const rounding, jitter = time.Second, 100 * time.Millisecond
	return t.Sub(id.Started).Abs() < rounding+jitter
}
