package host

import (
	"os"
	"slices"
)

// PosixShell returns the shell in which the host runs POSIX commands, or "" if that is not known. Most hosts take the
// user's own, which on macOS is zsh.
func (h *Host) PosixShell() string {
	alwaysBash := []string{"gemini", "qwen", "copilot", "pi", "hermes"}
	if h != nil && slices.Contains(alwaysBash, h.Name) {
		return "bash"
	}
	return os.Getenv("SHELL")
}
