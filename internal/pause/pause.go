// Package pause is a person's way out of the delegation guard, for one workspace and a while.
package pause

import (
	"time"

	"loopguard/internal/store"
)

type record struct {
	V     store.Version `json:"v"`
	Root  string        `json:"workspace"`
	Until time.Time     `json:"until"`
}

var shelf = store.Shelf[record]{Name: "pauses", Keep: 256}

// Set pauses the guard in root until the given time.
func Set(root string, until time.Time) error {
	return shelf.Put(root, record{Root: root, Until: until})
}

// Clear ends a pause.
func Clear(root string) error { return shelf.Delete(root) }

// Until reports whether root is paused, and until when.
func Until(root string) (time.Time, bool) {
	r, _ := shelf.Get(root)
	if time.Now().Before(r.Until) {
		return r.Until, true
	}
	return time.Time{}, false
}
