package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/journal"
	"loopguard/internal/loop"
	"loopguard/internal/snapshot"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

func diff(flags ui.Flags, args []string) error {
	asJSON := flags.Bool("json", false, "")
	r, round, err := chosenRound(flags, args)
	if err != nil {
		return err
	}
	if r.Unclosed() != nil && r.Status != journal.Running {
		warn(fmt.Sprintf("run_loop was killed during the work of round %d; that step is left out until the run is resumed or undone", r.Rounds()))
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
	files, err := loop.Undo(r.Root, r.ID, round)
	if _, conflict := errors.AsType[*snapshot.ConflictError](err); conflict {
		return ui.Failed(fmt.Errorf("nothing was undone, because of a conflict: %w", err),
			"if a later round or run made them, undo that first; if you or the verify command did, run_loop diff shows what to take back by hand")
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
