// Package inbox holds the notes that a person leaves for a run. The loop puts them in its prompts, and the hook
// hands one that comes in mid-step to the worker. Each note is a file, so no lock is needed.
package inbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/runs"
)

// Inbox is one run's notes.
type Inbox struct {
	dir string // in the run's own folder
	// mailbox is a second folder, inside the workspace. A command in a sandbox can write nowhere else.
	mailbox, root string
}

// Of returns the inbox of one run in the workspace root.
func Of(root string, home runs.Home, run string) Inbox { return inFolder(root, home, run, "notes") }

// Additions returns a second inbox of a backlog, whose notes are the tasks that were added to it.
func Additions(root string, home runs.Home, run string) Inbox {
	return inFolder(root, home, run, "added")
}

func inFolder(root string, home runs.Home, run, folder string) Inbox {
	return Inbox{filepath.Join(home.Run(run), folder), filepath.Join(runs.InTree(root).Run(run), folder), root}
}

// Note is one note.
type Note struct {
	V    store.Version `json:"v"`
	Text string        `json:"text"`
	Time time.Time     `json:"time,omitzero"`  // format version 1 has none
	Item int           `json:"item,omitempty"` // the one task of a backlog that it is for

	file string
}

// Add leaves a note for the run, or for one task if item is not 0. It uses the mailbox if the run's folder cannot be
// written.
func (i Inbox) Add(text string, item int) error {
	now := time.Now()
	name := fmt.Sprintf("%020d-%d.json", now.UnixNano(), os.Getpid())
	note := Note{Text: text, Time: now, Item: item}
	if store.Save(filepath.Join(i.dir, name), note, 0o600) == nil {
		return nil
	}
	return errors.Join(runs.Hide(i.root), store.Save(filepath.Join(i.mailbox, name), note, 0o600))
}

// Copy adds a note from another inbox, unless this inbox has it already.
func (i Inbox) Copy(note Note) error {
	file := filepath.Join(i.dir, note.Name())
	if workspace.Exists(file) {
		return nil
	}
	return store.Save(file, note, 0o600)
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // without the folder there are none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Collect moves the notes from the mailbox to the run's folder, since cleaning the tree would lose them.
func (i Inbox) Collect() {
	for _, name := range namesIn(i.mailbox) {
		_ = runs.TakeIn(filepath.Join(i.mailbox, name), filepath.Join(i.dir, name)) // All reads the mailbox too
	}
}

// All lists the notes, oldest first. The mailbox is read first, so a note that Collect is moving is not missed.
func (i Inbox) All() (notes []Note) {
	names := append(namesIn(i.mailbox), namesIn(i.dir)...)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		file := filepath.Join(i.dir, name)
		note, err := store.Load[Note](filepath.Join(i.mailbox, name))
		if err != nil {
			note, err = store.Load[Note](file)
		}
		if err == nil {
			note.file = file
			notes = append(notes, note)
		}
	}
	return notes
}

// Name tells the note from every other. A copy has the same name.
func (n Note) Name() string { return filepath.Base(n.file) }

// Deliver claims the note, and reports whether the caller is the one to hand it to the worker. Of several parallel
// hooks, exactly one succeeds.
func (n Note) Deliver() bool {
	f, err := store.Create(n.receipt())
	return err == nil && f.Close() == nil
}

// Delivered reports whether the note has been handed to the worker.
func (n Note) Delivered() bool { return workspace.Exists(n.receipt()) }

// receipt is the file whose existence marks the note as delivered.
func (n Note) receipt() string { return n.file + ".delivered" }
