package stuck

import (
	"cmp"
	"slices"
	"strings"

	"loopguard/internal/call"
	"loopguard/internal/hook/session"
)

// maxKeys keeps a usual record within one page, which can be written in place. A key that has been
// forgotten counts as new, so this bound can never cause a denial.
const maxKeys = 200

// count adds a result, whose Input is its key, and returns how often that key has come since the last new key.
// It returns 0 for a second delivery of a result that has been counted already.
func count(r *session.Repeats, result call.Delivery) int {
	entry := result.Input + " "
	before, after, wasSeen := strings.Cut(r.Seen, entry)
	seen := before + after + entry
	r.Seen = seen[max(0, len(seen)-maxKeys*len(entry)):]
	if !wasSeen {
		r.Clear()
	}
	i := slices.IndexFunc(r.Counts, func(c session.Count) bool { return c.Last.Input == result.Input })
	if i < 0 {
		i = len(r.Counts)
		r.Counts = append(r.Counts, session.Count{})
	}
	c := &r.Counts[i]
	if c.Last.IsSameCall(result) {
		c.Last.HookLines = slices.Compact(append(c.Last.HookLines, result.HookLines...))
		return 0
	}
	c.Times++
	c.First, c.Previous = cmp.Or(c.First, c.Last.Time), c.Last.Time
	c.Last = result
	return c.Times
}

// CountDenial counts one denial by Rule. It reports whether the agent has gone on even after the denial breaker, at
// breakerThreshold, told it to stop. Words are then of no more use, and a worker's step should be ended.
func CountDenial(r *session.Repeats, breakerThreshold int) (ignoredBreaker bool) {
	r.Denied++
	return breakerThreshold > 0 && r.Denied > breakerThreshold
}

// Reset starts a conversation's counts again, because the agent has waited or has been told something new.
// It writes nothing if there are no counts.
func Reset(conversation string) error {
	if !session.Mentions(conversation, `"counts"`) {
		return nil
	}
	return session.Update(conversation, func(r *session.Record) { r.Repeats.Clear() })
}
