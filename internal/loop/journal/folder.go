package journal

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"loopguard/internal/sys/child"
	"loopguard/internal/sys/lazy"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/inbox"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
)

// ErrNoRun means that there is no such run on record.
var ErrNoRun = errors.New("no such run")

// NewID names a run by its start time and four random characters, so that IDs sort by age.
func NewID() string {
	const digits = 36 * 36 * 36
	return IDAt(time.Now()) + strconv.FormatInt(digits+rand.Int64N(35*digits), 36)
}

// IDAt returns the prefix of the IDs of the runs that start at t.
func IDAt(t time.Time) string { return t.UTC().Format("20060102-150405-") }

var wholeID = lazy.Regexp(`^\d{8}-\d{6}-[0-9a-z]{4}$`)

// IsID reports whether a word has the form of a run's whole ID.
func IsID(word string) bool { return wholeID().MatchString(word) }

// File is the path of one of the run's files.
func (r *Run) File(name string) string { return filepath.Join(r.Home.Run(r.ID), name) }

// Remove deletes the run, and its entries in the history. The entries go first, since one that a kill left behind
// would be kept for ever. The record goes next, so that a kill leaves no record whose other files are missing.
func (r *Run) Remove() error {
	ids := []string{r.ID}
	if r.Backlog != nil {
		for _, item := range r.Backlog.Items {
			ids = append(ids, r.ItemID(item.Item))
		}
	}
	for _, id := range ids {
		if err := r.Recorder().Remove(id); err != nil {
			return err
		}
	}
	return errors.Join(os.Remove(r.File(RecordFile)), os.RemoveAll(r.File("")))
}

// The files in a run's folder.
const (
	RecordFile = "run.json"
	// OldLogFile is plain text, which format version 1 kept in place of events.
	OldLogFile = "log"
	// AliveFile's time is the latest at which the run's processes can have been running.
	AliveFile  = "alive"
	eventsFile = "events.jsonl"
)

// StepsLock names the file in a runs.Home that stays locked while any child of a session lives.
const StepsLock = "steps.lock"

// Save replaces the record. It is private: a task and an agent's output can hold anything.
func (r *Run) Save() error {
	if r.Unconverted != nil { // Writing it would drop what the conversion needs.
		return r.Unconverted
	}
	return store.Save(r.File(RecordFile), r, 0o600)
}

// Load reads a run, with the status that it really has now.
func Load(root, id string) (*Run, error) {
	r, err := loadStored(root, id)
	if err != nil {
		return nil, err
	}
	m, _ := marker.Read(root)
	// A run counts as running until it has let go of the marker, so that an edit after "wait" passes. A backlog holds
	// no marker, and has a lock instead.
	isHeld := m.Run == id && m.Live() || r.Backlog != nil && store.Held(r.Home.LiveLock(id))
	if isHeld || r.Status == Running && r.processLives() {
		r.Status = Running
		return r, nil
	}
	if r.Status == Running {
		r, err = loadStored(root, id) // it may have ended just now
	}
	if err == nil && r.Status == Running {
		r.Status, r.Reason, r.Hint = Interrupted, "run_loop was killed", ResumeHint
	}
	if err == nil && r.Status == Done && r.Backlog == nil && r.hasLateNote() {
		r.Status, r.Reason, r.Hint = Interrupted, "it was done, and a note has reopened it", ResumeHint
		r.Reopened, r.Stopped = true, true
	}
	return r, err
}

// hasLateNote reports whether a note has come since the run was done. It passes over notes with no time: the version
// that wrote those did not record NotesAtEnd.
func (r *Run) hasLateNote() bool {
	notes := r.Inbox().All()
	return len(notes) > r.NotesAtEnd && !notes[len(notes)-1].Time.IsZero()
}

// ResumeHint is what to do about an interrupted run.
const ResumeHint = "run_loop --resume goes on from the last finished step"

// TellMoreHint starts what to do about a worker that is getting nowhere.
const TellMoreHint = "tell the worker more"

// loadStored reads a run as it was stored, from the state folder or else from the workspace.
func loadStored(root, id string) (*Run, error) {
	home := runs.Find(root)
	if !hasRecord(home, id) {
		home = runs.InTree(root)
	}
	return LoadFrom(home, root, id)
}

// LoadFrom reads a run in home, with the status that was stored. It first has the run converted if an earlier release
// wrote it.
func LoadFrom(home runs.Home, root, id string) (*Run, error) {
	r, err := readRecord(home, root, id)
	if err != nil {
		return nil, err
	}
	if r.isOld() {
		r = r.upgraded()
	}
	r.noticeRestoredSteps()
	return r, nil
}

// readRecord reads and checks a run's record in home. The ID comes from the command line, so one that is not a plain
// file name names no run.
func readRecord(home runs.Home, root, id string) (*Run, error) {
	path := filepath.Join(home.Run(id), RecordFile)
	r, err := store.Load[Run](path)
	if !filepath.IsLocal(id) || filepath.Base(id) != id || store.Missing(err) {
		return nil, fmt.Errorf("%w: %s", ErrNoRun, id)
	}
	if err != nil {
		return nil, err
	}
	if err := r.check(id); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	r.Root, r.Home = root, home
	return &r, nil
}

func hasRecord(home runs.Home, id string) bool {
	return workspace.Exists(filepath.Join(home.Run(id), RecordFile))
}

// check refuses a record that would make the loop panic or misbehave. A record is a file that anyone may have edited.
func (r *Run) check(id string) error {
	switch {
	case r.ID != id || !slices.Contains([]Status{Running, Done, Failed, Interrupted}, r.Status):
		return errors.New("it has no status, or is another run's")
	case r.Options.Command == nil && !r.Options.isComplete():
		return errors.New("its options are incomplete")
	case !r.hasValidSteps():
		return errors.New("its steps make no sense")
	case r.Backlog != nil && !r.Backlog.isValid():
		return errors.New("its tasks make no sense")
	}
	return nil
}

func (o Options) isComplete() bool {
	return o.Task != "" && o.Worker != "" && o.MaxRounds > 0 && o.Timeout > 0 && o.MaxTime > 0
}

func (r *Run) hasValidSteps() bool {
	kinds := []Kind{Setup, Baseline, Plan, Work, Verify, Recheck, Review, Merge, Landing}
	for _, s := range r.Steps {
		if !slices.Contains(kinds, s.Kind) || s.Round < 0 || s.Reviewer < 0 {
			return false
		}
	}
	cost, _ := r.Usage()
	lowestCount := min(r.StepsAtLastUndo, r.StepsAtLastResume, r.StepsAtLastRetry)
	countsAreInRange := lowestCount >= 0 && r.StepsAtLastRetry <= len(r.Steps)
	return countsAreInRange && !math.IsInf(cost, 0)
}

// processLives reports whether the run's process still exists. It covers the moment in which a worker has deleted the
// marker, and the loop has not yet put it back.
func (r *Run) processLives() bool {
	p, ok := proc.Find(r.PID)
	return ok && !p.Zombie && p.StartedAt(r.Born)
}

// IDs lists the runs of a workspace, oldest first to the second.
func IDs(root string) []string {
	var ids []string
	for _, home := range []runs.Home{runs.InTree(root), runs.Find(root)} {
		entries, _ := os.ReadDir(home.Run("")) // without the folder there are none
		for _, entry := range entries {
			if hasRecord(home, entry.Name()) {
				ids = append(ids, entry.Name())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// AliveUntil records that the run's processes may be running until t.
func (r *Run) AliveUntil(t time.Time) error {
	if !workspace.Exists(r.File(AliveFile)) {
		if err := store.Append(r.File(AliveFile), nil); err != nil {
			return err
		}
	}
	return os.Chtimes(r.File(AliveFile), time.Time{}, t)
}

// LastAlive returns the time that AliveUntil last recorded, or the present if there is none.
func (r *Run) LastAlive() time.Time {
	if info, err := os.Stat(r.File(AliveFile)); err == nil {
		return info.ModTime()
	}
	return time.Now()
}

// AwaitSteps returns once no step of a killed session is still ending.
func (r *Run) AwaitSteps() error {
	lock, err := store.LockFile(r.Home.Path(StepsLock), child.Grace+time.Second)
	if err != nil {
		return err
	}
	return lock.Close()
}

// Inbox is the notes that the user has left for the run.
func (r *Run) Inbox() inbox.Inbox { return inbox.Of(r.Root, r.Home, r.ID) }

// Additions is the tasks that the user has added to the backlog by command.
func (r *Run) Additions() inbox.Inbox { return inbox.Additions(r.Root, r.Home, r.ID) }
