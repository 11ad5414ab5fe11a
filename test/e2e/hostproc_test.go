package e2e

import (
	"os"
	"testing"
)

// Monitoring tools set HOST_PROC to point gopsutil at another system, where the loop's process does not exist.
func TestHostProcMisleadsNothing(t *testing.T) {
	w := world(t)
	w.Write("~/other-system/uptime", "1 1\n")
	w.Write("~/other-system/stat", "btime 1\n")
	w.Write(markerFile, markerOf(w, os.Getpid()))
	wantEdits(w.With("HOST_PROC="+w.Path("~/other-system")), true)
}
