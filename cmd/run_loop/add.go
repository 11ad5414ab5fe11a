package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/marker"
)

func addCommand() *cobra.Command {
	var id string
	run := func(words []string) error { return add(id, strings.TrimSpace(strings.Join(words, " "))) }
	cmd := ui.Command("add TEXT...", "add a task to a backlog, whether it is running or has ended", run)
	cmd.Flags().StringVar(&id, "run", "", "the backlog's `ID`; default: the latest run")
	return cmd
}

// add leaves a new task for a backlog, and tells the user when it will be done.
func add(id, task string) error {
	if err := refuseInLoop("add a task", "Say in your answer what else needs doing."); err != nil {
		return err
	}
	words, after := backlog.SplitAddition(task)
	if words == "" {
		return ui.Mistake("there is no task to add")
	}
	r, err := findBacklog(id, `run_loop say "..." tells its worker, and run_loop --task starts another`)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(after, func(n int) bool { return n < 1 || n > len(r.Backlog.Items) }); i >= 0 {
		return ui.Usage(fmt.Errorf("run %s has no item %d to wait for", r.ID, after[i]), "run_loop status numbers them")
	}
	if err := r.Additions().Add(task, 0); err != nil {
		return ui.Failed(errors.Join(errors.New("the task cannot be stored"), err),
			"make the workspace's "+marker.Dir+" folder writable")
	}
	number := len(r.Backlog.Items) + 1
	if r.Status == journal.Running {
		fmt.Printf("Added as task %d of run %s, which starts it in its turn.\n", number, r.ID)
	} else {
		fmt.Printf("Added as task %d of run %s; run_loop --resume %[2]s starts it.\n", number, r.ID)
	}
	return nil
}

// findBacklog is findRun for a command that only a backlog takes. instead says what to do for an ordinary run.
func findBacklog(id, instead string) (*journal.Run, error) {
	r, err := findRun(id)
	if err == nil && r.Backlog == nil {
		return nil, ui.Usage(fmt.Errorf("run %s is no backlog", r.ID), instead)
	}
	return r, err
}
