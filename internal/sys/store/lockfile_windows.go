package store

import (
	"os"
	"time"
)

// LockFile only opens the file on Windows, where children inherit no locks.
func LockFile(path string, _ time.Duration) (*os.File, error) {
	return os.OpenFile(path, lockFlags, 0o600)
}
