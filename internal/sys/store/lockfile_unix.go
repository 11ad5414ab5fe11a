//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// LockFile is Lock for a lock that children inherit. It stays held until every
// process that was handed the file has closed it.
func LockFile(path string, wait time.Duration) (*os.File, error) {
	f, err := os.OpenFile(path, lockFlags, 0o600)
	if err != nil {
		return nil, err
	}
	err = retry(path, wait, func() (bool, error) {
		err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
