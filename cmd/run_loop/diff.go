package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog/checkout"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
)

func diffCommand() *cobra.Command {
	var round int
	var stat bool
	const summary = "show what a run, or one round, changed"
	cmd := itemCommand("diff [ID]", summary, func(id string, item int, asJSON bool) error {
		d, err := findDifference(id, item, round)
		switch {
		case err != nil:
			return err
		case asJSON || stat:
			return d.summarise(asJSON)
		}
		return ui.PrintPatch(d.patch)
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "only the files, and how many lines")
	return roundFlag(cmd, &round)
}

// difference is what a run changed: between checkpoints for an ordinary run, and between commits for a backlog.
type difference struct {
	run     *journal.Run
	changes func() ([]tree.Change, error)
	patch   func(io.Writer) error
}

// findDifference returns what a run changed, or only one of its items or rounds.
func findDifference(id string, item, round int) (difference, error) {
	r, err := findWithRound(id, round)
	if err == nil {
		err = checkItem(r, item)
	}
	switch {
	case err != nil:
		return difference{}, err
	case r.Unconverted != nil:
		return difference{}, r.Unconverted
	case r.Backlog != nil:
		return backlogDifference(r, item)
	}
	includeOpenStep(r)
	return spansDifference(r, r, r.Spans(round)), nil
}

// spansDifference returns what changed within some spans of the run own, which is r or one of its tasks.
func spansDifference(r, own *journal.Run, spans []tree.Span) difference {
	ctx, contents := context.Background(), own.Recorder().Contents()
	patch := func(w io.Writer) error {
		changes, err := own.ChangesIn(ctx, spans)
		for i := 0; i < len(changes) && err == nil; i++ {
			_, err = io.WriteString(w, contents.Patch(ctx, changes[i]))
		}
		return err
	}
	return difference{run: r, changes: func() ([]tree.Change, error) { return own.ChangesIn(ctx, spans) }, patch: patch}
}

// backlogDifference returns what a backlog has landed or, for one item, its work wherever that is now.
func backlogDifference(r *journal.Run, item int) (difference, error) {
	repo := &checkout.Repo{Root: r.Root}
	from, to := r.Backlog.Base, cmp.Or(repo.Tip(r.Backlog.Branch), r.Backlog.Tip)
	if item != 0 {
		task := r.Result().Tasks[item-1]
		switch own, err := r.ItemRun(item); {
		case task.Commit != "": // it has landed
			from, to = task.Commit+"~", task.Commit
		case err != nil: // it has not started
			to = from
		case own.AsTask.IsInCheckout && own.AsTask.SavedWork == "": // its work is in its checkout
			own.Status = task.Status
			includeOpenStep(own)
			return spansDifference(r, own, own.SpansInEffect()), own.Unconverted
		default: // its work is parked, or on its way to the tip
			from, to = own.AsTask.Base, cmp.Or(repo.Resolve(own.AsTask.SavedWork), own.AsTask.Base)
		}
	}
	return difference{
		run:     r,
		changes: func() ([]tree.Change, error) { return repo.Changes(from, to) },
		patch:   func(w io.Writer) error { return repo.Patch(w, from, to) },
	}, nil
}

// includeOpenStep closes a step that is still running with the files as they are now, so that the diff shows its work
// so far. The run's record on disk is not changed.
func includeOpenStep(r *journal.Run) {
	step := r.OpenStep()
	if step == nil || r.Unconverted != nil {
		return
	}
	if r.Status != journal.Running {
		warn(fmt.Sprintf("run_loop was killed in round %d; "+
			"that step is left out until the run is resumed or undone", r.Rounds()))
		return
	}
	now, err := r.Recorder().Checkpoint(context.Background(), r.Root, tree.Amount{})
	if err != nil {
		warn("the step that is running is left out: " + err.Error())
	}
	step.Close(now)
}

// summarise prints the changed files and their line counts, without the patch.
func (d difference) summarise(asJSON bool) error {
	changes, err := d.changes()
	if err != nil {
		return err
	}
	if asJSON {
		result := d.run.Result()
		result.Changes = append(result.Changes[:0], changes...) // never null
		return ui.JSON(result)
	}
	return ui.PrintStat(changes)
}
