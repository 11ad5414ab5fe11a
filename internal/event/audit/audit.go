// Package audit is the log of decisions: one JSON line for each verdict other
// than a plain pass, and for each call that could not be fully checked.
package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"loopguard/internal/event/redact"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

const (
	file = "audit.jsonl"
	// At maxSize the log is renamed with olderSuffix, which replaces the older log that was there.
	maxSize     = 2 << 20
	olderSuffix = ".1"
	maxField    = 500
)

// Verdict is what a Record says happened.
type Verdict string

// The verdicts. Answered is a person's answer; Approved is a call that passed because of an approval.
const (
	Denied   Verdict = "deny"
	Asked    Verdict = "ask"
	Approved Verdict = "approved"
	Answered Verdict = "answered"
	FailOpen Verdict = "fail-open"
)

// Record is one line of the log.
type Record struct {
	V            store.Version `json:"v"`
	Time         time.Time     `json:"time"`
	Verdict      Verdict       `json:"verdict"`
	Rule         string        `json:"rule,omitempty"`
	Host         string        `json:"host,omitempty"`
	Conversation string        `json:"conversation,omitempty"`
	Workspace    string        `json:"workspace,omitempty"`
	Tool         string        `json:"tool,omitempty"`
	Command      string        `json:"command,omitempty"` // the command, or the path of an edit
	Detail       string        `json:"detail,omitempty"`
}

// Add appends r, with its secrets masked.
func Add(r Record) error {
	path, err := store.StatePath(file)
	if err != nil {
		return err
	}
	r.Time = time.Now().UTC()
	// The first clip bounds the masking's work. It is longer than the second, so that a secret is not cut in two where
	// it would still be shown.
	for _, field := range []*string{&r.Command, &r.Detail} {
		*field = text.Clip(redact.Secrets(text.Clip(*field, 4*maxField)), maxField)
	}
	r.Conversation, r.Tool = text.Clip(r.Conversation, maxField), text.Clip(r.Tool, maxField)
	var line bytes.Buffer
	if err := text.WriteJSON(&line, r); err != nil {
		return err
	}
	if isFull(path) {
		rotate(path)
	}
	return store.Append(path, line.Bytes())
}

func isFull(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() >= maxSize
}

// rotate sets a full log aside. It checks the size again under a lock, or a second hook would rename the new log over
// the one that was just set aside. If it fails, records go on into the full log.
func rotate(path string) {
	lock, err := store.Lock(path+".lock", 0)
	if err == nil && isFull(path) {
		_ = os.Rename(path, path+olderSuffix)
	}
	lock.Close()
}

// Read returns the records, oldest first, and skips damaged lines. If a later version wrote some of the lines, it
// returns all the others, with store.ErrNewer.
func Read() (records []Record, skipped error) {
	path, err := store.StatePath(file)
	if err != nil {
		return nil, err
	}
	records = []Record{}
	for _, name := range []string{path + olderSuffix, path} {
		data, err := store.ReadFile(name, 1<<30)
		if err != nil && !store.Missing(err) {
			return records, err
		}
		for line := range bytes.Lines(data) {
			// A full disk can cut a line short, and the next record then follows it on the same line.
			line = line[max(0, bytes.LastIndex(line, []byte(`{"v":`))):]
			var r Record
			if json.Unmarshal(line, &r) == nil && r.Verdict != "" {
				records = append(records, r)
			} else if store.IsNewer(line) {
				skipped = fmt.Errorf("part of %s is not shown: %w", name, store.ErrNewer)
			}
		}
	}
	return records, skipped
}
