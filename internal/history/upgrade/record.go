package upgrade

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopguard/internal/history/tree"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// recordFile is the name of a run's record in its folder.
const recordFile = "run.json"

// runRecord is the part of a run's record that the conversion reads.
type runRecord struct {
	V       store.Version `json:"v"`
	ID      string        `json:"id"`
	Status  string        `json:"status"`
	Options struct {
		Task string `json:"task"`
	} `json:"options"`
	Updated time.Time    `json:"updated"`
	Steps   []stepRecord `json:"steps"`
	PID     int          `json:"pid"`
	Born    time.Time    `json:"born"`

	path string
}

type stepRecord struct {
	Started time.Time     `json:"started"`
	Took    time.Duration `json:"took_ns"`
	Undone  bool          `json:"undone"`

	Before       string `json:"before"`
	After        string `json:"after"`
	Saw          string `json:"saw"`
	From         string `json:"from"`
	BeforeLayout string `json:"before_layout"`
	AfterLayout  string `json:"after_layout"`
	// BeforeRoot is what only version 3 has.
	BeforeRoot string `json:"before_root"`
}

func loadRecord(dir string) (runRecord, error) {
	path := filepath.Join(dir, recordFile)
	r, err := store.Load[runRecord](path)
	r.path = path
	if err == nil && r.ID != filepath.Base(dir) {
		err = store.ErrDamaged
	}
	return r, err
}

// isOld reports whether the record names snapshots, and not checkpoints.
func (r runRecord) isOld() bool {
	return slices.ContainsFunc(r.Steps, func(s stepRecord) bool { return s.Before != "" && s.BeforeRoot == "" })
}

// isConverted reports whether the record names checkpoints. One with no step yet names neither those nor snapshots.
func (r runRecord) isConverted() bool {
	return !r.isOld() && slices.ContainsFunc(r.Steps, func(s stepRecord) bool { return s.BeforeRoot != "" })
}

// isInUse reports whether another process is carrying out the run in the folder dir, or undoing it. The marker shows
// that even where the process cannot be seen, as from a container.
func (r runRecord) isInUse(dir string) bool {
	if m, ok := marker.Read(dir); ok && m.PID != os.Getpid() && strings.HasSuffix(m.Run, r.ID) && m.Live() {
		return true
	}
	p, ok := proc.Find(r.PID)
	return ok && r.PID != os.Getpid() && !p.Zombie && p.StartedAt(r.Born)
}

// convertedStep is what takes the place of a step's trees and layouts. What the step did not have is zero.
type convertedStep struct {
	tree.Span
	saw, from tree.Name
}

// rewrite puts the converted steps into the record, and leaves all else in it as it is.
func (r runRecord) rewrite(converted []convertedStep) error {
	type object = map[string]json.RawMessage
	record, err := store.Load[object](r.path)
	if err != nil {
		return err
	}
	var steps []object
	if err := json.Unmarshal(record["steps"], &steps); err != nil {
		return err
	}
	for i, step := range steps {
		set := func(key, value string) {
			if value != "" {
				step[key], _ = json.Marshal(value) // Any string can be written.
			}
		}
		c := converted[i]
		for key, checkpoint := range map[string]tree.Checkpoint{"before": c.Before, "after": c.After} {
			delete(step, key+"_layout")
			if !checkpoint.IsZero() {
				set(key, string(checkpoint.Name))
				set(key+"_root", checkpoint.Root.String())
			}
		}
		set("saw", string(c.saw))
		set("from", string(c.from))
	}
	if record["steps"], err = json.Marshal(steps); err != nil {
		return err
	}
	if err := store.Save(r.path, record, 0o600); err != nil {
		return err
	}
	return store.Flush([]string{r.path, filepath.Dir(r.path)})
}
