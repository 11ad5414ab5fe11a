package child

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptOrphans makes orphans come to the keeper and not to init, so that it still
// finds a grandchild that has left the group, as agents' shell tools do.
func adoptOrphans() *syscall.SysProcAttr {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // without it, the group is still ended
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
