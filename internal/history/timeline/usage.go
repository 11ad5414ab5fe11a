package timeline

import (
	"time"

	"loopguard/internal/sys/store"
)

// sweepEvery keeps the work that grows with the history out of all but one call a day.
const sweepEvery = 24 * time.Hour

// usage is a running total, which spares each writer from measuring the history.
type usage struct {
	V     store.Version `json:"v"`
	Bytes int64         `json:"bytes"`
	Swept time.Time     `json:"swept"`
	// Kept is what the last sweep had to keep. It can be over the limit, for the sake of runs that can be resumed.
	Kept int64 `json:"kept,omitempty"`
	// IsUnfinished means that the last sweep ran out of time to delete.
	IsUnfinished bool `json:"unfinished,omitempty"`
}

func (s Store) usages() store.Records[usage] {
	return store.Records[usage]{Folder: s.Path("usage"), Busy: true}
}

// count adds to the total. If that fails, the daily sweep puts the total right.
func (s Store) count(added int64) {
	_ = s.usages().Update("", func(u *usage) {
		if u.Swept.IsZero() {
			u.Swept = time.Now()
		}
		u.Bytes += added
	})
}

// Size is about how much disk space the history takes.
func (s Store) Size() int64 {
	u, _ := s.usages().Get("")
	return u.Bytes
}

// IsSweepDue reports whether the history has outgrown its limit, or has not been swept for a day.
func (s Store) IsSweepDue() bool {
	u, isKnown := s.usages().Get("")
	hasOutgrown := u.Bytes > s.Settings.MaxSize && u.Bytes-u.Kept > s.slack()/2
	return isKnown && (hasOutgrown || u.IsUnfinished || time.Since(u.Swept).Abs() > sweepEvery)
}

// slack is the room that a sweep leaves under the limit, or every later write would call for another.
func (s Store) slack() int64 { return s.Settings.MaxSize / 10 }
