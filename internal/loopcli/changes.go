package loopcli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"loopguard/internal/loop"
	"loopguard/internal/snapshot"
	"loopguard/internal/ui"
)

func diff(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	r, round, err := chosenRound(flags, args)
	if err != nil {
		return err
	}
	snapshots, spans := snapshot.Open(r.Root), r.Spans(round)
	if *asJSON {
		result := r.Result()
		changes, err := snapshots.Changes(spans)
		if result.Changes = append(result.Changes[:0], changes...); err != nil {
			return err
		}
		return ui.JSON(result)
	}
	if !ui.IsTerminal(os.Stdout) { // exact, so that it can be applied
		return snapshots.Diff(os.Stdout, spans)
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(snapshots.Diff(writer, spans)) }()
	return copyEscaped(os.Stdout, reader)
}

func undo(flags ui.Flags, args []string) error {
	r, round, err := chosenRound(flags, args)
	if err != nil {
		return err
	}
	files, err := loop.Undo(r, round)
	if _, conflict := errors.AsType[*snapshot.ConflictError](err); conflict {
		return ui.Failed(fmt.Errorf("nothing was undone, because of a conflict: %w", err),
			"undo later rounds or runs first, or take the change back by hand: run_loop diff shows it")
	}
	for _, file := range files {
		fmt.Println("restored " + ui.Line(file))
	}
	if len(files) == 0 && err == nil {
		fmt.Println("There is nothing to undo.")
	}
	return err
}
