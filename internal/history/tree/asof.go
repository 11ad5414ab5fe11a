package tree

import (
	"os"
	"path"
	"path/filepath"
	"time"

	"loopguard/internal/history/blob"
	"loopguard/internal/sys/store"
)

// AsOf returns the end of a span without the edits that were made after a moment, going by the times of the files in
// dir. It is for a checkpoint that was taken some time after the work that it closes.
//
// A file that is gone has no time, so its removal is left to the work: putting it back harms no one. Only one whose
// bytes have turned up later under another name was moved later.
func AsOf(w *blob.Writer, dir string, span Span, moment time.Time) (Checkpoint, error) {
	edits, err := Compare(w.Store, span)
	if err != nil {
		return Checkpoint{}, err
	}
	later := laterEdits{replaced: map[string]bool{}, arrived: map[blob.ID]bool{}}
	for _, e := range edits {
		later.takeIfWritten(e, dir, moment)
	}
	later.takeDepartures(edits)
	if len(later.reversals) == 0 {
		return span.After, nil
	}
	return amend(w, span.After, later.reversals)
}

// laterEdits collects the edits that came after the work.
type laterEdits struct {
	reversals []amendment
	// replaced has the paths that go back whole, with all that is below them.
	replaced map[string]bool
	// arrived has the contents that have been moved to a new path.
	arrived map[blob.ID]bool
}

// takeIfWritten takes an edit that has left something with a later time. Folders come before what is in them.
func (l *laterEdits) takeIfWritten(e Edit, dir string, moment time.Time) {
	switch {
	case l.replaced[path.Dir(e.Path)]:
		l.replaced[e.Path] = true
	case e.After.Kind != Absent && e.isLaterThan(dir, moment):
		l.replaced[e.Path] = e.Before.Kind != e.After.Kind
		l.reversals = append(l.reversals, amendment{Located{e.Path, e.Before}, l.replaced[e.Path]})
	default:
		return
	}
	// A move keeps the time of writing. Bytes that were written later say nothing of a removed file that had them too.
	info, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(e.Path)))
	isDistinctive := e.After.Size > 0 || !e.After.visible.IsZero()
	if err == nil && !info.ModTime().After(moment) && isDistinctive {
		l.arrived[e.After.Content] = true
	}
}

// takeDepartures takes the removals that are the other end of a later move. A folder that is gone comes back with the
// first such file in it.
func (l *laterEdits) takeDepartures(edits []Edit) {
	goneFolders := map[string]Node{}
	for _, e := range edits {
		switch {
		case e.After.Kind != Absent || l.replaced[e.Path]:
		case l.replaced[path.Dir(e.Path)]:
			l.replaced[e.Path] = true
		case l.arrived[e.Before.Content]:
			l.replaced[e.Path] = true
			l.reversals = append(l.reversals, amendment{Located{e.Path, e.Before}, true})
			for dir := path.Dir(e.Path); goneFolders[dir].Kind == Folder; dir = path.Dir(dir) {
				l.reversals = append(l.reversals, amendment{Located: Located{dir, goneFolders[dir]}})
				delete(goneFolders, dir)
			}
		case e.Before.Kind == Folder:
			goneFolders[e.Path] = e.Before
		}
	}
}

func (e Edit) isLaterThan(dir string, moment time.Time) bool {
	place := filepath.Join(dir, filepath.FromSlash(e.Path))
	times := store.StampOf(place)
	if e.After.Kind != Folder || e.Before.Kind == Folder {
		return times.Changed.After(moment)
	}
	// Whatever is done in a folder sets its times of change and of writing alike. Only a move of the folder itself, or
	// a change of its mode, sets the first alone.
	info, err := os.Lstat(place)
	wasMoved := err == nil && !info.ModTime().Equal(times.Changed)
	return times.Born.After(moment) || wasMoved && times.Changed.After(moment)
}
