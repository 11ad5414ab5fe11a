package runs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopguard/internal/config"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/timeline"
	"loopguard/internal/sys/store"
)

// History returns the history that holds the checkpoints of the Home's runs. A Home in the tree has one of its own,
// and those in a state folder share that folder's.
func (h Home) History(settings config.Saves) timeline.Store {
	if filepath.Base(string(h)) == InTreeDir {
		return timeline.At(h.Path("history"), settings)
	}
	return timeline.At(h.Path("..", "..", "history"), settings)
}

// Sweep frees the checkpoints of the runs that have been removed. If others are writing to the history, it leaves that
// to the next sweep.
func (h Home) Sweep(settings config.Saves) error {
	if err := h.History(settings).Sweep(); !errors.Is(err, store.ErrBusy) {
		return err
	}
	return nil
}

// takeInTree moves the runs that are kept in the workspace root here, with their history. The history arrives first
// and is removed last, so after a kill each run finds its checkpoints, whichever Home it is in.
func (h Home) takeInTree(root string) error {
	unlimited := config.Saves{LimitsUnread: true}
	from := InTree(root).History(unlimited)
	if info, err := os.Lstat(from.Path()); err != nil || !info.IsDir() {
		return h.takeIn(InTree(root))
	}
	err := h.History(unlimited).Write(func(w *timeline.Writing) error {
		if err := copyContents(w.Writer, from.Blobs()); err != nil {
			return err
		}
		return copyEntries(w, from, root)
	})
	if err == nil {
		err = h.takeIn(InTree(root))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(from.Path())
}

// copyContents reads each content and stores it anew. A history in the tree may have come with a clone, and a file
// that is not what its name says would pass for the copy of something that the user has yet to save.
func copyContents(w *blob.Writer, from blob.Store) error {
	w.UseReserve()
	for file := range from.Files() {
		if file.ID.IsZero() || w.Has(file.ID) {
			continue
		}
		data, err := from.Read(file.ID)
		if errors.Is(err, blob.ErrDamaged) {
			continue
		}
		if err == nil {
			_, err = w.Put(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// copyEntries copies the entries that the user's history lacks, as entries of the workspace root.
func copyEntries(w *timeline.Writing, from timeline.Store, root string) error {
	files, _ := os.ReadDir(from.Path("entries")) // Without the folder there are none.
	for _, file := range files {
		e, err := from.Get(strings.TrimSuffix(file.Name(), ".json"))
		if errors.Is(err, store.ErrNewer) {
			return err
		}
		if _, known := w.Get(e.ID); err != nil || !store.Missing(known) || !staysInWorkspace(e) {
			continue
		}
		e.Workspace, e.Identity = store.Name(root), store.StampOf(root).ID()
		if err := errors.Join(w.Put(e), w.Flush(e)); err != nil {
			return err
		}
	}
	return nil
}

// staysInWorkspace reports whether an entry is one that a run or an undo could have written. Restoring any other could
// write outside the workspace.
func staysInWorkspace(e timeline.Entry) bool {
	isOutside := func(name store.Name) bool { return !filepath.IsLocal(string(name)) }
	return (e.Kind == timeline.Run || e.Kind == timeline.Restore) && len(e.Commits) == 0 &&
		!slices.ContainsFunc(e.Files, func(f timeline.File) bool { return isOutside(f.Path) }) &&
		!slices.ContainsFunc(e.Spans, func(s timeline.Span) bool { return isOutside(s.Folder) })
}
