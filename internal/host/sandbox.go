package host

import (
	"os"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// Sandbox is a sandbox in which a host runs commands, and which shows itself by a variable in their environment.
type Sandbox struct {
	Variable string
	Offline  bool
	WayOut   string // how an agent starts a command outside it
}

// InSandbox finds the sandbox that this process is in. The host is nil if there is none.
func InSandbox() (*Host, Sandbox) {
	for _, h := range All {
		for _, sandbox := range h.Sandboxes {
			if os.Getenv(sandbox.Variable) != "" {
				return h, sandbox
			}
		}
	}
	return nil, Sandbox{}
}

// MayDropState reports whether the host may be running the hook in a sandbox that hides the state folder. Ask before
// anything is stored, since the sandbox lets the hook make a folder of that name, and throws it away afterwards.
func (h *Host) MayDropState() bool {
	return h.Setup.SandboxSettings != "" && !workspace.Exists(store.StateDir())
}

// IsUnderBubblewrap reports whether this process is in the kind of sandbox that drops writes in silence. On other
// systems a sandbox refuses them.
func IsUnderBubblewrap() bool {
	name, _ := os.ReadFile("/proc/1/comm") // Only Linux has the file, and such sandboxes.
	return string(name) == "bwrap\n"
}
