package call

import (
	"slices"
	"time"
)

// Delivery identifies one call as it reached the hook. A host that has the hook in two settings files delivers each
// call twice, and the second delivery must not be counted, or need an approval, again.
type Delivery struct {
	ID        string    `json:"id,omitempty"` // the host's id for the call, where it gives one
	Input     string    `json:"input"`        // a digest of the actions
	HookLines []string  `json:"vias"`         // the hook lines and events that have delivered the call
	Time      time.Time `json:"time"`
}

// IsSameCall reports whether next is a second delivery of this call, and not a retry. Without ids, it must be an echo.
func (d Delivery) IsSameCall(next Delivery) bool {
	return d.HasSameID(next) || d.IsEchoedBy(next)
}

// HasSameID reports whether the host itself says that next is this call.
func (d Delivery) HasSameID(next Delivery) bool {
	return d.ID != "" && d.ID == next.ID && d.Input == next.Input
}

// IsEchoedBy reports whether next brings the same input within two seconds, through another hook line.
func (d Delivery) IsEchoedBy(next Delivery) bool {
	const atOnce = 2 * time.Second
	isOtherCall := d.Input != next.Input || d.ID != "" && next.ID != "" && d.ID != next.ID
	alreadyUsed := func(via string) bool { return slices.Contains(d.HookLines, via) }
	return !isOtherCall && next.Time.Sub(d.Time) < atOnce && !slices.ContainsFunc(next.HookLines, alreadyUsed)
}
