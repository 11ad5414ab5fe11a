package host

import (
	"time"

	"loopguard/internal/sys/store"
)

// LastCall is when a host last ran the hook: the only proof that it loads the hook at all.
type LastCall struct {
	V         store.Version `json:"v"`
	Time      time.Time     `json:"time"`
	Workspace string        `json:"workspace"`
	// Awaited has the next call noted, even one that would write nothing.
	Awaited bool `json:"awaited,omitempty"`
}

var lastCalls = store.Records[LastCall]{Folder: "hosts"}

// NoteCall records that h has just called from the workspace root.
func NoteCall(h *Host, root string) error {
	return lastCalls.Put(h.Name, LastCall{Time: time.Now(), Workspace: root})
}

// AwaitCall asks that the host's next call be recorded. Install and doctor use it, since most calls write nothing.
func (h *Host) AwaitCall() error {
	return lastCalls.Update(h.Name, func(last *LastCall) { last.Awaited = true })
}

// IsAwaited reports whether AwaitCall has been called since the host's last recorded call.
func (h *Host) IsAwaited() bool { return lastCalls.Mentions(h.Name, `"awaited"`) }

// CalledJustNow reports whether a call was recorded within the last minute, so that another record would add little.
func (h *Host) CalledJustNow() bool { return time.Since(lastCalls.Written(h.Name)) < time.Minute }

// LastCall returns the host's last recorded call, and false if it has never called.
func (h *Host) LastCall() (LastCall, bool) {
	last, _ := lastCalls.Get(h.Name) // without a record, the time is zero too
	return last, !last.Time.IsZero()
}
