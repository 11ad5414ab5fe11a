// Package restarts notices something that keeps being restarted, so that a
// supervisor does not replay a task that keeps killing it.
package restarts

import (
	"errors"
	"slices"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/sys/store"
)

// ErrOpen means that a boot is refused.
var ErrOpen = errors.New("the restart breaker is open")

// Limit is how many boots in how long open the breaker. A Max of 0 never opens it.
type Limit = config.Restarts

// Record is the recent boots of one name.
type Record struct {
	V     store.Version `json:"v"`
	Name  string        `json:"name"`
	Boots []time.Time   `json:"boots"`
	// The rest is for resumed runs.
	Progress int  `json:"progress,omitempty"` // the steps that were finished at the last boot
	Stalled  int  `json:"stalled,omitempty"`  // the boots in a row at that same point
	Tripped  bool `json:"tripped,omitempty"`  // it stays open until it is cleared
}

const keptBoots = 100

var records = store.Records[Record]{Folder: "restarts", Keep: 256}

// Recent counts the boots within the window. A boot may lie in the future if the clock has been set back.
func (r Record) Recent(l Limit, now time.Time) int {
	isOld := func(boot time.Time) bool { return now.Sub(boot).Abs() > l.Window }
	return len(slices.DeleteFunc(slices.Clone(r.Boots), isOld))
}

// Open reports whether a boot is to be refused.
func (r Record) Open(l Limit, now time.Time) bool {
	return l.Max > 0 && (r.Tripped || r.Recent(l, now) >= l.Max)
}

// add appends a boot. It drops the oldest, but always keeps enough of them to reach the limit.
func (r *Record) add(name string, l Limit, now time.Time) {
	r.Name, r.Boots = name, append(r.Boots[max(0, len(r.Boots)-max(keptBoots, l.Max)):], now)
}

// Boot records a boot of name.
func Boot(name string, l Limit, now time.Time) (after Record, err error) {
	err = records.Update(name, func(r *Record) {
		r.add(name, l, now)
		after = *r
	})
	return after, err
}

// Resume records the boot of a run that has finished so many steps. Boots with no step finished in between open the
// breaker however slowly they come, and a run's breaker stays open until it is cleared.
func Resume(id string, finished int, l Limit, now time.Time) (after Record, err error) {
	err = records.Update(id, func(r *Record) {
		r.add(id, l, now)
		if r.Progress != finished {
			r.Progress, r.Stalled = finished, 0
		}
		r.Stalled++
		r.Tripped = r.Open(l, now) || l.Max > 0 && r.Stalled >= l.Max
		after = *r
	})
	return after, err
}

// Get returns what is on record for name, and records nothing.
func Get(name string) Record {
	r, _ := records.Get(name)
	return r
}

// All lists every name's record.
func All() []Record { return records.All() }

// Clear forgets name's boots.
func Clear(name string) error { return records.Delete(name) }
