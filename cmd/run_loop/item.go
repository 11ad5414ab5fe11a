package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
)

// itemFlag defines --item. Without it, item stays 0, which is the whole run.
func itemFlag(flags *pflag.FlagSet, item *int) {
	flags.Func("item", "only task `N` of a backlog", func(value string) (err error) {
		*item, err = strconv.Atoi(value)
		if err != nil || *item < 1 {
			return errors.New("items count from 1")
		}
		return nil
	})
}

// itemCommand makes a subcommand that takes a run's ID, --item and --json.
func itemCommand(use, summary string, run func(id string, item int, asJSON bool) error) *cobra.Command {
	var item int
	cmd := ui.JSONCommand(use, summary, func(ids []string, asJSON bool) error {
		return run(cmp.Or(ids...), item, asJSON)
	})
	itemFlag(cmd.Flags(), &item)
	return cmd
}

// checkItem refuses an --item that the run does not have. The other functions here rely on that, and index by it.
func checkItem(r *journal.Run, item int) error {
	switch {
	case item == 0:
	case r.Backlog == nil:
		return ui.Usage(fmt.Errorf("run %s is no backlog, so it has no items", r.ID), "leave --item out")
	case item > len(r.Backlog.Items):
		count := text.Count(len(r.Backlog.Items), "item")
		return ui.Usage(fmt.Errorf("run %s has no item %d", r.ID, item), "it has "+count)
	}
	return nil
}

// findWithItem is findRun for a command that takes --item.
func findWithItem(id string, item int) (*journal.Run, error) {
	r, err := findRun(id)
	if err != nil {
		return nil, err
	}
	return r, checkItem(r, item)
}

// findLiveWithItem is findRunOrLoop for a command that takes --item.
func findLiveWithItem(id string, item int) (*journal.Run, error) {
	r, err := findRunOrLoop(id)
	if err != nil {
		return nil, err
	}
	return r, checkItem(r, item)
}

// isOver reports whether there is nothing more to wait for in a run, or in its item.
func isOver(r *journal.Run, item int) bool {
	if r.Status != journal.Running || item == 0 {
		return r.Status != journal.Running
	}
	status := r.Backlog.Items[item-1].Status
	return status != journal.Running && status != journal.Waiting
}

// isDone reports whether a run is done, or its item has landed for good or is not open in the list.
func isDone(r *journal.Run, item int) bool {
	if item == 0 {
		return r.Status == journal.Done
	}
	task := r.Backlog.Items[item-1]
	return task.Status == journal.Done && !task.IsToBeRevised || task.Ticked
}

// reportItem prints where a run or its item stands, and ends the command with exit.
func reportItem(r *journal.Run, item, exit int, asJSON bool) error {
	if item == 0 {
		return reportRun(r, exit, asJSON)
	}
	task := r.Result().Tasks[item-1]
	own, err := r.ItemRun(item)
	if err == nil {
		own.Status = task.Status
		own.Requests = openRequests(own)
	}
	result := r.ItemResult(task, own)
	switch {
	case asJSON:
		return errors.Join(ui.JSON(result), ui.Exit(exit))
	case own == nil:
		fmt.Printf("%s: run %s, task %d\n%s", task.Status, r.ID, item, field("task", short(task.Title)))
		fmt.Print(field("why", task.Reason) + field("try", task.Hint))
	default:
		fmt.Print(runReport(own, result))
	}
	return ui.Exit(exit)
}

// sayOfTask comes before the backlog's report, which starts with "failed" while any other task has not landed.
func sayOfTask(item int, what string, asJSON bool) {
	if !asJSON {
		fmt.Printf("Task %d %s. The backlog now stands as follows.\n", item, what)
	}
}
