package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/runs"
)

func listCommand() *cobra.Command {
	var all bool
	cmd := ui.JSONCommand("list", "list this workspace's runs", func(_ []string, asJSON bool) error {
		return listRuns(all, asJSON)
	})
	cmd.Flags().BoolVar(&all, "all", false, "those of every workspace, with what needs a person first")
	return cmd
}

// resultsIn returns the results of a workspace's runs. A run that cannot be read gets a warning, and is left out.
func resultsIn(root string) (results []journal.Result) {
	for _, id := range journal.IDs(root) {
		r, err := journal.Load(root, id)
		if err != nil {
			warn(err.Error())
			continue
		}
		backlog.Reconcile(r)
		// A run that wrapped another loop runner has no task, so its command is shown instead.
		r.Options.Task = cmp.Or(r.Options.Task, strings.Join(r.Options.Command, " "))
		results = append(results, r.Result())
	}
	return results
}

// listRuns prints this workspace's runs, oldest first. With all it prints every workspace's, and those that need a
// person come first.
func listRuns(all, asJSON bool) error {
	root, err := runsRoot()
	if err != nil {
		return err
	}
	results := append([]journal.Result{}, resultsIn(root)...)
	for _, home := range runs.All() {
		if other := home.Root(); all && other != root && other != "" {
			results = append(results, resultsIn(other)...)
		}
	}
	rank := func(r journal.Result) int {
		if all && r.Needs != nil {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(results, func(a, b journal.Result) int {
		return cmp.Or(rank(a)-rank(b), a.Started.Compare(b.Started))
	})
	if asJSON {
		return ui.JSON(results)
	}
	if len(results) == 0 {
		fmt.Println("No run has been started here.")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, r := range results {
		cells := columns(r)
		if all {
			cells = append(cells, text.Line(r.Workspace))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// columns returns a run's row in the list. A tab in the task is replaced, because it would start a new column.
func columns(r journal.Result) []string {
	task, _, _ := strings.Cut(r.Task, "\n")
	task = text.Clip(text.Line(strings.ReplaceAll(task, "\t", " ")), 60)
	price := "-"
	if r.Cost > 0 {
		price = fmt.Sprintf("$%.2f", r.Cost)
	}
	took := text.Length(time.Duration(r.Seconds * float64(time.Second)))
	files := text.Count(len(r.Changes), "file")
	return []string{text.Line(r.ID), outcome(r), text.Count(r.Rounds, "round"), took, price, files, task}
}
