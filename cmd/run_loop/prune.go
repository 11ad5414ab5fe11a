package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// pruning is what the user has asked prune to delete.
type pruning struct {
	ids        []string
	all, force bool
}

func pruneCommand() *cobra.Command {
	const summary = "delete runs and their snapshots: all but the latest and those that wait to be resumed"
	var p pruning
	cmd := ui.Command("prune [ID]...", summary, func(ids []string) error {
		p.ids = ids
		return p.run()
	})
	cmd.Flags().BoolVar(&p.all, "all", false, "those too")
	cmd.Flags().BoolVar(&p.force, "force", false, "even a backlog whose branches hold work that you have not merged")
	return cmd
}

func (p pruning) picks(r *journal.Run, isLatest bool) bool {
	if len(p.ids) > 0 {
		return slices.Contains(p.ids, r.ID)
	}
	return p.all || !isLatest && r.Status != journal.Interrupted && r.Result().Needs == nil
}

func (p pruning) run() error {
	root, err := runsRoot()
	if err != nil {
		return err
	}
	for i, id := range p.ids {
		r, err := find(id)
		if err != nil {
			return err
		}
		p.ids[i] = r.ID
	}
	before, latest := journal.IDs(root), latestID(root)
	hasPlain, err := p.pruneBacklogs(root, before)
	if err == nil && hasPlain {
		err = loop.Prune(root, func(_ int, r *journal.Run) bool { return p.picks(r, r.ID == latest) })
	}
	if err != nil {
		return err
	}
	left := len(journal.IDs(root))
	fmt.Printf("Deleted %s; the workspace's files are as they were.\n", text.Count(len(before)-left, "run"))
	if left > 0 && len(p.ids) == 0 && !p.all {
		fmt.Printf("Kept %s to undo, resume or merge; run_loop prune --all takes those too.\n", text.Count(left, "run"))
	}
	return nil
}

// pruneBacklogs reports whether there are other runs. A backlog has nothing to undo, so the latest may go as well.
func (p pruning) pruneBacklogs(root string, ids []string) (hasPlain bool, err error) {
	for _, id := range ids {
		r, err := journal.Load(root, id)
		if err != nil || r.Backlog == nil {
			hasPlain = true
			continue
		}
		if r.Status == journal.Running || !p.picks(r, false) {
			continue
		}
		if unmerged := backlog.Unmerged(r); len(unmerged) > 0 && !p.force {
			fmt.Printf("Run %s has work that is not merged: %s. run_loop prune --force %[1]s deletes it.\n",
				r.ID, text.Line(text.Few(unmerged, 5)))
		} else if err := backlog.Delete(r); err != nil {
			return hasPlain, err
		}
	}
	return hasPlain, nil
}
