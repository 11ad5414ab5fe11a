package e2e

import (
	"os"
	"syscall"
	"testing"

	"loopguard/test/kit"
)

// gopsutil reads HOST_PROC, even as it initialises. If it opened the FIFO, the hook would never answer.
func TestHostProcMisleadsNothing(t *testing.T) {
	w := world(t)
	w.Write("~/other-system/uptime", "1 1\n")
	kit.Check(t, syscall.Mkfifo(w.Path("~/other-system/stat"), 0o644))
	w.Write(markerFile, markerOf(w, os.Getpid()))
	wantEdits(w.With("HOST_PROC="+w.Path("~/other-system")), true)
}

func TestHostProcIsInheritedAsItWas(t *testing.T) {
	w := world(t)
	w.Run("run_loop", "--", "env").Want(0, "HOME=", "!HOST_PROC")
	w.With("HOST_PROC=/host/proc").Run("run_loop", "--", "env").Want(0, "HOST_PROC=/host/proc\n")
}
