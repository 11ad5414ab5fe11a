// Package session is what the hook remembers of a conversation from one call to the next: one record, under
// its own lock. The record's methods do no I/O, and are handed the time.
package session

import (
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// Record is one conversation.
type Record struct {
	V            store.Version `json:"v"`
	Conversation string        `json:"conversation"`
	Message      Signal        `json:"message,omitzero"` // the user's latest, as a prompt event told it
	// Seen is an invocation that stands in the transcript with no time of its own.
	Seen    marker.Sighting `json:"seen,omitzero"`
	Denials Denials         `json:"denials,omitzero"`
	Repeats Repeats         `json:"repeats,omitzero"`
	Folder  Folder          `json:"folder,omitzero"`
	// Logged is a digest of the config's last problem to be logged, so that it does not fill the log.
	Logged string `json:"logged,omitempty"`
}

var records = store.Records[Record]{Folder: "sessions", Keep: 256, Busy: true}

// Load returns a conversation's record, which is empty if there is none.
func Load(conversation string) Record {
	if r, ok := records.Get(conversation); ok {
		return r
	}
	return loadVersion1(conversation)
}

// Update changes a conversation's record.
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
