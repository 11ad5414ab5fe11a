// Package upgrade converts the saves and the runs' snapshots of format versions 1 and 2 into the history, so that no
// other code knows those formats.
//
// A kill at any moment loses nothing, and the next command goes on, because of the order of writes:
//
//  1. The contents and then the entry go into the history, and are flushed.
//  2. The old record is removed, or a run's is rewritten. From then on it counts as converted.
//  3. An old store is removed once no record may need it. So a record that cannot be read keeps its store.
package upgrade

import (
	"path/filepath"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// lockWait outlasts another process's conversion of a large workspace.
const lockWait = 10 * time.Minute

// fix is the hint for a conversion that has failed.
const fix = "nothing is lost; run this again outside any sandbox, with space to spare on that disk"

// alone runs convert while no other process converts anything into the history.
func alone(s timeline.Store, convert func(w *timeline.Writing) error) error {
	lock, err := store.Lock(s.Path("upgrade.lock"), lockWait)
	if err != nil {
		return err
	}
	defer lock.Close()
	return s.Write(func(w *timeline.Writing) error {
		w.Writer.UseReserve() // The old store's space is given back afterwards.
		return convert(w)
	})
}

// flush makes sure that some entries, and all the contents and manifests that they lead to, will outlast a power cut.
func flush(w *timeline.Writing, entries ...timeline.Entry) error {
	var paths []string
	seen := map[blob.ID]bool{}
	add := func(id blob.ID) (isNew bool) {
		if seen[id] {
			return false
		}
		seen[id] = true
		if path := w.Blobs().Path(id); workspace.Exists(path) {
			paths = append(paths, path, filepath.Dir(path), string(w.Blobs()))
		}
		return true
	}
	for _, e := range entries {
		paths = append(paths, w.Path("entries", e.ID+".json"), w.Path("entries"), w.Path())
		for _, node := range e.Contents() {
			add(node.Content)
		}
		for _, root := range e.Run.Held {
			add(root)
			if err := tree.Walk(w.Blobs(), root, func(n tree.Located) bool { return add(n.Content) }); err != nil {
				return err
			}
		}
	}
	return store.Flush(paths)
}
