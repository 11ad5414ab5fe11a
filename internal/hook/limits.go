package hook

import "time"

// timeLimit bounds the hook's own work. The waits below, and any for a person or a guardian, are added to it.
const timeLimit = 2 * time.Second

// waits bounds the parts of a call whose time depends on the user's files.
type waits struct {
	// checkpoint is how long a turn's first call, or its end, waits for the workspace to be recorded.
	checkpoint time.Duration
	// save is for finding what a call would destroy and copying it, together.
	save time.Duration
}

// hurriedLimit is when the reply must be out for a host that runs the call once the hook has taken three seconds.
const hurriedLimit = 2600 * time.Millisecond

func (p *pipeline) waits() waits {
	if p.call.CannotWait {
		return waits{checkpoint: time.Second, save: 1200 * time.Millisecond}
	}
	return waits{checkpoint: 5 * time.Second, save: 5 * time.Second}
}

// allow gives the hook time for a wait that starts now, and for its own work after it.
func (r *reply) allow(wait time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	left := timeLimit + wait
	if r.call.CannotWait {
		left = min(left, hurriedLimit-time.Since(r.began))
	}
	r.timer.Reset(left)
}
