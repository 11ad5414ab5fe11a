//go:build !linux && !darwin

package proc

import (
	"math"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v3/process"
)

// Find returns the identity of the process with that pid, if there is one.
func Find(pid int) (Identity, bool) {
	if pid <= 0 || pid > math.MaxInt32 {
		return Identity{}, false
	}
	p := &process.Process{Pid: int32(pid)}
	// Windows keeps the times of a process that has ended for as long as anyone holds a handle to it.
	if exists, _ := process.PidExists(p.Pid); !exists {
		return Identity{}, false
	}
	found := Identity{UID: -1}
	if uids, _ := p.Uids(); len(uids) > 0 { // Windows has none
		found.UID = int(uids[0])
	}
	states, _ := p.Status() // Windows has none
	found.Zombie = slices.Contains(states, process.Zombie)
	ms, err := p.CreateTime()
	found.Started = time.UnixMilli(ms)
	return found, err == nil
}

func allPIDs() (pids []int) {
	listed, _ := process.Pids() // an unreadable table is an empty one
	for _, pid := range listed {
		pids = append(pids, int(pid))
	}
	return pids
}

// readProcess asks gopsutil about one process. What the system does not tell stays zero.
func readProcess(pid int) (Process, bool) {
	p, err := process.NewProcess(int32(pid))
	if err != nil || pid <= 0 {
		return Process{}, false
	}
	id, _ := Find(pid)
	name, _ := p.Name()
	parent, _ := p.Ppid()
	return Process{PID: pid, Parent: int(parent), Name: name, UID: id.UID, Started: id.Started, Zombie: id.Zombie}, true
}

func commandLine(pid int) string {
	text, _ := (&process.Process{Pid: int32(pid)}).Cmdline() // another user's may be hidden
	return text
}
