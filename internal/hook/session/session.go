// Package session is what the hook remembers of a conversation from one call to the next: one record, under
// its own lock. The record's methods do no I/O, and are handed the time.
package session

import (
	"time"

	"loopguard/internal/call"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// Record is all that is remembered of one conversation.
type Record struct {
	V            store.Version `json:"v"`
	Conversation string        `json:"conversation"`
	Message      Prompt        `json:"message,omitzero"` // the user's latest, from a prompt event
	// Seen is when the hook first saw an invocation for which the transcript gives no time.
	Seen    marker.Sighting `json:"seen,omitzero"`
	Denials Denials         `json:"denials,omitzero"`
	Repeats Repeats         `json:"repeats,omitzero"`
	Folder  Folder          `json:"folder,omitzero"`
	// Stopped is when the agent last stopped, on a host that sends other hooks' reasons as prompts.
	Stopped time.Time `json:"stopped,omitzero"`
	// LoggedProblem is a digest of the last config problem that was logged, so that it is logged only once.
	LoggedProblem string `json:"logged,omitempty"`
}

// Repeats is the stored state of package stuck, which does the counting. It holds only digests.
type Repeats struct {
	Seen   string  `json:"seen"` // the keys of recent results, each followed by a space, the latest last
	Counts []Count `json:"counts,omitempty"`
	// AtLimit lists the calls that are denied until the counts are cleared. Denied counts those denials.
	AtLimit []string `json:"spent,omitempty"`
	Denied  int      `json:"denied,omitempty"`
}

// Count is how often one result has come since the last new result.
type Count struct {
	Times int           `json:"times"`
	Last  call.Delivery `json:"last"` // its Input is the result's key
	// First and Previous are when a repeated result came first, and when it came before the Last.
	First    time.Time `json:"first,omitzero"`
	Previous time.Time `json:"previous,omitzero"`
}

// Clear starts all counts again. The results that have been seen stay seen.
func (r *Repeats) Clear() { *r = Repeats{Seen: r.Seen} }

var records = store.Records[Record]{Folder: "sessions", Keep: 256, Busy: true}

// Load returns a conversation's record, which is empty if there is none.
func Load(conversation string) Record {
	if r, ok := records.Get(conversation); ok {
		return r
	}
	return loadVersion1(conversation)
}

// Mentions reports whether the JSON of a conversation's record contains text. It costs far less than Load,
// so code that runs on every call asks it first.
func Mentions(conversation, text string) bool { return records.Mentions(conversation, text) }

// Update changes a conversation's record under its lock. The first update moves in what format version 1 stored.
func Update(conversation string, change func(*Record)) error {
	isNew := false
	err := records.Update(conversation, func(r *Record) {
		if r.Conversation == "" {
			*r, isNew = loadVersion1(conversation), true
		}
		change(r)
	})
	if err != nil || !isNew {
		return err
	}
	return deleteVersion1(conversation)
}

// All lists every conversation's record.
func All() []Record { return append(allVersion1(), records.All()...) }
