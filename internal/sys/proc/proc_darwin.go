package proc

import (
	"encoding/binary"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Find returns the identity of the process with that pid, if there is one.
func Find(pid int) (Identity, bool) {
	p, ok := readProcess(pid)
	return Identity{UID: p.UID, Started: p.Started, Zombie: p.Zombie}, ok
}

func allPIDs() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // an unreadable table is an empty one
	for i := range all {
		pids = append(pids, int(all[i].Proc.P_pid))
	}
	return pids
}

func readProcess(pid int) (Process, bool) {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || int(info.Proc.P_pid) != pid {
		return Process{}, false
	}
	session, _ := unix.Getsid(pid) // a zombie has none
	return Process{
		PID:     pid,
		Name:    unix.ByteSliceToString(info.Proc.P_comm[:]),
		Zombie:  info.Proc.P_stat == zombie,
		Parent:  int(info.Eproc.Ppid),
		Group:   int(info.Eproc.Pgid),
		Session: session,
		Started: time.Unix(info.Proc.P_starttime.Unix()),
		UID:     int(info.Eproc.Pcred.P_ruid),
	}, true
}

// commandLine returns a process's arguments. The kernel gives their count, the program's path, some padding, and then
// the arguments.
func commandLine(pid int) string {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 { // another user's is hidden
		return ""
	}
	count := int(binary.NativeEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return strings.Join(words[:min(count, len(words))], " ")
}
