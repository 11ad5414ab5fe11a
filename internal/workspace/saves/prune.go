package saves

import (
	"errors"
	"os"
	"time"

	"loopguard/internal/sys/store"
)

const (
	block = 4096
	// sweepEvery keeps the work that grows with the store out of all but one call a day.
	sweepEvery = 24 * time.Hour
)

func onDisk(size int64) int64 { return (size + block - 1) / block * block }

// usage is a running total, which spares each save from measuring the store.
type usage struct {
	V     store.Version `json:"v"`
	Bytes int64         `json:"bytes"`
	Swept time.Time     `json:"swept"`
}

var usages = store.Records[usage]{Folder: "saves/usage", Busy: true}

func (s Store) count(added int64) error {
	return usages.Update("", func(u *usage) { u.Bytes += added })
}

// Prune removes what has expired or does not fit, if that is due.
func (s Store) Prune() error {
	if len(s.names("list"))+len(s.names("tmp")) == 0 {
		return nil
	}
	return s.tidy(0)
}

// tidy counts what a save has added. It sweeps if the store is too large or a killed save has left something.
func (s Store) tidy(added int64) error {
	var total usage
	err := usages.Update("", func(u *usage) {
		u.Bytes += added
		total = *u
	})
	isDue := func(u usage) bool {
		return u.Bytes > s.settings.MaxSize || s.now().Sub(u.Swept).Abs() > sweepEvery || len(s.names("tmp")) > 0
	}
	if err == nil && !isDue(total) {
		return nil
	}
	sweepErr := s.alone(0, func() error {
		if u, ok := usages.Get(""); ok && !isDue(u) { // it was a running save's, or another has just swept
			return nil
		}
		return s.sweep()
	})
	if errors.Is(sweepErr, store.ErrBusy) { // the last to leave will do it
		return err
	}
	return errors.Join(err, sweepErr)
}

// sweep keeps the newest saves that fit, and removes all else. The caller holds the lock alone.
func (s Store) sweep() error {
	all, err := s.load()
	if errors.Is(err, store.ErrNewer) { // there is no telling which contents that record needs
		return usages.Put("", usage{Swept: s.now()})
	}
	// Some room is left, or every later save would sweep again.
	limit := s.settings.MaxSize - s.settings.MaxSize/10
	records, contents := map[string]bool{}, map[string]bool{}
	var total int64
	for i, save := range all {
		size := s.sizeBeyond(save, contents)
		if s.hasExpired(save.Time) || i > 0 && total+size > limit {
			break
		}
		total += size
		records[save.ID+".json"] = true
		for _, f := range save.Files {
			contents[f.Digest] = true
		}
	}
	if err := s.removeAllBut("list", records); err != nil {
		return err
	}
	err = errors.Join(s.removeAllBut("content", contents), s.removeAllBut("tmp", nil))
	return errors.Join(err, usages.Put("", usage{Bytes: total, Swept: s.now()}))
}

// sizeBeyond is what a save adds to the contents that are counted already.
func (s Store) sizeBeyond(save Save, counted map[string]bool) (size int64) {
	if info, err := os.Stat(s.recordPath(save.ID)); err == nil {
		size = onDisk(info.Size())
	}
	own := map[string]bool{"": true}
	for _, f := range save.Files {
		if !counted[f.Digest] && !own[f.Digest] {
			own[f.Digest] = true
			size += onDisk(f.Size)
		}
	}
	return size
}

func (s Store) removeAllBut(folder string, kept map[string]bool) error {
	for _, name := range s.names(folder) {
		if kept[name] {
			continue
		}
		if err := store.Remove(s.path(folder, name)); err != nil {
			return err
		}
	}
	return nil
}
