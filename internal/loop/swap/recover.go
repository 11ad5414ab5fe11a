package swap

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// This file puts the worker's tree back after a kill.

// KeeperArg is the first argument of the run_loop that stands by during a swap. The others are for Keep.
const KeeperArg = "swap-keeper"

// Keep waits for the death of the run_loop that has swapped a run's checks, and then puts the worker's tree back.
func Keep(root string, home runs.Home, id string) error {
	child.AwaitCallersDeath()
	r, err := journal.LoadFrom(home, root, id)
	if err == nil {
		_, err = lockAndRecover(r)
	}
	return err
}

// RecoverWorkspace puts back the worker's tree of each run in a workspace, and of each task, that was killed during a
// swap. It returns what the user should be told.
func RecoverWorkspace(root string) (notices []string, err error) {
	for _, home := range slices.Compact([]runs.Home{runs.InTree(root), runs.Find(root)}) {
		for _, record := range slices.Concat(recordsIn(home, "runs/*"), recordsIn(home, "runs/*/items/*/runs/*")) {
			told, failure := recoverUnlessLive(root, strings.Split(record, "/"))
			notices, err = append(notices, told...), errors.Join(err, failure)
		}
	}
	return notices, err
}

// RecoverHome is RecoverWorkspace for a caller that holds the steps lock of home, which shows that no swap is live.
func RecoverHome(root string, home runs.Home) error {
	for _, record := range recordsIn(home, "runs/*") {
		r, err := journal.LoadFrom(home, root, path.Base(path.Dir(record)))
		if err == nil {
			_, err = recoverRun(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recordsIn lists the records in the folders of home that match a pattern.
func recordsIn(home runs.Home, folders string) []string {
	records, _ := fs.Glob(os.DirFS(string(home)), path.Join(folders, recordFile)) // Only a bad pattern is an error.
	return records
}

// recoverUnlessLive acts on one record, whose path has the parts runs/ID/... or runs/ID/items/N/...
func recoverUnlessLive(root string, parts []string) ([]string, error) {
	r, err := journal.Load(root, parts[1])
	if err != nil || r.Status == journal.Running {
		return nil, err
	}
	if parts[2] != recordFile {
		item, _ := strconv.Atoi(parts[3]) // ItemRun finds no task 0.
		if r, err = r.ItemRun(item); err != nil {
			return nil, err
		}
	}
	return lockAndRecover(r)
}

// lockAndRecover first waits for the verify command to end, and for any other process that is recovering.
func lockAndRecover(r *journal.Run) ([]string, error) {
	lock, err := store.LockFile(r.Home.Path(journal.StepsLock), child.Grace+time.Second)
	if err != nil {
		return nil, fmt.Errorf("the checks of run %s may still be swapped: %w", r.ID, err)
	}
	defer lock.Close()
	return recoverRun(r)
}

// recoverRun puts the worker's tree back, if the run has a record. The notices that it returns are in the run's log
// too, since the keeper has no one to tell.
func recoverRun(r *journal.Run) ([]string, error) {
	file := r.File(recordFile)
	rec, err := store.Load[record](file)
	switch {
	case store.Missing(err):
		return nil, nil
	case r.AsTask != nil && !workspace.Exists(r.Root): // The user has removed the task's checkout.
		return nil, store.Remove(file)
	}
	var outcome Outcome
	if err == nil {
		outcome, err = putBack(r, rec, lastHeartbeat(file))
	}
	if err != nil {
		const what = "run %s was killed while its first checks stood in for the worker's: %w; " +
			"put that right, or delete %s to leave the files as they are"
		return nil, fmt.Errorf(what, r.ID, err, file)
	}
	for _, notice := range outcome.Notices() {
		_, _ = r.Append(journal.Event{Kind: journal.Notice, Time: time.Now(), Text: notice}) // The files are safe.
	}
	return outcome.Notices(), nil
}

// lastHeartbeat returns a moment after which no change is the verify's. The time of change is by the same coarse clock
// as those of the user's files, and the time of writing is the one that survives a move of the run's folder.
func lastHeartbeat(file string) time.Time {
	last := store.StampOf(file).Changed
	if info, err := os.Stat(file); err == nil && info.ModTime().Before(last) {
		last = info.ModTime()
	}
	// A change within the same tick of that clock may be the user's.
	return last.Add(-time.Nanosecond)
}
