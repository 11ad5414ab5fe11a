//go:build !linux

package proc

import (
	"math"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// Find looks up pid. What the system does not tell is left at zero.
func Find(pid int) (Process, bool) {
	if pid <= 0 || pid > math.MaxInt32 {
		return Process{}, false
	}
	found, err := process.NewProcess(int32(pid))
	if err != nil {
		return Process{}, false
	}
	p := Process{PID: pid, UID: -1}
	p.Name, _ = found.Name()
	if parent, err := found.Ppid(); err == nil {
		p.Parent = int(parent)
	}
	if ms, err := found.CreateTime(); err == nil {
		p.Started = time.UnixMilli(ms)
	}
	if uids, err := found.Uids(); err == nil && len(uids) > 0 {
		p.UID = int(uids[0])
	}
	if states, err := found.Status(); err == nil {
		p.Zombie = slices.Contains(states, process.Zombie)
	}
	return p, true
}

func pids() []int {
	all, _ := process.Pids() // an unreadable table is an empty one
	found := make([]int, len(all))
	for i, pid := range all {
		found[i] = int(pid)
	}
	return found
}

func commandLine(pid int) string {
	text, _ := (&process.Process{Pid: int32(pid)}).Cmdline() // another user's may be hidden
	return text
}
