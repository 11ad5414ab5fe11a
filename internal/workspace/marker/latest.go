package marker

import (
	"cmp"
	"path/filepath"
	"strconv"
	"time"

	"loopguard/internal/sys/store"
)

// Latest names the run that was started or resumed last in a workspace. It is a
// file of its own so that the hook's time does not grow with the number of runs.
type Latest struct {
	V       store.Version `json:"v"`
	ID      string        `json:"id"`
	Started time.Time     `json:"started"`
}

// RunDir is the folder of one run or, with no id, of all.
func RunDir(root, id string) string { return filepath.Join(root, Dir, "runs", id) }

func latestPath(root string) string { return filepath.Join(root, Dir, "latest-run.json") }

// ReadLatest returns the zero Latest when no run is on record.
func ReadLatest(root string) Latest {
	latest, _ := store.Load[Latest](latestPath(root))
	return latest
}

// Save records l as the latest run of root.
func (l Latest) Save(root string) error { return store.Save(latestPath(root), l, 0o644) }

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
