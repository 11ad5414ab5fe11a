//go:build unix && !linux

package child

import "syscall"

// adoptOrphans can only give the job a process group here: these systems have no way to adopt what leaves the group.
func adoptOrphans() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
