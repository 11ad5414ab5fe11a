// Package pause lets a person lift the delegation guard in one workspace for a while.
package pause

import (
	"time"

	"loopguard/internal/sys/store"
)

type record struct {
	V     store.Version `json:"v"`
	Root  string        `json:"workspace"`
	Until time.Time     `json:"until"`
}

var records = store.Records[record]{Folder: "pauses", Keep: 256}

// Set pauses the guard in root until the given time.
func Set(root string, until time.Time) error {
	return records.Put(root, record{Root: root, Until: until})
}

// Clear ends a pause.
func Clear(root string) error { return records.Delete(root) }

// Until reports whether root is paused, and until when.
func Until(root string) (time.Time, bool) {
	r, _ := records.Get(root)
	if time.Now().Before(r.Until) {
		return r.Until, true
	}
	return time.Time{}, false
}
