package turn

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/sys/store"
)

// The history's folder for turns has a folder of notes for each conversation, and a queue for each workspace.
const (
	turnsFolder = "turns"
	eventEnding = ".event"
	// The times of these two files are their content, so that a call can be noted with one system call.
	callFile   = "call"
	resultFile = "result"
	// pointerFile names a turn: among notes the conversation's last one, and in a queue the workspace's.
	pointerFile = "turn.json"
)

func queueName(root string) string { return "in-" + store.Digest(root) }

// pointer names a turn's entry.
type pointer struct {
	V         store.Version `json:"v"`
	ID        string        `json:"id"`
	Workspace store.Name    `json:"workspace"`
}

// loadPointer returns the pointer in a folder. One that cannot be read names nothing.
func loadPointer(dir string) pointer {
	p, _ := store.Load[pointer](filepath.Join(dir, pointerFile))
	return p
}

// notes is what is kept of one conversation.
type notes struct {
	conversation string // its digest
	dir          string
}

func notesOf(turns, conversation string) notes {
	return notes{conversation: conversation, dir: filepath.Join(turns, "of-"+conversation)}
}

func (n notes) lastTurn() pointer { return loadPointer(n.dir) }

// touch sets a file's time to now, and reports false if there is no such file.
func (n notes) touch(name string) bool {
	return os.Chtimes(filepath.Join(n.dir, name), time.Time{}, time.Now()) == nil
}

func (n notes) create(name string) error {
	path := filepath.Join(n.dir, name)
	return errors.Join(store.Append(path, nil), os.Chtimes(path, time.Time{}, time.Now()))
}

// forgetCall makes the conversation's next call its first in a turn.
func (n notes) forgetCall() error { return store.Remove(filepath.Join(n.dir, callFile)) }

func (n notes) activity() activity {
	timeOf := func(name string) time.Time {
		info, err := os.Lstat(filepath.Join(n.dir, name))
		if err != nil {
			return time.Time{}
		}
		return info.ModTime()
	}
	return activity{Call: timeOf(callFile), Result: timeOf(resultFile)}
}

// activity is when the last call began, and when the last one ended.
type activity struct {
	Call   time.Time `json:"call,omitzero"`
	Result time.Time `json:"result,omitzero"`
}

func (a activity) with(other activity) activity {
	if other.Call.After(a.Call) {
		a.Call = other.Call
	}
	if other.Result.After(a.Result) {
		a.Result = other.Result
	}
	return a
}

// hasOpenCall reports whether the last call since a moment has no result.
func (a activity) hasOpenCall(since time.Time) bool {
	return a.Call.After(since) && a.Call.After(a.Result)
}

// end returns the moment until which a span's changes are the agent's, for a span that began at one moment and is
// closed at another with no word from the host. It is zero if the agent has done nothing in the span.
//
// A call that has no result may be running still, or the user may have refused it. mayBeRunning says which to assume.
// With no result at all, the user has interrupted the turn's first call, or the host sends no results. That call is
// then given a moment in which to have done its work, too short for a person to have begun to edit.
func (a activity) end(began, closed time.Time, mayBeRunning bool) time.Time {
	hasResult := a.Result.After(began)
	hasOpenCall := a.hasOpenCall(began)
	switch {
	case hasOpenCall && mayBeRunning:
		return closed
	case hasResult:
		return a.Result
	case hasOpenCall:
		return slices.MinFunc([]time.Time{a.Call.Add(2 * time.Second), closed}, time.Time.Compare)
	}
	return time.Time{}
}
