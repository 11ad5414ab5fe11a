package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

func pruneCommand() *cobra.Command {
	const summary = "delete runs and their snapshots: all but the latest and those that wait to be resumed"
	var all bool
	cmd := ui.Command("prune [ID]...", summary, func(ids []string) error { return prune(ids, all) })
	cmd.Flags().BoolVar(&all, "all", false, "those too")
	return cmd
}

func prune(ids []string, all bool) error {
	root, err := runsRoot()
	if err != nil {
		return err
	}
	for i, id := range ids {
		r, err := find(id)
		if err != nil {
			return err
		}
		ids[i] = r.ID
	}
	removed := 0
	if len(journal.IDs(root)) > 0 {
		removed, err = loop.Prune(root, func(rank int, r *journal.Run) bool {
			if len(ids) > 0 {
				return slices.Contains(ids, r.ID)
			}
			return all || rank > 0 && r.Status != journal.Interrupted && r.Needs == nil
		})
	}
	if err != nil {
		return err
	}
	fmt.Printf("Deleted %s; the workspace's files are as they were.\n", text.Count(removed, "run"))
	if left := len(journal.IDs(root)); left > 0 && len(ids) == 0 && !all {
		fmt.Printf("Kept %s to undo or resume; run_loop prune --all deletes those too.\n", text.Count(left, "run"))
	}
	return nil
}
