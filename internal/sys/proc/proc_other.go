//go:build !linux && !darwin

package proc

import "github.com/shirou/gopsutil/v3/process"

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
