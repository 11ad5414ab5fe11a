package marker

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// Latest names the run that was started or resumed last in a workspace. It is a
// file of its own so that the hook's time does not grow with the number of runs.
type Latest struct {
	V       store.Version `json:"v"`
	ID      string        `json:"id"`
	Started time.Time     `json:"started"`
}

// ReadLatest returns the workspace's latest run, or the zero Latest if none is on record. Of the two copies that Save
// writes, the newer counts.
func ReadLatest(root string) Latest {
	inTree, _ := store.Load[Latest](runs.InTree(root).Path(runs.LatestFile))
	kept, _ := store.Load[Latest](runs.Find(root).Path(runs.LatestFile))
	if kept.Started.After(inTree.Started) {
		return kept
	}
	return inTree
}

// SaveIn is Save for a run that leaves the workspace untouched.
func (l Latest) SaveIn(home runs.Home) error { return store.Save(home.Path(runs.LatestFile), l, 0o600) }

// Save records l as the latest run of root. It writes one copy beside the marker, and one in the runs' home, which
// survives a git clean.
func (l Latest) Save(root string, home runs.Home) error {
	err := l.SaveIn(home)
	if err != nil || !workspace.Exists(root) {
		return err
	}
	// The hook takes a folder for a part of the repository around it, even if that repository ignores the folder. So
	// the repository must also show that a loop has started.
	if outer := workspace.Root(root); outer != root {
		_ = Sightings.Put(outer, Sighting{What: l.ID, Time: l.Started}) // the user's next message lifts the guard too
	}
	if err := runs.Hide(root); err != nil {
		return err
	}
	return errors.Join(store.Save(runs.InTree(root).Path(runs.LatestFile), l, 0o644), home.Point(root))
}

// Sighting is when the hook first saw something that may carry no time of its own.
type Sighting struct {
	V    store.Version `json:"v"`
	What string        `json:"what"`
	Time time.Time     `json:"time"`
}

// Sightings holds, for each workspace, the last loop that left no Latest there, such as one that run_loop did not
// start.
var Sightings = store.Records[Sighting]{Folder: "sightings", Keep: 256}

// NoteSighting records in Sightings the loop that wrote m, unless it has been seen before.
func (m Marker) NoteSighting(now time.Time) error {
	what := strconv.Itoa(m.PID) + " " + m.Lstart
	if seen, _ := Sightings.Get(m.Root); seen.What == what {
		return nil
	}
	return Sightings.Put(m.Root, Sighting{What: what, Time: cmp.Or(m.Started, now)})
}

// StartedSince reports whether any loop has started in root since a time.
func StartedSince(root string, since time.Time) bool {
	stale, _ := Read(root)
	seen, _ := Sightings.Get(root)
	return ReadLatest(root).Started.After(since) || stale.Started.After(since) || seen.Time.After(since)
}
