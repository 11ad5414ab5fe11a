package main

import (
	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog/difference"
	"loopguard/internal/loop/journal"
)

func diffCommand() *cobra.Command {
	var round int
	var stat bool
	const summary = "show what a run, or one round, changed"
	cmd := itemCommand("diff [ID]", summary, func(id string, item int, asJSON bool) error {
		r, err := findWithRound(id, round)
		if err != nil {
			return err
		}
		d, err := findDifference(r, item, round)
		if d.Warning != "" {
			warn(d.Warning)
		}
		switch {
		case err != nil:
			return err
		case asJSON || stat:
			return summariseDifference(r, d, asJSON)
		}
		return ui.PrintPatch(d.Patch)
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "only the files, and how many lines")
	return roundFlag(cmd, &round)
}

// findDifference returns what a run changed, or only one of its items or rounds.
func findDifference(r *journal.Run, item, round int) (difference.Difference, error) {
	switch err := checkItem(r, item); {
	case err != nil:
		return difference.Difference{}, err
	case r.Backlog == nil:
		return difference.OfRun(r, round)
	case item == 0:
		return difference.OfBranch(r), r.Unconverted
	}
	own, _ := r.ItemRun(item) // A task with no run has no work.
	return difference.OfTask(r, r.Result().Tasks[item-1], own)
}

// summariseDifference prints the changed files and their line counts, without the patch.
func summariseDifference(r *journal.Run, d difference.Difference, asJSON bool) error {
	changes, err := d.Changes()
	if err != nil {
		return err
	}
	if asJSON {
		result := r.Result()
		result.Changes = append(result.Changes[:0], changes...) // never null
		return ui.JSON(result)
	}
	return ui.PrintStat(changes)
}
