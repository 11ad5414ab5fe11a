package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history"
	"loopguard/internal/host"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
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

// findWithRound is findRun for diff and undo. It refuses a run that has no checkpoints of round.
func findWithRound(id string, round int) (*journal.Run, error) {
	r, err := findRun(id)
	switch {
	case err != nil:
		return nil, err
	case r.Options.Command != nil:
		err = fmt.Errorf("run %s wrapped another loop runner, so it has no checkpoints", r.ID)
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
	switch {
	case errors.Is(err, history.ErrUnsaved):
		return ui.Failed(fmt.Errorf("nothing was undone: %w", err), wayToSave())
	case len(done.Conflicts) > 0:
		return conflictError(r, done.Conflicts)
	}
	// What was done is listed even if the undo then failed.
	printUndone(r, round, done)
	missed := done.Failures() + len(done.Spared)
	switch {
	case err != nil:
		return err
	case missed > 0:
		return ui.Failed(fmt.Errorf("%s could not be put back", text.Count(missed, "path")),
			"loopguard history PATH lists the versions of a file that are kept")
	case done.IsEmpty() && len(done.Left) == 0:
		fmt.Println("There is nothing to undo.")
	}
	return nil
}

// wayToSave says how to undo a run when the history cannot be written.
func wayToSave() string {
	if h, sandbox := host.InSandbox(); h != nil {
		return "undo it outside the sandbox: " + sandbox.WayOut + ", or have the user run it in a terminal"
	}
	return "make room in loopguard's state folder, or make it writable, and undo again"
}

// conflictError names the files that have been edited since the steps that were to be undone.
func conflictError(r *journal.Run, paths []string) error {
	var names []string
	for _, path := range paths {
		name, _ := workspace.Relative(r.Root, path)
		names = append(names, strconv.Quote(name))
	}
	const what = "nothing was undone, because of a conflict: undo would lose later edits to "
	return ui.Failed(errors.New(what+text.Few(names, 10)), "if a later round or run made them, undo that first; "+
		r.AddIDToHint("if you did, run_loop diff shows what to take back by hand"))
}

// printUndone lists what an undo has put back and removed, and what it could not.
func printUndone(r *journal.Run, round int, done loop.Undone) {
	telling := ui.Telling{Program: program, Dir: r.Root}
	if round == 0 && !done.IsSavedInTree { // A run's entry gives a file as it was before the first round.
		telling.Holder = func(string) string { return r.ID }
	}
	ui.PrintOutcome(done.Outcome, telling)
	if done.IsSavedInTree && done.WayBack != "" {
		fmt.Println("There is no state folder to save in, so that works only after the next run or undo that has one.")
	}
}
