package marker

import (
	"path/filepath"
	"time"

	"loopguard/internal/store"
)

// Latest names the run that was started or resumed last in a workspace. It is a
// file of its own so that the hook's time does not grow with the number of runs.
type Latest struct {
	V       store.Version `json:"v"`
	ID      string        `json:"id"`
	Started time.Time     `json:"started"`
}

func latestPath(root string) string { return filepath.Join(root, Dir, "latest-run.json") }

// ReadLatest returns the zero Latest when no run is on record.
func ReadLatest(root string) Latest {
	latest, _ := store.Load[Latest](latestPath(root))
	return latest
}

// Save records l as the latest run of root.
func (l Latest) Save(root string) error { return store.Save(latestPath(root), l, 0o644) }
