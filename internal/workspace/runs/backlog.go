package runs

import (
	"os"
	"time"

	"loopguard/internal/sys/store"
)

// LiveLock is the lock that a backlog holds for as long as it runs. It holds no marker here: its tasks work elsewhere.
// The file's time is when it started.
func (h Home) LiveLock(id string) string { return h.Path("live", id) }

// BacklogSince reports whether a backlog that started after a time is still running in the workspace root.
func BacklogSince(root string, since time.Time) bool {
	h := Find(root)
	entries, _ := os.ReadDir(h.LiveLock("")) // without the folder there is none
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && info.ModTime().After(since) && store.Held(h.LiveLock(entry.Name())) {
			return true
		}
	}
	return false
}
