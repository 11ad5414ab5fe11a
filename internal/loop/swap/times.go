package swap

import (
	"os"
	"path"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
)

// This file keeps the times of files from hiding a change from the tools that go by them.

// FreshenWork gives a new time to each file that a worker has changed since began, if its own time would let a verify
// pass on something that was built before. A file that was moved into place keeps an old time, and Python takes its
// compiled copy for current if the source has the same size and the same whole second.
func FreshenWork(r *journal.Run, changes []tree.Change, began time.Time) {
	for _, c := range changes {
		place := placeOf(r, c.Path)
		info, err := os.Lstat(place)
		if err != nil || c.Kind != tree.Changed || c.Ignored || !info.Mode().IsRegular() {
			continue
		}
		mayFoolPython := path.Ext(c.Path) == ".py" && c.Before.Size == c.After.Size &&
			info.ModTime().Unix() <= began.Unix()
		if mayFoolPython {
			awaitSecondAfter(began)
		}
		if mayFoolPython || info.ModTime().Before(began.Add(-fileClockLag)) {
			_ = os.Chtimes(place, time.Time{}, time.Now()) // It fails only for a file that is someone else's.
		}
	}
}

// fileClockLag is how far the clock that stamps files may be behind, since it moves in ticks.
const fileClockLag = 20 * time.Millisecond

// awaitNextSecond returns once a file that is written counts as newer than all that was written before. Python's .pyc
// files, and some versions of make, go by whole seconds.
func awaitNextSecond() { awaitSecondAfter(time.Now()) }

func awaitSecondAfter(moment time.Time) {
	time.Sleep(time.Until(moment.Truncate(time.Second).Add(time.Second + fileClockLag)))
}
