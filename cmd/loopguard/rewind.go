package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/marker"
)

func rewindCommand() *cobra.Command {
	const summary = "take back a turn and all later ones; by default the newest that has not been taken back"
	var asked history.Rewind
	cmd := ui.Command("rewind [ID] [PATH]...", summary, func(operands []string) error {
		return rewind(context.Background(), operands, asked)
	})
	cmd.Flags().BoolVar(&asked.DryRun, "dry-run", false, "only say what it would do")
	cmd.Flags().BoolVar(&asked.Force, "force", false, "go ahead despite later edits, another branch or a merge")
	return cmd
}

func rewind(ctx context.Context, operands []string, asked history.Rewind) error {
	a, err := openArchive()
	if err != nil {
		return err
	}
	if _, isLive := marker.Over(a.Root); isLive && !asked.DryRun {
		err := errors.New("nothing was changed, since a loop is live in this workspace")
		return ui.Failed(err, "wait for it with run_loop wait, or end it with run_loop stop")
	}
	id, paths, err := a.readRewindOperands(ctx, operands)
	if err != nil {
		return err
	}
	asked.ID, asked.Only = id, a.places(paths...)
	done, err := a.Rewind(ctx, asked)
	switch {
	case errors.Is(err, history.ErrNoTurnLeft) || errors.Is(err, history.ErrNoSuchTurn):
		return ui.Usage(err, a.turnsHint())
	case errors.Is(err, history.ErrUnsaved):
		return a.storeFailure(fmt.Errorf("nothing was changed, since %w", err))
	case err != nil && done.IsEmpty():
		return failure(err, "loopguard restore PATH looks for a file in the whole history")
	}
	printTurns(done.Turns)
	if done.IsRefused {
		return a.refuse(done)
	}
	a.printRewound(done, asked, paths)
	switch {
	case err != nil: // The files are back, but the turns could not be marked.
		return a.storeFailure(err)
	case done.Failures() > 0:
		err := errors.New(text.Count(done.Failures(), "file") + " cannot be put back")
		return failure(err, "loopguard restore PATH may find another copy; if something is in the way, clear it first")
	}
	return nil
}

// readRewindOperands returns the ID of the turn that is named, if one is, and the typed paths. It refuses a path that
// none of the turns in question has changed.
func (a archive) readRewindOperands(ctx context.Context, operands []string) (id string, paths []string, err error) {
	if len(operands) == 0 {
		return "", nil, nil
	}
	entries := readable(a.Current(ctx))
	named, paths, err := splitOperands(entries, operands)
	if err != nil {
		return "", nil, err
	}
	if named.ID != "" && !a.isOwnTurn(named) {
		return "", nil, notATurn(named)
	}
	turns := slices.DeleteFunc(entries, func(e timeline.Entry) bool {
		return !a.isOwnTurn(e) || e.Time.Before(named.Time)
	})
	for _, path := range paths {
		only := a.places(path)
		switch {
		case slices.ContainsFunc(turns, func(e timeline.Entry) bool { return a.touches(e, only) }):
		case named.ID == "":
			return "", nil, unknownOperand(path)
		default:
			err := fmt.Errorf("neither turn %s nor a later one changed %q", named.ID, path)
			return "", nil, ui.Usage(err, historyHint)
		}
	}
	return named.ID, paths, nil
}

func notATurn(e timeline.Entry) error {
	err := fmt.Errorf("%s is a %s, and no turn of this workspace", e.ID, e.Kind)
	if e.Kind == timeline.Run {
		return ui.Usage(err, "run_loop undo takes a run back")
	}
	return ui.Usage(err, "loopguard restore "+e.ID+" puts its files back")
}

// touches reports whether a turn changed anything that is selected. Unlike the turn's list of files, that includes
// folders, and what its checkpoints left out.
func (a archive) touches(e timeline.Entry, only restore.Selection) bool {
	isSelected := func(edit tree.Edit) bool { return only.Covers(filepath.Join(a.Root, filepath.FromSlash(edit.Path))) }
	return slices.ContainsFunc(e.Spans, func(span timeline.Span) bool {
		if span.After.IsZero() { // It could not be given an end, and the rewind will say why.
			return true
		}
		edits, err := tree.Compare(a.Blobs(), span.Span)
		return err != nil || slices.ContainsFunc(edits, isSelected)
	})
}

func printTurns(turns []timeline.Entry) {
	for _, e := range turns {
		age := text.Length(time.Since(e.Time).Round(time.Second))
		fmt.Printf("turn %s, %s ago: %s\n", text.Line(e.ID), age, labelOf(e))
	}
}

// refuse names everything that has stopped a rewind.
func (a archive) refuse(done history.Rewound) error {
	for _, objection := range done.Objections {
		ui.Warn(program, objection)
	}
	for _, name := range a.shown(done.Conflicts) {
		ui.Warn(program, "conflict: "+name+" has been edited since")
	}
	fix := "--force goes ahead all the same, and first saves what it replaces"
	if len(done.Objections) == 0 {
		fix = "name the paths to take back; or " + fix
	}
	return ui.Failed(errors.New("nothing was changed"), fix)
}

func (a archive) printRewound(done history.Rewound, asked history.Rewind, paths []string) {
	for _, objection := range done.Objections {
		fmt.Println("Forced, although " + text.Line(objection) + ".")
	}
	for _, name := range a.shown(done.Conflicts) {
		fmt.Println("Forced, although " + name + " has been edited since.")
	}
	telling := a.telling(asked.DryRun)
	telling.Holder = func(path string) string { return a.holderOf(path, done.Turns) }
	ui.PrintOutcome(done.Outcome, telling)

	named := pathsIn(done.Plan)
	if len(named) == 0 {
		fmt.Println("There is nothing to take back.")
	}
	for _, path := range paths {
		if len(named) > 0 && !slices.ContainsFunc(named, a.places(path).Covers) {
			fmt.Printf("There was nothing to take back in %s; loopguard history PATH shows which turns changed it.\n",
				text.Line(path))
		}
	}
	for _, remark := range done.Remarks {
		fmt.Println("Note: " + text.Line(remark) + ".")
	}
	if len(done.Commits) > 0 {
		fmt.Println("Rewind never moves HEAD, so these commits stay:")
	}
	for _, commit := range done.Commits {
		fmt.Println("  " + text.Line(commit))
	}
}

// pathsIn lists every path of which a plan has something to say.
func pathsIn(plan *restore.Plan) (paths []string) {
	for _, step := range plan.Steps {
		paths = append(paths, step.Path)
	}
	for _, move := range plan.Moves {
		paths = append(paths, move.To)
	}
	for _, note := range slices.Concat(plan.Spared, plan.Left, plan.Lost) {
		paths = append(paths, note.Path)
	}
	return paths
}

// holderOf returns the ID of the earliest of some turns that changed a file. It returns "" if that turn made the
// file, since there is then nothing to restore.
func (a archive) holderOf(path string, turns []timeline.Entry) string {
	only := restore.Selection{path}
	for _, e := range slices.Backward(turns) {
		if !a.touches(e, only) {
			continue
		}
		if a.VersionOf(e, only).Holds() {
			return e.ID
		}
		break
	}
	return ""
}
