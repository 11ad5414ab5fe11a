package marker

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

const (
	// startWait is how long Take waits for the lock. It outlasts the hooks' checks, which each hold it for a moment.
	startWait   = time.Second
	repairEvery = 200 * time.Millisecond
)

// BusyError means that another loop is live in the workspace.
type BusyError struct{ Other Marker }

func (e *BusyError) Error() string {
	if e.Other.Run == "" {
		return "another loop is live in this workspace"
	}
	return fmt.Sprintf("another loop is live in this workspace: run %s, pid %d", e.Other.Run, e.Other.PID)
}

// Hold is this process's claim on a workspace.
type Hold struct {
	mu         sync.Mutex // guards the marker and the lock
	marker     Marker
	lock       *flock.Flock
	stop, done chan struct{}
}

// Take locks root and writes its marker. Until Release, both are put back if
// they are deleted, as "git clean -x" would do.
func Take(root, run string) (*Hold, error) {
	self, _ := proc.Find(os.Getpid()) // without a start time, the lock still shows that the loop is live
	h := &Hold{stop: make(chan struct{}), done: make(chan struct{}), marker: Marker{
		Root: root, Path: Path(root), PID: os.Getpid(), Run: run,
		Lstart: self.Started.Format(lstartLayout), Started: time.Now(),
	}}
	// A workspace can lie inside another's, as a submodule does.
	if outer, live := Governing(root, func(string) bool { return false }); live && outer.Root != root {
		return nil, &BusyError{outer}
	}
	if _, err := store.Load[Latest](runs.InTree(root).Path(runs.LatestFile)); errors.Is(err, store.ErrNewer) {
		return nil, err
	}
	if err := runs.Hide(root); err != nil {
		return nil, err
	}
	var err error
	h.lock, err = store.Lock(lockPath(h.marker.Path), startWait)
	other, found := Read(root)
	// A loop runner other than run_loop takes no lock, and shows itself only by the pid in its marker.
	otherRunnerIsLive := err == nil && found && other.PID != h.marker.PID && other.WriterIsAlive()
	if errors.Is(err, store.ErrBusy) || otherRunnerIsLive {
		err = &BusyError{other}
	}
	if err == nil {
		err = store.WriteFile(h.marker.Path, h.marker.format(), 0o644)
	}
	if err != nil {
		return nil, errors.Join(err, h.lock.Close())
	}
	_ = shieldFromGit(root) // without the shield, repair still puts the marker back
	go h.watch()
	return h, nil
}

// Protect tells the hook, through the marker, which globs the worker may not write. mend lists the protected files that
// have been changed already, which the worker may write in order to put them back.
func (h *Hold) Protect(globs, mend []string) {
	const most = 100
	lines := func(all []string) (text string) {
		for _, line := range all {
			text += strings.ReplaceAll(line, "\n", "?") + "\n"
		}
		return text
	}
	h.mu.Lock()
	h.marker.Protect, h.marker.Mend = lines(globs), lines(mend[:min(most, len(mend))])
	h.mu.Unlock()
	_ = h.repair() // the next tick tries again
}

// watch repairs the marker again and again, until Release.
func (h *Hold) watch() {
	defer close(h.done)
	ticker := time.NewTicker(repairEvery)
	defer ticker.Stop()
	for {
		select {
		case <-h.stop:
			return
		case <-ticker.C:
			_ = h.repair() // the next tick tries again
		}
	}
}

// repair puts back the marker and its lock file if they were deleted or changed.
func (h *Hold) repair() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, err := os.Stat(h.marker.Root); err != nil { // a workspace that was moved is not made again
		return err
	}
	_ = shieldFromGit(h.marker.Root) // the marker is put back even without the shield
	if err := runs.Hide(h.marker.Root); err != nil {
		return err
	}
	if !h.locksCurrentFile() {
		lock, err := store.Lock(h.lock.Path(), 0)
		if err != nil {
			return err
		}
		_ = h.lock.Close() // it locks a file that no longer has a name
		h.lock = lock
	}
	want := h.marker.format()
	if got, _ := store.ReadFile(h.marker.Path, maxSize); bytes.Equal(got, want) {
		return nil
	}
	return store.WriteFile(h.marker.Path, want, 0o644)
}

// locksCurrentFile reports whether the locked file is still the one at the lock's path. It is not if someone has
// deleted it.
func (h *Hold) locksCurrentFile() bool {
	held, err := h.lock.Stat()
	named, err2 := os.Stat(h.lock.Path())
	return err == nil && err2 == nil && os.SameFile(held, named)
}

// Release removes the marker and then frees the lock. The lock file stays:
// unlinking it would let two loops lock two different files.
func (h *Hold) Release() error {
	close(h.stop)
	<-h.done
	if !workspace.Exists(h.marker.Root) {
		return h.lock.Close()
	}
	err := errors.Join(runs.Hide(h.marker.Root), unshield(h.marker.Root))
	if m, ok := Read(h.marker.Root); ok && m.Run == h.marker.Run {
		err = errors.Join(err, os.Remove(m.Path))
	}
	return errors.Join(err, h.lock.Close())
}
