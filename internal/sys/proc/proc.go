// Package proc tells what the system knows of a process: its identity and its relatives.
//
// On Linux, /proc is read directly, and gopsutil is only the tests' reference. Merely linking it would make every tool
// call read $HOST_PROC/stat twice, before main starts. On macOS the kernel is asked, since gopsutil has no groups or
// sessions there, and starts ps for a process's state. Only other systems use gopsutil.
package proc

import (
	"cmp"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"
)

// Process is one row of the process table, as it was when it was read.
type Process struct {
	PID     int
	Parent  int
	Group   int
	Session int
	UID     int    // the real user; -1 where the system has no such number
	Name    string // as pgrep sees it without -f
	Started time.Time
	Zombie  bool
}

// Descendants lists the live processes below pid. It leaves out a process that runs under the name except, and
// everything below that process.
func Descendants(pid int, except string) []Process {
	children := map[int][]Process{}
	for _, p := range table() {
		children[p.Parent] = append(children[p.Parent], p)
	}
	var found []Process
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			if strings.HasPrefix(commandLine(child.PID), except+" ") {
				continue
			}
			queue = append(queue, child.PID)
			if !child.Zombie {
				found = append(found, child)
			}
		}
		delete(children, queue[0]) // pids that were reused during the scan could form a cycle
	}
	return found
}

// Described is a process with the texts by which ps and pgrep show it.
type Described struct {
	Process
	CommandLine string
	User        string
}

func describe(p Process) Described {
	d := Described{Process: p, CommandLine: cmp.Or(commandLine(p.PID), p.Name), User: strconv.Itoa(p.UID)}
	if p.UID == os.Getuid() {
		d.User = cmp.Or(os.Getenv("USER"), d.User)
	}
	return d
}

// Ancestors lists this process's ancestors, nearest first.
func Ancestors() []Described {
	const most = 256 // a pid that is reused during the walk could form a cycle
	found := []Described{}
	p, ok := readProcess(os.Getppid())
	for ok && len(found) < most {
		found = append(found, describe(p))
		p, ok = readProcess(p.Parent)
	}
	return found
}

// All lists every process.
func All() []Described {
	var found []Described
	for _, p := range table() {
		found = append(found, describe(p))
	}
	return found
}

func table() []Process {
	var found []Process
	for _, pid := range allPIDs() {
		if p, ok := readProcess(pid); ok {
			found = append(found, p)
		}
	}
	return found
}

// UID returns the number of a user who is given by name or by number.
func UID(name string) (int, bool) {
	if name != "" && name == os.Getenv("USER") {
		return os.Getuid(), true
	}
	if u, err := user.Lookup(name); err == nil {
		name = u.Uid
	}
	uid, err := strconv.Atoi(name)
	return uid, err == nil
}
