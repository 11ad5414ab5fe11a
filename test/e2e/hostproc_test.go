package e2e

import (
	"os"
	"syscall"
	"testing"

	"loopguard/test/kit"
)

// Monitoring tools point HOST_PROC at another system, and gopsutil reads it even as it initialises. If the hook opened
// this FIFO, it would never answer.
func TestHostProcMisleadsNothing(t *testing.T) {
	w := world(t)
	w.Write("~/other-system/uptime", "1 1\n")
	kit.Check(t, syscall.Mkfifo(w.Path("~/other-system/stat"), 0o644))
	w.Write(markerFile, markerOf(w, os.Getpid()))
	wantEdits(w.With("HOST_PROC="+w.Path("~/other-system")), true)
}
