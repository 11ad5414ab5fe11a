package stuck

import (
	"time"

	"loopguard/internal/hook/session"
)

// This file tells the changes that the repeated calls make from those of someone else: another tool, a sub-agent or the
// user. After such a change the same result is no sign of a stuck agent, as when a type check keeps passing.

// clockTick is the most by which the time that a file is given may lag behind the clock.
const clockTick = 20 * time.Millisecond

// isSomeoneElses returns a test for the time at which a file was last changed. A repeated call that writes a file does
// so in every cycle, so only a change during the last cycle can be its own.
func isSomeoneElses(counts []session.Count) func(changed time.Time) bool {
	var began, lastCycle, ended time.Time
	for _, c := range counts {
		if c.Last.Time.After(ended) {
			ended = c.Last.Time
		}
		if c.Times > 1 && (began.IsZero() || c.First.Before(began)) {
			began = c.First
		}
		if c.Times > 1 && (lastCycle.IsZero() || c.Previous.Before(lastCycle)) {
			lastCycle = c.Previous
		}
	}
	return func(changed time.Time) bool {
		return changed.After(ended) || changed.After(began) && changed.Before(lastCycle.Add(-clockTick))
	}
}
