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

// lockFlags has O_NONBLOCK so that a FIFO in the lock file's place cannot make the open wait.
const lockFlags = os.O_CREATE | os.O_RDONLY | syscall.O_NONBLOCK

// Lock takes the exclusive lock at path, waiting for at most wait.
func Lock(path string, wait time.Duration) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(lockFlags))
	return lock, inFolder(path, 0o600, func() error { return retry(path, wait, lock.TryLock) })
}

// LockShared is Lock for a lock that many may hold at once. It waits only for a holder of the exclusive lock.
func LockShared(path string, wait time.Duration) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(lockFlags))
	return lock, inFolder(path, 0o600, func() error { return retry(path, wait, lock.TryRLock) })
}

// retry calls try, with growing pauses, until it gets the lock or wait has passed.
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
