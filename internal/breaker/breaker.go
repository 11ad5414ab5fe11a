// Package breaker counts a conversation's denials in a row, so that an agent that
// keeps trying variations can be told to stop. It changes words, never a verdict.
package breaker

import (
	"fmt"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/store"
)

const (
	lapse = 10 * time.Minute
	// remembered is how many calls are kept, to recognise one that is delivered twice among parallel ones.
	remembered = 8
)

// Tally is one conversation's denials in a row.
type Tally struct {
	V            store.Version   `json:"v"`
	Conversation string          `json:"conversation"`
	Count        int             `json:"count"`
	Last         time.Time       `json:"last"`
	Message      string          `json:"message,omitempty"` // a digest of the user's, where calls carry it
	Recent       []call.Delivery `json:"recent"`
}

var shelf = store.Shelf[Tally]{Name: "denials", Keep: 256, InPlace: true}

// Count adds a denial, unless it is the same call again. It returns the denials in a row.
func Count(conversation, message string, d call.Delivery) (count int, repeat bool, err error) {
	err = shelf.Update(conversation, func(t *Tally) {
		if d.Time.Sub(t.Last) > lapse || t.Message != message || t.Count < 0 {
			*t = Tally{Conversation: conversation, Message: message}
		}
		for i := len(t.Recent) - 1; i >= 0 && !repeat; i-- {
			repeat = t.Recent[i].Absorb(d)
		}
		if !repeat {
			t.Count, t.Last = t.Count+1, d.Time
			t.Recent = append(t.Recent[max(0, len(t.Recent)-remembered+1):], d)
		}
		count = t.Count
	})
	return count, repeat, err
}

// Reset starts a conversation's count again.
func Reset(conversation string) error { return shelf.Delete(conversation) }

// Warning is what a reason gains once count has reached the threshold. A threshold of 0 is never reached.
func Warning(count, threshold int) string {
	if threshold <= 0 || count < threshold {
		return ""
	}
	return fmt.Sprintf(" CIRCUIT BREAKER: %d consecutive commands were blocked. STOP attempting variations of them. "+
		"Report to the user what you were trying to do and what blocked it.", count)
}

// Current lists the tallies that have not lapsed.
func Current() []Tally {
	tallies := []Tally{}
	for _, t := range shelf.All() {
		if time.Since(t.Last) <= lapse {
			tallies = append(tallies, t)
		}
	}
	return tallies
}
