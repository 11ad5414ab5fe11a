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

// AwaitCall is for a host whose hook has just been installed or checked.
func (h *Host) AwaitCall() error {
	return lastCalls.Update(h.Name, func(last *LastCall) { last.Awaited = true })
}

// IsAwaited reports whether it has not called since.
func (h *Host) IsAwaited() bool { return lastCalls.Mentions(h.Name, `"awaited"`) }

// CalledJustNow reports whether one more note would add little.
func (h *Host) CalledJustNow() bool { return time.Since(lastCalls.Written(h.Name)) < time.Minute }

// LastCall reports false if h has never called.
func (h *Host) LastCall() (LastCall, bool) {
	last, _ := lastCalls.Get(h.Name) // without a record, the time is zero too
	return last, !last.Time.IsZero()
}
