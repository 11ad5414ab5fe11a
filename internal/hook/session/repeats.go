package session

import (
	"slices"
	"strings"

	"loopguard/internal/call"
)

// mostKeys keeps a usual record within one page, which is written in place. A key that has been
// forgotten counts as new, so the bound can only let an agent go on.
const mostKeys = 200

// Repeats counts the calls that have told the agent nothing new. It holds only digests.
type Repeats struct {
	Seen   string  `json:"seen"` // keys, the latest last
	Counts []Count `json:"counts,omitempty"`
	// Spent are the calls that are denied until the counts clear, and Denied how often one has been.
	Spent  []string `json:"spent,omitempty"`
	Denied int      `json:"denied,omitempty"`
}

// Count is how often one key has come since the last new one.
type Count struct {
	Times int           `json:"times"`
	Last  call.Delivery `json:"last"` // its Input is the key
}

// Add counts a result whose Input is its key, and returns how often that has come.
// It returns 0 for one that has been counted already.
func (r *Repeats) Add(result call.Delivery) int {
	key := result.Input + " "
	before, after, isOld := strings.Cut(r.Seen, key)
	seen := before + after + key
	r.Seen = seen[max(0, len(seen)-mostKeys*len(key)):]
	if !isOld {
		r.Clear()
	}
	i := slices.IndexFunc(r.Counts, func(c Count) bool { return c.Last.Input == result.Input })
	if i < 0 {
		i, r.Counts = len(r.Counts), append(r.Counts, Count{})
	}
	count := &r.Counts[i]
	if count.Last.IsSameCall(result) {
		count.Last.Vias = slices.Compact(append(count.Last.Vias, result.Vias...))
		return 0
	}
	count.Times, count.Last = count.Times+1, result
	return count.Times
}

// Spend has a call denied until the counts clear.
func (r *Repeats) Spend(call string) {
	if !slices.Contains(r.Spent, call) {
		r.Spent = append(r.Spent, call)
	}
}

// Clear starts all counts again. What has been seen stays seen.
func (r *Repeats) Clear() { *r = Repeats{Seen: r.Seen} }

// ClearRepeats is for a sign that the agent has waited, or has been told something.
func ClearRepeats(conversation string) error {
	if !records.Mentions(conversation, `"counts"`) {
		return nil
	}
	return Update(conversation, func(r *Record) { r.Repeats.Clear() })
}

// HasSeen reports whether a key has come before.
func HasSeen(conversation, key string) bool { return records.Mentions(conversation, key) }

// Spent lists the calls that are denied. It is asked before every call, so it decodes the record only if there are any.
func Spent(conversation string) []string {
	if !records.Mentions(conversation, `"spent"`) {
		return nil
	}
	return Load(conversation).Repeats.Spent
}
