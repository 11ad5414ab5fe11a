// Package timeline holds the history's entries, and decides how long they and their contents are kept.
//
// The history is one private folder:
//
//	blobs/     each content and each manifest, once
//	entries/   one record for each turn, save, run and restore
//	caches/    the stat cache of each folder that has a checkpoint
//	turns/     what the hook and its background worker tell each other
//
// A kill at any moment leaves it correct, because of two rules:
//
//  1. Contents are written before the manifests that name them, and those before the entry. Deletion goes the other
//     way.
//  2. All who write share one lock, and only its sole holder deletes a content.
package timeline

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// lockWait outlasts the deleting that a sweep does.
const lockWait = 3 * time.Second

// Store is a history's folder, with the user's limits.
type Store struct {
	dir      string
	Settings config.Saves
}

// Dir is the folder of the user's history.
func Dir() (string, error) { return store.StatePath("history") }

// Open returns the user's history. It does no I/O.
func Open(settings config.Saves) (Store, error) {
	dir, err := Dir()
	return At(dir, settings), err
}

// At returns the history in a folder. It does no I/O.
func At(dir string, settings config.Saves) Store {
	if settings.LimitsUnread { // The user's file may allow more than the defaults do, so nothing is removed.
		settings.Days, settings.MaxSize = math.MaxInt32, math.MaxInt64
	}
	return Store{dir: dir, Settings: settings}
}

// Path is the place of something in the history's folder.
func (s Store) Path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

// Blobs is the store of its contents.
func (s Store) Blobs() blob.Store { return blob.Store(s.Path("blobs")) }

// Scanner takes checkpoints of the folder dir in the workspace root, with no limit.
func (s Store) Scanner(root, dir string) tree.Scanner {
	own := []string{s.dir, store.StateDir(), store.DataDir()}
	for i, folder := range own {
		own[i] = workspace.Resolve(folder)
	}
	return tree.Scanner{Dir: dir, Top: root, Cache: s.Path("caches", store.Digest(dir)), Own: own}
}

func (s Store) entryPath(id string) string { return s.Path("entries", id+".json") }

// Get reads one entry.
func (s Store) Get(id string) (Entry, error) {
	if id == "" || filepath.Base(id) != id {
		return Entry{}, os.ErrNotExist
	}
	e, err := store.Load[Entry](s.entryPath(id))
	e.ID = id
	return e, err
}

// Remove deletes an entry, if it is there. The next sweep frees what only that entry has named.
func (s Store) Remove(id string) error {
	if _, err := s.Get(id); errors.Is(err, store.ErrNewer) {
		return err
	}
	return store.Remove(s.entryPath(id))
}

// List returns the entries that have not expired, newest first, and why any could not be read. Those that were made
// in the workspace root before it was moved are given as its own.
func (s Store) List(root string) ([]Entry, error) {
	r := s.readAll()
	identity := store.StampOf(root).ID()
	for i := range r.entries {
		r.entries[i].Follow(root, identity)
	}
	return slices.DeleteFunc(r.entries, s.hasExpired), r.problem
}

// reading is all the entries, as they were read at one time.
type reading struct {
	entries []Entry // newest first
	// unreadable lists the IDs of the others, and problem says what is wrong with them.
	unreadable []string
	problem    error
}

func (s Store) readAll() (r reading) {
	files, err := os.ReadDir(s.Path("entries"))
	if err != nil && !store.Missing(err) {
		return reading{problem: err}
	}
	for _, file := range files {
		id, isEntry := strings.CutSuffix(file.Name(), ".json")
		if !isEntry {
			continue
		}
		switch e, err := s.Get(id); {
		case err == nil:
			r.entries = append(r.entries, e)
		case !store.Missing(err):
			r.unreadable, r.problem = append(r.unreadable, id), errors.Join(r.problem, err)
		}
	}
	slices.SortFunc(r.entries, func(a, b Entry) int { return b.Time.Compare(a.Time) })
	return r
}

func (s Store) hasExpired(e Entry) bool {
	return !e.Run.CanResume && time.Since(e.Time).Hours() > 24*float64(s.Settings.Days)
}

// alone runs change while no one writes to the history.
func (s Store) alone(wait time.Duration, change func() error) error {
	lock, err := store.Lock(s.Path("lock"), wait)
	if err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
