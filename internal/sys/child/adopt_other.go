//go:build unix && !linux

package child

import "syscall"

// adopt can do no more here than give the job a process group.
func adopt() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
