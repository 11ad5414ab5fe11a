package proc

import (
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the unit of start times in /proc, which is the same on every architecture that Go supports.
const tick = time.Second / 100

// readProcess reads one process from /proc. The fields of the stat file are described in proc(5).
func readProcess(pid int) (Process, bool) {
	stat := read(pid, "stat")
	// The name may itself hold spaces and brackets.
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	if open < 0 || end < open {
		return Process{}, false
	}
	fields := strings.Fields(stat[end+1:])
	if len(fields) < 20 {
		return Process{}, false
	}
	_, uids, _ := strings.Cut(read(pid, "status"), "\nUid:\t")
	uid, _, _ := strings.Cut(uids, "\t")
	return Process{
		PID:     pid,
		Name:    stat[open+1 : end],
		Zombie:  fields[0] == "Z" || fields[0] == "X",
		Parent:  number(fields[1]),
		Group:   number(fields[2]),
		Session: number(fields[3]),
		Started: bootTime().Add(time.Duration(number(fields[19])) * tick),
		UID:     number(uid),
	}, true
}

// bootTime is computed once, so that start times can be compared with each other exactly.
var bootTime = sync.OnceValue(func() time.Time {
	var up unix.Timespec
	if unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) != nil {
		return time.Time{}
	}
	return time.Now().Round(0).Add(-time.Duration(up.Nano()))
})

// Find returns the identity of the process with that pid, if there is one.
func Find(pid int) (Identity, bool) {
	p, ok := readProcess(pid)
	return Identity{UID: p.UID, Started: p.Started, Zombie: p.Zombie}, ok
}

func allPIDs() (pids []int) {
	entries, _ := os.ReadDir("/proc") // an unreadable table is an empty one
	for _, entry := range entries {
		if pid := number(entry.Name()); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func commandLine(pid int) string {
	return strings.ReplaceAll(strings.TrimRight(read(pid, "cmdline"), "\x00"), "\x00", " ")
}

// read returns one of a process's files in /proc, or "" if the process is gone or hidden.
func read(pid int, file string) string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + file)
	return string(data)
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}
