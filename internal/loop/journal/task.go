package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loopguard/internal/history/blob"
	"loopguard/internal/history/tree"
)

// This file answers questions about a run that is a task of a backlog.

// Conflict is a merge of a task's work that git could not finish.
type Conflict struct {
	// Base and Work are the commits between which the task's work lay before the merge.
	Base string `json:"base"`
	Work string `json:"work"`
	// Files are the files in conflict. Unmarked are those among them with no markers, such as a binary or removed file.
	Files    []string `json:"files"`
	Unmarked []string `json:"unmarked,omitempty"`
	// Landed lists the subjects of the commits that had landed since Base.
	Landed []string `json:"landed,omitempty"`
	// TakenOff lists the subjects of the commits of Base that a drop or a revision has taken off the branch. Landed has
	// those of them that were put on again.
	TakenOff []string `json:"taken_off,omitempty"`
}

// LastMergeOfFiles returns the latest Merge step that changed the checkout. The others only judge a resolution.
func (r *Run) LastMergeOfFiles() Step {
	for _, s := range slices.Backward(r.Steps) {
		if s.Kind == Merge && s.Finished && s.Before != "" {
			return s
		}
	}
	return Step{}
}

// OpenConflict returns the conflict that is in the task's checkout and not yet resolved, or nil.
func (r *Run) OpenConflict() *Conflict {
	last, _ := r.Last(Merge)
	merged := r.LastMergeOfFiles()
	if len(last.Conflicts) == 0 || merged.Undone {
		return nil
	}
	// An earlier release recorded only the files.
	return cmp.Or(merged.Conflict, &Conflict{Files: merged.Conflicts})
}

// RoundLimit is the number of the last round that the run may have. A round that is spent on a conflict does not count
// against --max-rounds.
func (r *Run) RoundLimit() int {
	before := 0
	if r.AsTask != nil {
		before = r.AsTask.RoundsBefore
	}
	endsInConflict := map[int]bool{}
	for _, s := range r.Steps {
		if len(s.Conflicts) > 0 && s.Round >= before {
			endsInConflict[s.Round] = true
		}
	}
	return before + r.Options.MaxRounds + len(endsInConflict)
}

// RoundName names a round as "round 2/5". For a task it leaves out the limit, to which a conflict or a revision adds.
func (r *Run) RoundName(round int) string {
	if r.AsTask != nil {
		return fmt.Sprintf("round %d", round)
	}
	return fmt.Sprintf("round %d/%d", round, r.Options.MaxRounds)
}

// TaskChanges lists what a task's commit is made from: all that has changed in its checkout up to now, apart from the
// files that only set-up has written.
func (r *Run) TaskChanges(now tree.Checkpoint) ([]tree.Change, error) {
	blobs := r.Recorder().Blobs()
	changes, err := r.changesOver(r.SpansInEffectUpTo(now))
	if err != nil || len(r.AsTask.MadeBySetUp) == 0 {
		return changes, err
	}
	worked, err := tree.Changes(blobs, r.SpansInEffectUpTo(now, Work, Merge))
	workedPaths := tree.Paths(worked)
	return slices.DeleteFunc(changes, func(c tree.Change) bool {
		return slices.Contains(r.AsTask.MadeBySetUp, c.Path) && !slices.Contains(workedPaths, c.Path)
	}), err
}

// changesOver lists the files that some spans have changed. All that is new in a task's checkout is the task's, so
// there it includes the files that one step made in an ignored build folder, and a later one had git track.
func (r *Run) changesOver(spans []tree.Span) ([]tree.Change, error) {
	blobs := r.Recorder().Blobs()
	changes, err := tree.Changes(blobs, spans)
	if err != nil || r.AsTask == nil || len(spans) == 0 {
		return changes, err
	}
	for i, c := range changes {
		changes[i].Withheld = c.Withheld || slices.Contains(r.AsTask.Copies, c.Path)
	}
	whole, err := tree.Changes(blobs, []tree.Span{{Before: spans[0].Before, After: spans[len(spans)-1].After}})
	byPath := func(a, b tree.Change) int { return strings.Compare(a.Path, b.Path) }
	cameIntoView := slices.DeleteFunc(whole, func(c tree.Change) bool {
		_, isListed := slices.BinarySearchFunc(changes, c, byPath)
		return isListed
	})
	if err != nil || len(cameIntoView) == 0 {
		return changes, err
	}
	// A scan takes such a file for one that was moved in. It was made in place, so only its bytes can make it secret.
	isSecret := map[blob.ID]bool{}
	err = tree.Walk(blobs, spans[0].Before.Root, func(n tree.Located) bool {
		if n.Kind == tree.File && n.Ignored && n.Size > 0 {
			isSecret[n.Content] = true
		}
		return true
	})
	for _, c := range cameIntoView {
		c.Withheld = c.Ignored || c.Before.Ignored || isSecret[c.After.Content]
		changes = append(changes, c)
	}
	slices.SortFunc(changes, byPath)
	return changes, err
}

// UnrecordedOutput lists the folders that a worker has made and git does not ignore, but that checkpoints leave out,
// such as a test's fixture in a folder named node_modules.
func (r *Run) UnrecordedOutput() (made []string, err error) {
	blobs := r.Recorder().Blobs()
	for _, span := range r.SpansInEffect(Work) {
		edits, err := tree.Compare(blobs, span)
		if err != nil {
			return nil, err
		}
		for _, e := range edits {
			if e.Before.Kind != tree.Absent || e.After.Kind != tree.Output {
				continue
			}
			now, err := tree.Lookup(blobs, r.latestCheckpoint(), e.Path)
			if err != nil || now.Kind == tree.Output && !now.Ignored {
				made = append(made, e.Path)
			}
		}
	}
	return made, nil
}
