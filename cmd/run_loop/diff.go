package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/snapshot"
)

func diffCommand() *cobra.Command {
	var round int
	var stat bool
	cmd := ui.JSONCommand("diff [ID]", "show what a run, or one round, changed", func(ids []string, asJSON bool) error {
		r, err := findWithRound(cmp.Or(ids...), round)
		if err != nil {
			return err
		}
		snapshots := r.Snapshots()
		includeOpenStep(r, snapshots)
		if asJSON || stat {
			return summarise(r, snapshots, round, asJSON)
		}
		return printPatch(snapshots, r.Spans(round))
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "only the files, and how many lines")
	return roundFlag(cmd, &round)
}

// includeOpenStep ends a step that is still running with the files as they are now. Nothing is saved.
func includeOpenStep(r *journal.Run, snapshots *snapshot.Store) {
	step := r.Unclosed()
	if step == nil {
		return
	}
	if r.Status != journal.Running {
		warn(fmt.Sprintf("run_loop was killed in round %d; "+
			"that step is left out until the run is resumed or undone", r.Rounds()))
		return
	}
	now, err := snapshots.Take(context.Background())
	if err != nil {
		warn("the step that is running is left out: " + err.Error())
	}
	step.Close(now)
}

func summarise(r *journal.Run, snapshots *snapshot.Store, round int, asJSON bool) error {
	changes, err := snapshots.Changes(context.Background(), r.Spans(round))
	if err != nil {
		return err
	}
	if asJSON {
		result := r.Result()
		result.Changes = append(result.Changes[:0], changes...) // never null
		return ui.JSON(result)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	var all snapshot.Change
	for _, c := range changes {
		fmt.Fprintf(table, "%s\t%s\t%s\n", strings.ReplaceAll(text.Line(c.Path), "\t", `\t`), c.Kind, lineCounts(c))
		all.Added += c.Added
		all.Removed += c.Removed
	}
	fmt.Fprintf(table, "%s, %s\n", text.Count(len(changes), "file"), lineCounts(all))
	return table.Flush()
}

func lineCounts(c snapshot.Change) string {
	return ui.Green.On(os.Stdout, fmt.Sprint("+", c.Added)) + " " + ui.Red.On(os.Stdout, fmt.Sprint("-", c.Removed))
}

func printPatch(snapshots *snapshot.Store, spans []snapshot.Span) error {
	if !ui.IsTerminal(os.Stdout) { // exact, so that it can be applied
		return snapshots.Diff(context.Background(), os.Stdout, spans)
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(snapshots.Diff(context.Background(), writer, spans)) }()
	return copyLines(os.Stdout, reader, colourPatchLine)
}

var patchColours = []struct {
	start  string
	colour ui.Colour
}{{"diff --git ", ui.Bold}, {"@@", ui.Cyan}, {"+", ui.Green}, {"-", ui.Red}}

func colourPatchLine(line string) string {
	line = text.Escape(line)
	for _, kind := range patchColours {
		if body, whole := strings.CutSuffix(line, "\n"); whole && strings.HasPrefix(line, kind.start) {
			return kind.colour.On(os.Stdout, body) + "\n"
		}
	}
	return line
}
