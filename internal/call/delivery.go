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

// IsSameCall reports whether next is this call again. Without ids, that is the same input by another way, at once.
func (d Delivery) IsSameCall(next Delivery) bool {
	const atOnce = 2 * time.Second
	if d.Input != next.Input {
		return false
	}
	if d.ID != "" && next.ID != "" {
		return d.ID == next.ID
	}
	cameThatWay := func(via string) bool { return slices.Contains(d.Vias, via) }
	return next.Time.Sub(d.Time) < atOnce && !slices.ContainsFunc(next.Vias, cameThatWay)
}
