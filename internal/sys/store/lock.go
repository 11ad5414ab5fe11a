package store

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process held a lock for the whole wait.
var ErrBusy = errors.New("held by another process")

const lockFlags = os.O_CREATE | os.O_RDONLY | syscall.O_NONBLOCK

// Lock takes the exclusive lock at path, waiting for at most wait.
func Lock(path string, wait time.Duration) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(lockFlags))
	return lock, inFolder(path, 0o600, func() error { return retry(path, wait, lock.TryLock) })
}

// LockShared is Lock for a lock that others may hold at the same time, unless one holds it alone.
func LockShared(path string, wait time.Duration) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(lockFlags))
	return lock, inFolder(path, 0o600, func() error { return retry(path, wait, lock.TryRLock) })
}

func retry(path string, wait time.Duration, try func() (bool, error)) error {
	deadline := time.Now().Add(wait)
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		if got, err := try(); got || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("lock %s: %w", path, ErrBusy)
		}
		time.Sleep(pause)
	}
}

// Held reports whether some process holds the exclusive lock at path. It creates
// nothing, and probes with a shared lock so that probes do not see each other.
func Held(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY|syscall.O_NONBLOCK))
	defer lock.Close()
	got, err := lock.TryRLock()
	return err == nil && !got
}
