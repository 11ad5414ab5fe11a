package host

import (
	"time"

	"loopguard/internal/sys/store"
)

// LastCall is when a host last ran the hook for a prompt: the only proof that it loads the hook at all.
type LastCall struct {
	V         store.Version `json:"v"`
	Time      time.Time     `json:"time"`
	Workspace string        `json:"workspace"`
}

var lastCalls = store.Records[LastCall]{Folder: "hosts"}

// NoteCall records that h has just called from the workspace root.
func NoteCall(h *Host, root string) error {
	return lastCalls.Put(h.Name, LastCall{Time: time.Now(), Workspace: root})
}

// LastCall reports false if h has never called.
func (h *Host) LastCall() (LastCall, bool) { return lastCalls.Get(h.Name) }
