// Package swap puts a run's first checks into its tree for the length of one verify, and then puts the worker's tree
// back.
//
// A kill at any moment leaves nothing swapped for long, because of the order of writes:
//
//  1. Both trees are in the history, and a record names them, before any file is touched.
//  2. The record is removed only when the worker's tree is back. Putting it back can be repeated.
//  3. Whoever takes the run's steps lock next acts on a record that is still there (recover.go).
package swap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"loopguard/internal/history/restore"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// recordFile is in a run's folder while its checks may be swapped. Its time is the last at which the verify command is
// known to have been running.
const recordFile = "swap.json"

// heartbeatEvery bounds how much of what a verify wrote just before a kill can be taken for the user's, and so stays.
const heartbeatEvery = 10 * time.Millisecond

// record names the two trees of a swap.
type record struct {
	V       store.Version   `json:"v"`
	Workers tree.Checkpoint `json:"workers"`
	Swapped tree.Checkpoint `json:"swapped"`
}

// span is the swap as a piece of work, which the restorer can take back.
func (r record) span() tree.Span { return tree.Span{Before: r.Workers, After: r.Swapped} }

// BlockedError means that a check could not be swapped, so no verify with the first checks is possible.
type BlockedError struct{ Path, Why string }

func (e *BlockedError) Error() string {
	return fmt.Sprintf("%s cannot be made as it was at the start: %s", e.Path, e.Why)
}

// StampFile is the file that the keeper of the verify command must stamp if run_loop is killed.
func StampFile(r *journal.Run) string { return r.File(recordFile) }

// IsPending reports whether the run's tree may hold the first checks in place of the worker's.
func IsPending(r *journal.Run) bool { return workspace.Exists(r.File(recordFile)) }

// Around turns the worker's tree into the swapped one, calls verify, and puts the worker's tree back. workers must be a
// fresh checkpoint, and the caller must hold the run's steps lock.
func Around(r *journal.Run, workers, swapped tree.Checkpoint, verify func() error) (Outcome, error) {
	rec := record{Workers: workers, Swapped: swapped}
	edits, err := tree.Compare(r.Recorder().Blobs(), rec.span())
	if err != nil {
		return Outcome{}, err
	}
	dismiss, err := child.StandBy(KeeperArg, r.Root, string(r.Home), r.ID)
	if err != nil {
		return Outcome{}, err
	}
	defer dismiss()
	awaitNextSecond()
	if err := save(r, rec, edits); err != nil {
		return Outcome{}, errors.Join(err, store.Remove(r.File(recordFile)))
	}
	stopHeartbeat := startHeartbeat(r.File(recordFile))
	err = apply(r, edits)
	if err == nil {
		err = verify()
	}
	stopHeartbeat()
	outcome, backErr := putBack(r, rec, time.Time{})
	if backErr != nil {
		return outcome, backErr
	}
	return outcome, err
}

// save writes the record, and makes sure that it outlasts a power cut, with all that is needed to undo the edits.
func save(r *journal.Run, rec record, edits []tree.Edit) error {
	if err := store.Save(r.File(recordFile), rec, 0o600); err != nil {
		return err
	}
	blobs := r.Recorder().Blobs()
	needed := []string{r.File(recordFile), r.File("")}
	isListed := map[string]bool{}
	for _, e := range edits {
		for name := e.Path; !isListed[name]; name = path.Dir(name) {
			isListed[name] = true
			for _, checkpoint := range []tree.Checkpoint{rec.Workers, rec.Swapped} {
				node, err := tree.Lookup(blobs, checkpoint, name)
				if err != nil {
					return err
				}
				if file := blobs.Path(node.Content); workspace.Exists(file) {
					needed = append(needed, file, filepath.Dir(file))
				}
			}
		}
	}
	return store.Flush(needed)
}

// startHeartbeat keeps a file's time at the present, until the function that it returns is called.
func startHeartbeat(file string) (stop func()) {
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(heartbeatEvery):
				_ = os.Chtimes(file, time.Time{}, time.Now()) // The next beat tries again.
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}

// apply makes the edits on the disk. It never touches what the history has no copy of.
func apply(r *journal.Run, edits []tree.Edit) error {
	contents := r.Recorder().Contents()
	var wishes []restore.Wish
	for _, e := range edits {
		if e.IsLeftOut() {
			return &BlockedError{e.Path, "the history has no copy of it"}
		}
		wishes = append(wishes, restore.Wish{Path: placeOf(r, e.Path), Want: e.After, GitDir: contents.GitDir})
	}
	plan := restore.Toward(wishes, nil)
	plan.Apply(context.Background(), contents.Blobs)
	for _, step := range plan.Steps {
		if step.Err != nil {
			return &BlockedError{nameOf(r, step.Path), step.Err.Error()}
		}
	}
	// The restorer leaves a folder that is not empty, and even its name can keep make from running a target.
	for _, e := range edits {
		if e.Before.Kind == tree.Folder && e.After.Kind == tree.Absent && workspace.IsDir(placeOf(r, e.Path)) {
			return &BlockedError{e.Path, "it holds a file of which the history has no copy"}
		}
	}
	return nil
}

func placeOf(r *journal.Run, name string) string {
	return filepath.Join(r.Root, filepath.FromSlash(name))
}

func nameOf(r *journal.Run, place string) string {
	name, _ := workspace.Relative(r.Root, place)
	return name
}
