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

// findWithRound is find for a run that must have snapshots of round.
func findWithRound(id string, round int) (*journal.Run, error) {
	r, err := find(id)
	switch {
	case err != nil:
		return nil, err
	case r.Options.Command != nil:
		err = fmt.Errorf("run %s wrapped another loop runner, so it has no snapshots", r.ID)
		return nil, ui.Usage(err, "run_loop list shows the other runs")
	case round > r.Rounds():
		err = fmt.Errorf("run %s has no round %d", r.ID, round)
		return nil, ui.Usage(err, "it has "+text.Count(r.Rounds(), "round"))
	}
	return r, nil
}

func undoCommand() *cobra.Command {
	var round int
	run := func(ids []string) error { return undo(cmp.Or(ids...), round) }
	return roundFlag(ui.Command("undo [ID]", "take that back, unless a file has been edited since", run), &round)
}

func undo(id string, round int) error {
	r, err := findWithRound(id, round)
	if err != nil {
		return err
	}
	files, err := loop.Undo(r.Root, r.ID, round)
	if _, conflict := errors.AsType[*snapshot.ConflictError](err); conflict {
		return ui.Failed(fmt.Errorf("nothing was undone, because of a conflict: %w", err),
			"if a later round or run made them, undo that first; "+
				r.Name("if you or the verify command did, run_loop diff shows what to take back by hand"))
	}
	for _, file := range files {
		verb := "restored"
		if !workspace.Exists(filepath.Join(r.Root, file)) {
			verb = "removed"
		}
		fmt.Println(verb, text.Line(file))
	}
	if len(files) == 0 && err == nil {
		fmt.Println("There is nothing to undo.")
	}
	return err
}
