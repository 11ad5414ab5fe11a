package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
)

func diffCommand() *cobra.Command {
	const summary = "show what an entry of the history changed; by default the newest turn"
	var stat bool
	cmd := ui.Command("diff [ID] [PATH]...", summary, func(operands []string) error {
		return showDiff(context.Background(), operands, stat)
	})
	cmd.Flags().BoolVar(&stat, "stat", false, "only the files, and how many lines")
	return cmd
}

func showDiff(ctx context.Context, operands []string, stat bool) error {
	a, err := openArchive()
	if err != nil {
		return err
	}
	entries := readable(a.Current(ctx))
	e, paths, err := splitOperands(entries, operands)
	if err == nil && e.ID == "" {
		e, err = a.newestTurn(entries, paths)
	}
	if err != nil {
		return err
	}
	changes, err := a.changesAt(ctx, e, paths)
	if err != nil {
		return err
	}
	// What is piped is the patch alone.
	if ui.IsTerminal(os.Stdout) {
		fmt.Printf("%s %s: %s%s\n", e.Kind, ui.Yellow.On(os.Stdout, text.Line(e.ID)), labelOf(e), a.marks(e))
	}
	contents := a.Contents()
	if stat {
		contents.CountLines(ctx, changes)
		return ui.PrintStat(changes)
	}
	return ui.PrintPatch(func(w io.Writer) error {
		for _, change := range changes {
			if _, err := io.WriteString(w, contents.Patch(ctx, change)); err != nil {
				return err
			}
		}
		return nil
	})
}

// newestTurn finds the newest turn that changed one of the typed paths or, without any, that changed anything.
func (a archive) newestTurn(entries []timeline.Entry, paths []string) (timeline.Entry, error) {
	only := a.places(paths...)
	for _, e := range entries {
		if a.isOwnTurn(e) && slices.ContainsFunc(a.Changed(e), only.Covers) {
			return e, nil
		}
	}
	if len(paths) > 0 {
		return timeline.Entry{}, unknownOperand(paths[0])
	}
	return timeline.Entry{}, ui.Usage(errors.New("no turn has changed anything in this workspace"), a.turnsHint())
}

// unknownOperand is the error for an operand of diff or rewind that could have been an ID or a path.
func unknownOperand(operand string) error {
	return ui.Usage(fmt.Errorf("no turn has the ID, or has changed the path, %q", operand), historyHint)
}

// changesAt returns what an entry changed at or below the typed paths. A path with no change is an error, since it is
// more likely to be mistyped than meant.
func (a archive) changesAt(ctx context.Context, e timeline.Entry, paths []string) ([]tree.Change, error) {
	changes, err := a.Changes(ctx, e)
	if err != nil {
		err = fmt.Errorf("%s %s cannot be compared: %w", e.Kind, e.ID, err)
		return nil, failure(err, "loopguard restore --dry-run "+e.ID+" lists the files that it has")
	}
	for _, path := range paths {
		only := a.places(path)
		if !slices.ContainsFunc(changes, func(c tree.Change) bool { return only.Covers(a.placeOf(c)) }) {
			return nil, ui.Usage(fmt.Errorf("%s %s did not change %q", e.Kind, e.ID, path), historyHint)
		}
	}
	only := a.places(paths...)
	return slices.DeleteFunc(changes, func(c tree.Change) bool { return !only.Covers(a.placeOf(c)) }), nil
}
