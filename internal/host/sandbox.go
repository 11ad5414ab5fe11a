package host

import "os"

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
