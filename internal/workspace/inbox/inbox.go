// Package inbox holds the notes that a person leaves for a run. The loop puts them in its prompts, and the hook
// hands one that comes in mid-step to the worker. Each note is a file, so no lock is needed.
package inbox

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/marker"
)

// Inbox is one run's notes.
type Inbox struct{ dir string }

// Of is the inbox of a run in the workspace root.
func Of(root, run string) Inbox { return Inbox{filepath.Join(marker.RunDir(root, run), "notes")} }

// Note is one note.
type Note struct {
	V    store.Version `json:"v"`
	Text string        `json:"text"`
	Time time.Time     `json:"time,omitzero"` // format version 1 has none

	file string
}

// Add leaves a note.
func (i Inbox) Add(text string) error {
	now := time.Now()
	name := fmt.Sprintf("%020d-%d.json", now.UnixNano(), os.Getpid())
	return store.Save(filepath.Join(i.dir, name), Note{Text: text, Time: now}, 0o600)
}

// All lists the notes, oldest first.
func (i Inbox) All() (notes []Note) {
	entries, _ := os.ReadDir(i.dir) // without the folder there are none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		file := filepath.Join(i.dir, entry.Name())
		if note, err := store.Load[Note](file); err == nil {
			note.file = file
			notes = append(notes, note)
		}
	}
	return notes
}

// Deliver reports whether the caller is the one to hand the note to the worker. Of parallel hooks, just one is.
func (n Note) Deliver() bool {
	f, err := os.OpenFile(n.receipt(), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	return err == nil && f.Close() == nil
}

// Delivered reports whether anyone has.
func (n Note) Delivered() bool { return workspace.Exists(n.receipt()) }

func (n Note) receipt() string { return n.file + ".delivered" }
