// Package proc tells what the system knows of a process: its identity and its relatives.
package proc

import "time"

// Process is one process as it was when it was looked up.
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

// Descendants lists the live processes below pid.
func Descendants(pid int) []Process {
	children := map[int][]Process{}
	for _, other := range pids() {
		if p, ok := Find(other); ok {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	var found []Process
	for queue := []int{pid}; len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			queue = append(queue, child.PID)
			if !child.Zombie {
				found = append(found, child)
			}
		}
		delete(children, queue[0]) // pids that were reused during the scan could form a cycle
	}
	return found
}
