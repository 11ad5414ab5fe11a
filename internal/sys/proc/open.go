package proc

import (
	"os"
	"path/filepath"
	"slices"
)

// IsOpen reports whether some process has the file at a resolved path open. Only a system with /proc can tell, and
// there only of the processes that the user may look at.
func IsOpen(path string) (isOpen, canTell bool) {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is valid.
	isOpen = slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, _ := os.Readlink(descriptor) // One that has been closed meanwhile leads nowhere.
		return target == path
	})
	return isOpen, len(descriptors) > 0
}
