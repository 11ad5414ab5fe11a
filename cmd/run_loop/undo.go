package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/snapshot"
)

// roundFlag defines --round. Without it, round stays 0, which is the whole run.
func roundFlag(cmd *cobra.Command, round *int) *cobra.Command {
	cmd.Flags().Func("round", "only round `N`", func(value string) (err error) {
		*round, err = strconv.Atoi(value)
		if err != nil || *round < 1 {
			return errors.New("rounds count from 1")
		}
		return nil
	})
	return cmd
}

// findWithRound is findRun for diff and undo. It refuses a run that has no snapshots of round.
func findWithRound(id string, round int) (*journal.Run, error) {
	r, err := findRun(id)
	switch {
	case err != nil:
		return nil, err
	case r.Options.Command != nil:
		err = fmt.Errorf("run %s wrapped another loop runner, so it has no snapshots", r.ID)
		return nil, ui.Usage(err, "run_loop list shows the other runs")
	case r.Backlog != nil && round > 0:
		return nil, ui.Usage(errors.New("a backlog has no rounds of its own"), "--item N takes one task")
	case round > r.Rounds():
		err = fmt.Errorf("run %s has no round %d", r.ID, round)
		return nil, ui.Usage(err, "it has "+text.Count(r.Rounds(), "round"))
	}
	return r, nil
}

func undoCommand() *cobra.Command {
	const summary = "take back a run's changes, unless a file has been edited since"
	var round int
	run := func(ids []string) error { return undo(cmp.Or(ids...), round) }
	return roundFlag(ui.Command("undo [ID]", summary, run), &round)
}

// undo takes back a run, or one round of it. A backlog is refused, since its work is on a branch and not in the user's
// tree.
func undo(id string, round int) error {
	r, err := findWithRound(id, round)
	if err != nil {
		return err
	}
	if r.Backlog != nil {
		err := fmt.Errorf("run %s is a backlog, which changes nothing in your tree", r.ID)
		return ui.Usage(err, "leave its branch unmerged; run_loop prune --force "+r.ID+" deletes it")
	}
	done, err := loop.Undo(r.Root, r.ID, round, ui.Config(program, r.Root).Saves)
	if _, conflict := errors.AsType[*snapshot.ConflictError](err); conflict {
		return ui.Failed(fmt.Errorf("nothing was undone, because of a conflict: %w", err),
			"if a later round or run made them, undo that first; "+
				r.WithID("if you did, run_loop diff shows what to take back by hand"))
	}
	// What was done is listed even if the undo then failed.
	printUndone(r.Root, done)
	if len(done.Files)+len(done.Left)+len(done.Lost) == 0 && err == nil {
		fmt.Println("There is nothing to undo.")
	}
	return err
}

// printUndone lists what an undo has put back and removed, and what it could not.
func printUndone(root string, done loop.Undone) {
	for _, file := range done.Files {
		verb := "restored"
		if !workspace.Exists(filepath.Join(root, file)) {
			verb = "removed"
		}
		fmt.Println(verb, text.Line(file))
	}
	if len(done.Left) > 0 {
		fmt.Println("Left alone, since the run moved it there but did not make it:", text.Line(text.Few(done.Left, 10)))
	}
	if len(done.Lost) > 0 {
		fmt.Println("Not restored, since it was ignored or too large to copy (loopguard saves may have it):",
			text.Line(text.Few(done.Lost, 10)))
	}
	if done.Save != "" {
		fmt.Printf("What was there is saved; loopguard restore %s brings it back.\n", done.Save)
	} else if done.Unsaved {
		fmt.Println("There is no state folder to save in, but run_loop diff still shows what was there.")
	}
}
