package saves

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/sys/store"
)

// lockWait outlasts the tidying of a full store.
const lockWait = 3 * time.Second

// Store is the user's saves.
type Store struct {
	dir      string
	settings config.Saves
	now      func() time.Time
	free     func(dir string) (int64, error)
}

// Open returns the store. It does no I/O.
func Open(settings config.Saves) (Store, error) {
	if settings.LimitsUnread {
		settings.Days, settings.MaxSize = math.MaxInt, math.MaxInt64
	}
	dir, err := store.StatePath("saves")
	return Store{dir: dir, settings: settings, now: time.Now, free: store.FreeSpace}, err
}

func (s Store) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

func (s Store) recordPath(id string) string { return s.path("list", id+".json") }

// names lists a folder of the store. One that cannot be read is empty.
func (s Store) names(folder string) []string {
	dir, err := os.Open(s.path(folder))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	return names
}

// List returns the saves that have not expired, newest first, and why any record could not be read.
func (s Store) List() ([]Save, error) {
	all, err := s.load()
	return slices.DeleteFunc(all, func(save Save) bool { return s.hasExpired(save.Time) }), err
}

func (s Store) load() ([]Save, error) {
	var all []Save
	var problems []error
	for _, name := range s.names("list") {
		save, err := store.Load[Save](s.path("list", name))
		save.ID = strings.TrimSuffix(name, ".json")
		if err == nil {
			all = append(all, save)
		} else if !store.Missing(err) {
			problems = append(problems, err)
		}
	}
	slices.SortFunc(all, func(a, b Save) int { return b.Time.Compare(a.Time) })
	return all, errors.Join(problems...)
}

func (s Store) hasExpired(made time.Time) bool {
	return s.now().Sub(made).Hours() > 24*float64(s.settings.Days)
}

// Forget removes one save, and the contents that no other holds.
func (s Store) Forget(id string) error {
	return s.alone(lockWait, func() error { return errors.Join(os.Remove(s.recordPath(id)), s.sweep()) })
}

// ForgetAll empties the store.
func (s Store) ForgetAll() error {
	return s.alone(lockWait, func() error { return errors.Join(os.RemoveAll(s.path("list")), s.sweep()) })
}

// alone runs change while no one saves or restores.
func (s Store) alone(wait time.Duration, change func() error) error {
	lock, err := store.Lock(s.path("lock"), wait)
	if err != nil {
		return err
	}
	defer lock.Close()
	return change()
}

// shared runs use while no one removes anything.
func (s Store) shared(use func() error) error {
	lock, err := store.LockShared(s.path("lock"), lockWait)
	if err != nil {
		return err
	}
	defer lock.Close()
	return use()
}
