package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
)

// runsRoot returns the workspace whose runs a command means. That is the workspace of a live loop above the current
// folder, as from inside a submodule, or else the nearest folder that is a repository or has had a run.
func runsRoot() (string, error) {
	start, root, err := here()
	if err != nil {
		return "", err
	}
	if m, live := marker.Governing(start, func(dir string) bool { return dir == root }); live {
		return m.Root, nil
	}
	for dir := range workspace.Upward(start) {
		if marker.ReadLatest(dir).ID != "" || workspace.IsRepository(dir) {
			return dir, nil
		}
	}
	return root, nil
}

// findRun loads the run with that ID, or with a part of it. Without an ID, it loads the latest run.
func findRun(id string) (*journal.Run, error) {
	root, err := runsRoot()
	if err != nil {
		return nil, err
	}
	if id == "" {
		id = latestID(root)
	}
	if id == "" {
		err = fmt.Errorf("%w: none has been started in %s", journal.ErrNoRun, root)
		return nil, ui.Usage(err, `start one with run_loop --task "..."`)
	}
	id, err = completeID(journal.IDs(root), id)
	if err != nil {
		return nil, err
	}
	return loadRun(root, id)
}

// completeID expands the start or the end of an ID to the whole. A part that fits no run is returned as it is, for
// loadRun to report.
func completeID(ids []string, part string) (string, error) {
	if slices.Contains(ids, part) {
		return part, nil
	}
	fitting := slices.DeleteFunc(ids, func(id string) bool {
		return !strings.HasPrefix(id, part) && !strings.HasSuffix(id, part)
	})
	if len(fitting) > 1 {
		err := fmt.Errorf("%q fits %d runs", part, len(fitting))
		return "", ui.Usage(err, "give more of it; run_loop list shows them")
	}
	return cmp.Or(append(fitting, part)...), nil
}

// latestID returns the ID of the workspace's latest run, or "" if it has had none.
func latestID(root string) string {
	ids := journal.IDs(root)
	m, _ := marker.Read(root)
	// The marker is written first, so it can name a run that is not yet on record as the latest.
	for _, id := range []string{m.Run, marker.ReadLatest(root).ID} {
		if slices.Contains(ids, id) {
			return id
		}
	}
	// With neither on record, the last ID is the latest, since IDs sort by age.
	return cmp.Or(ids[max(0, len(ids)-1):]...)
}

// loadRun loads a run by its whole ID. It gives a live loop a moment to write its record, or to put it back.
func loadRun(root, id string) (*journal.Run, error) {
	r, err := journal.Load(root, id)
	for tries := 0; errors.Is(err, journal.ErrNoRun) && tries < 20 && isLive(root); tries++ {
		time.Sleep(pollEvery)
		r, err = journal.Load(root, id)
	}
	switch {
	case errors.Is(err, journal.ErrNoRun):
		return nil, ui.Usage(err, "run_loop list shows the ids")
	case err != nil:
		return nil, ui.Usage(err, "start a new run with run_loop --task; the workspace's files are not affected")
	}
	backlog.Reconcile(r)
	return r, nil
}

// isLive reports whether any loop holds the workspace's marker.
func isLive(root string) bool {
	m, ok := marker.Read(root)
	return ok && m.Live()
}

// findRunOrLoop is findRun for wait, say and stop. Without an ID it prefers the live loop, even one that another runner
// holds: that has no record, and is returned as a run with no ID.
func findRunOrLoop(id string) (*journal.Run, error) {
	root, err := runsRoot()
	if err != nil {
		return nil, err
	}
	m, ok := marker.Read(root)
	if id != "" || !ok || !m.Live() {
		return findRun(id)
	}
	if m.Run != "" {
		return loadRun(root, m.Run)
	}
	return &journal.Run{
		Root: root, Status: journal.Running, Started: m.Started, Updated: cmp.Or(m.Started, time.Now()),
		Options: journal.Options{Command: []string{"another loop runner"}},
	}, nil
}
