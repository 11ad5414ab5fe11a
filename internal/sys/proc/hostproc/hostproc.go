// Package hostproc hides /proc from gopsutil while gopsutil initialises.
//
// It would read /proc/stat twice, for CPU figures that nothing here asks for. That costs every tool call, and more
// with each core. Go initialises packages in the order of their paths, as far as their imports allow, so this one
// comes before os, and so before gopsutil. It must not import os.
package hostproc

import "syscall"

const variable = "HOST_PROC"

var original, wasSet = syscall.Getenv(variable)

// The errors are only for a name that is not valid.
func init() { _ = syscall.Setenv(variable, "/dev/null") }

// Restore puts the environment back as it was, for the programs that inherit it.
func Restore() {
	if wasSet {
		_ = syscall.Setenv(variable, original)
	} else {
		_ = syscall.Unsetenv(variable)
	}
}
