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

// ReadLatest returns the zero Latest when no run is on record.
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

// Save records l as the latest run of root: beside the marker, and in the home that outlasts it.
func (l Latest) Save(root string, home runs.Home) error {
	err := l.SaveIn(home)
	if err != nil || !workspace.Exists(root) {
		return err
	}
	// To the hook, a folder is a part of the repository around it, even where that ignores it.
	if outer := workspace.Root(root); outer != root {
		_ = Sightings.Put(outer, Sighting{What: l.ID, Time: l.Started}) // the user's next message does as well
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

// Sightings holds, for each workspace, the last loop that run_loop did not start, and that so left no Latest.
var Sightings = store.Records[Sighting]{Folder: "sightings", Keep: 256}

// NoteSighting records such a loop, unless it has been seen before.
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
