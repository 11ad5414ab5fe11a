package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/config"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// pruneFlags is what the user has asked prune to delete.
type pruneFlags struct {
	ids        []string
	all, force bool
}

func pruneCommand() *cobra.Command {
	const summary = "delete runs and their checkpoints: all but the latest and those that wait to be resumed"
	var p pruneFlags
	cmd := ui.Command("prune [ID]...", summary, func(ids []string) error {
		p.ids = ids
		return p.run()
	})
	cmd.Flags().BoolVar(&p.all, "all", false, "delete the latest run too, and those that wait to be resumed")
	cmd.Flags().BoolVar(&p.force, "force", false, "even a backlog whose branches hold work that you have not merged")
	return cmd
}

// selects reports whether a run is to be deleted. By default, a run that the user may still want to undo or resume is
// kept.
func (p pruneFlags) selects(r *journal.Run, isLatest bool) bool {
	if len(p.ids) > 0 {
		return slices.Contains(p.ids, r.ID)
	}
	isStillWanted := isLatest || r.Status == journal.Interrupted || r.Result().Needs != nil
	return p.all || !isStillWanted
}

// run deletes the selected runs. Every ID is looked up first, so that a mistyped one deletes nothing.
func (p pruneFlags) run() error {
	root, err := runsRoot()
	if err != nil {
		return err
	}
	for i, id := range p.ids {
		r, err := findRun(id)
		if err != nil {
			return err
		}
		p.ids[i] = r.ID
	}
	before, latest := journal.IDs(root), latestID(root)
	settings := ui.Config(program, root).Saves
	hasOtherRuns, err := p.pruneBacklogs(root, before, settings)
	if err == nil && hasOtherRuns {
		err = loop.Prune(root, func(_ int, r *journal.Run) bool { return p.selects(r, r.ID == latest) }, settings)
	}
	if err != nil {
		return err
	}
	left := len(journal.IDs(root))
	fmt.Printf("Deleted %s; the workspace's files are as they were.\n", text.Count(len(before)-left, "run"))
	if kept := p.countKept(root, latest); kept > 0 && len(p.ids) == 0 {
		fmt.Printf("Kept %s to undo or resume; run_loop prune --all takes those too.\n", text.Count(kept, "run"))
	}
	return nil
}

// countKept counts the runs that are left only because they were not selected.
func (p pruneFlags) countKept(root, latest string) (kept int) {
	for _, id := range journal.IDs(root) {
		r, err := journal.Load(root, id)
		if err == nil && !p.selects(r, r.Backlog == nil && id == latest) {
			kept++
		}
	}
	return kept
}

// pruneBacklogs deletes the selected backlogs, unless they hold unmerged work, and reports whether ids has ordinary
// runs too. A backlog has nothing to undo, so the latest may go as well.
func (p pruneFlags) pruneBacklogs(root string, ids []string, settings config.Saves) (hasOtherRuns bool, err error) {
	for _, id := range ids {
		r, err := journal.Load(root, id)
		if err != nil || r.Backlog == nil {
			hasOtherRuns = true
			continue
		}
		if r.Status == journal.Running || !p.selects(r, false) {
			continue
		}
		if !r.Home.IsInStateFolder() {
			fmt.Printf("Run %s is left alone, since it is kept outside your state folder, in %s.\n",
				r.ID, text.Line(string(r.Home)))
			continue
		}
		if unmerged := backlog.Unmerged(r); len(unmerged) > 0 && !p.force {
			fmt.Printf("Run %s has work that is not merged: %s. run_loop prune --force %[1]s deletes it.\n",
				r.ID, text.Line(text.Few(unmerged, 5)))
		} else if err := backlog.Delete(r, settings); err != nil {
			return hasOtherRuns, err
		}
	}
	return hasOtherRuns, nil
}
