package session

import (
	"fmt"
	"time"

	"loopguard/internal/call"
)

const (
	denialsLapse = 10 * time.Minute // after this long without a denial, the count starts again
	// recentCalls is how many calls are kept, to recognise one that is delivered twice among parallel ones.
	recentCalls = 8
)

// Denials counts denials in a row, so that an agent that keeps trying variations can be told to stop.
// The count only adds a warning to a reason, and never changes a verdict.
type Denials struct {
	Count   int             `json:"count"`
	Last    time.Time       `json:"last"`
	Message string          `json:"message,omitempty"` // a digest of the user's message, where calls carry it
	Recent  []call.Delivery `json:"recent"`
}

// Add counts a denied call, and reports false if it is one that has been counted already.
// carried is the user's message, where the call has it.
func (d *Denials) Add(denied call.Delivery, carried *call.Message) bool {
	if d.InARow(denied.Time) == 0 || d.Message != messageDigest(carried) {
		*d = Denials{Message: messageDigest(carried)}
	}
	for i := len(d.Recent) - 1; i >= 0; i-- {
		if d.Recent[i].IsSameCall(denied) {
			d.Recent[i].HookLines = append(d.Recent[i].HookLines, denied.HookLines...)
			return false
		}
	}
	d.Count++
	d.Last = denied.Time
	d.Recent = append(d.Recent[max(0, len(d.Recent)-recentCalls+1):], denied)
	return true
}

// InARow returns the count, or 0 if the last denial was too long ago.
func (d *Denials) InARow(now time.Time) int {
	if now.Sub(d.Last) > denialsLapse {
		return 0
	}
	return max(d.Count, 0)
}

// Warning returns the text to add to a denial's reason once the count has reached the threshold. A threshold of 0 turns
// the warning off.
func (d *Denials) Warning(threshold int) string {
	if threshold <= 0 || d.Count < threshold {
		return ""
	}
	return fmt.Sprintf(" CIRCUIT BREAKER: %d consecutive commands were blocked. STOP attempting variations of them.",
		d.Count)
}

// ResetDenials starts a conversation's count again.
func ResetDenials(conversation string) error {
	if Load(conversation).Denials.Count == 0 {
		return nil
	}
	return Update(conversation, func(r *Record) { r.Denials = Denials{} })
}
