package journal

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"loopguard/internal/config"
	"loopguard/internal/history"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/workspace/runs"
)

// This file ties a run to the history, which holds its checkpoints under an entry with the run's ID.

// Recorder takes and reads the run's checkpoints. It knows none of the user's limits, so it never sweeps anything away.
func (r *Run) Recorder() history.Recorder {
	home, root := r.workspace()
	label := r.Options.Task
	if r.AsTask != nil {
		label = cmp.Or(r.AsTask.Title, label) // The prompts of a list's tasks all start alike.
	}
	return history.Recorder{
		History: history.History{Store: home.History(config.Saves{LimitsUnread: true}), Root: root},
		ID:      r.ID, Label: history.RunLabel(label), Dir: r.Root,
	}
}

// workspace returns the user's workspace, and the Home of its runs. A task works in a checkout and has a Home of its
// own, but its entry belongs to the user's workspace.
func (r *Run) workspace() (home runs.Home, root string) {
	if r.AsTask == nil {
		return r.Home, r.Root
	}
	home = runs.Home(filepath.Join(string(r.Home), "..", "..", "..", "..")) // the reverse of ItemHome
	return home, home.Root()
}

// EntrySpans lists the run's spans as its entry in the history has them.
func (r *Run) EntrySpans() (spans []timeline.Span) {
	for _, s := range r.Steps {
		if s.After != "" {
			span := timeline.Span{Span: s.Span(), Began: s.Started, Ended: s.Started.Add(s.Took)}
			span.TakenBack = s.Undone && r.AsTask == nil // A task's work has only moved into a commit.
			spans = append(spans, span)
		}
	}
	return spans
}

// UpdateEntry brings the run's entry up to date. Until the run is done, the entry keeps all that a resume needs. A
// task needs that until ReleaseTask.
func (r *Run) UpdateEntry() error {
	return r.Recorder().Update(r.EntrySpans(), r.Status != Done || r.AsTask != nil)
}

// ReleaseTask lets the checkpoints of a task expire. Call it once the task's work is in a commit.
func (r *Run) ReleaseTask() error {
	return r.Recorder().Update(r.EntrySpans(), false)
}

// ChangesIn lists the files that some of the run's spans have changed, and counts their lines.
func (r *Run) ChangesIn(ctx context.Context, spans []tree.Span) ([]tree.Change, error) {
	recorder := r.Recorder()
	changes, err := r.changesOver(spans)
	if err == nil && r.AsTask == nil && len(changes) > 0 {
		err = r.withholdEarlierSecrets(changes, spans[0])
	}
	recorder.Contents().CountLines(ctx, changes)
	return changes, err
}

// withholdEarlierSecrets withholds each file that the steps before the span first had already made secret. A copy of an
// ignored file that has been edited since cannot be told by its bytes.
func (r *Run) withholdEarlierSecrets(changes []tree.Change, first tree.Span) error {
	all := r.Spans(0)
	earlier, err := tree.Changes(r.Recorder().Blobs(), all[:max(0, slices.Index(all, first))])
	if slices.Index(all, first) <= 0 {
		return err
	}
	start, isSecret := all[0].Before, map[string]bool{}
	for _, c := range earlier {
		isSecret[c.Path] = c.Withheld
	}
	for i := range changes {
		atStart, _ := tree.Lookup(r.Recorder().Blobs(), start, changes[i].Path) // The spans have just been read.
		changes[i].Withheld = changes[i].Withheld || isSecret[changes[i].Path] || atStart.Ignored
	}
	return err
}

// noticeRestoredSteps makes the steps stand again whose undo "loopguard restore" has taken back. That command writes
// only to the history, and not to the run's record.
func (r *Run) noticeRestoredSteps() {
	if r.StepsAtLastUndo <= 0 || r.AsTask != nil {
		return
	}
	entry, _ := r.Recorder().Get(r.ID) // Without its entry, the record stands as it is.
	hasChanged := false
	for i := range r.Steps {
		step := &r.Steps[i]
		standsAgain := func(span timeline.Span) bool { return !span.TakenBack && span.Began.Equal(step.Started) }
		if step.Undone && slices.ContainsFunc(entry.Spans, standsAgain) {
			step.Undone, hasChanged = false, true
		}
	}
	if !hasChanged {
		return
	}
	if !slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Undone }) {
		r.StepsAtLastUndo = 0
	}
	r.Changes, _ = r.ChangesIn(context.Background(), r.SpansInEffect()) // run_loop diff says what is wrong.
}
