package call

import (
	"slices"
	"time"
)

// Delivery identifies one call. A host that runs two hook files delivers it twice.
type Delivery struct {
	ID    string    `json:"id,omitempty"` // the host's, where it gives one
	Input string    `json:"input"`        // a digest of the actions
	Vias  []string  `json:"vias"`         // the hook lines and events by which it has come
	Time  time.Time `json:"time"`
}

// Absorb reports whether next is the same call again, and if so notes its way in.
// Without ids, that is the same input by another way, at once.
func (d *Delivery) Absorb(next Delivery) bool {
	const atOnce = 2 * time.Second
	same := d.ID == next.ID
	if d.ID == "" || next.ID == "" {
		same = next.Time.Sub(d.Time) < atOnce && !slices.ContainsFunc(next.Vias, func(via string) bool { return slices.Contains(d.Vias, via) })
	}
	if same = same && d.Input == next.Input; same && d.ID != next.ID || same && d.ID == "" {
		d.Vias = append(d.Vias, next.Vias...)
	}
	return same
}
