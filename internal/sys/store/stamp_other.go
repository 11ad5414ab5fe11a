//go:build !linux && !darwin

package store

import "os"

// StampOf is the stamp of what is at path, or zero if nothing is. It follows no link.
func StampOf(path string) Stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return Stamp{}
	}
	return Stamp{Born: info.ModTime(), Changed: info.ModTime()}
}
