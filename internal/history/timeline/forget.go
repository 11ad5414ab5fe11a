package timeline

import (
	"errors"
	"os"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
)

// Forget removes an entry, and erases some contents from the whole history. Other entries that name one of them
// stay, but can no longer give that file back.
func (s Store) Forget(id string, contents []blob.ID) error {
	return s.alone(lockWait, func() error {
		// The entry goes last, so that a kill leaves an ID with which to try again.
		_, err := (&sweep{Store: s}).reviseCaches() // A sweep that keeps nothing lets no cache vouch.
		for _, content := range contents {
			if err == nil {
				err = store.Remove(s.Blobs().Path(content))
			}
		}
		if err != nil {
			return err
		}
		return errors.Join(s.Remove(id), s.planSweep().carryOut())
	})
}

// ForgetAll erases every file's content, and removes every entry but those of runs that can be resumed. Such a run
// keeps only the names of its files. What a later version has written is left alone, and reported as ErrNewer.
func (s Store) ForgetAll() error {
	return s.alone(lockWait, func() error {
		r := s.readAll()
		var err error
		for _, id := range r.unreadable {
			err = errors.Join(err, s.Remove(id))
		}
		manifests := map[blob.ID]bool{}
		for _, e := range r.entries {
			if e.Run.CanResume {
				s.addManifests(manifests, e)
			} else {
				err = errors.Join(err, s.Remove(e.ID))
			}
		}
		p := s.planSweep()
		if len(p.unreadable) == 0 {
			p.kept, p.failure = manifests, nil
			p.total = 0
			for id := range manifests {
				p.total += p.sizes[id]
			}
		}
		return errors.Join(err, p.carryOut(), os.RemoveAll(s.Path("caches")))
	})
}

func (s Store) addManifests(manifests map[blob.ID]bool, e Entry) {
	for _, root := range e.Checkpoints() {
		if root.IsZero() {
			continue
		}
		manifests[root] = true
		// A manifest that is missing already needs no keeping.
		_ = tree.Walk(s.Blobs(), root, func(n tree.Located) bool {
			isNew := n.Kind == tree.Folder && !manifests[n.Content]
			if isNew {
				manifests[n.Content] = true
			}
			return isNew
		})
	}
}
