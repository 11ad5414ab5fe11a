package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/turn"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// This file holds what the commands on the history share: history, diff, rewind, saves and restore.

const historyHint = "loopguard history lists this workspace's entries, with their IDs and files"

// archive is the history, as it is seen from the folder in which the user stands.
type archive struct {
	history.History
	dir string
}

func openArchive() (archive, error) {
	root, err := here()
	if err != nil {
		return archive{}, err
	}
	h, err := openHistory(root, ui.Config(program, root).Saves)
	if err != nil {
		return archive{}, ui.Failed(err, "set HOME as it was when the agent ran")
	}
	return archive{h, workingFolder()}, nil
}

// readable returns the entries that could be read, and warns of any others.
func readable(entries []timeline.Entry, problem error) []timeline.Entry {
	if problem != nil {
		ui.Warn(program, problem.Error())
	}
	return entries
}

// tidy applies the history's limits. A sandbox may forbid that, and a list leaves out what has expired anyway.
func (a archive) tidy() { _ = a.Tidy() }

// withID finds the entry with an ID, in whichever case it was typed.
func withID(entries []timeline.Entry, id string) (timeline.Entry, bool) {
	i := slices.IndexFunc(entries, func(e timeline.Entry) bool { return strings.EqualFold(e.ID, id) })
	if i < 0 {
		return timeline.Entry{}, false
	}
	return entries[i], true
}

// splitOperands reads "[ID] [PATH]...". The first operand is an ID if an entry has it, and otherwise the entry that
// is returned has no ID.
func splitOperands(entries []timeline.Entry, operands []string) (named timeline.Entry, paths []string, err error) {
	if slices.Contains(operands, "") {
		return named, nil, ui.Mistake(`"" is neither an ID nor a path`)
	}
	if len(operands) > 0 {
		if e, found := withID(entries, operands[0]); found {
			return e, operands[1:], nil
		}
	}
	return named, operands, nil
}

// places returns what some typed paths may mean: each name itself and, if it is a link, what that leads to.
func (a archive) places(typed ...string) (places restore.Selection) {
	for _, name := range typed {
		path := workspace.Join(a.dir, name)
		places = append(places, workspace.ResolveEntry(strings.TrimSuffix(path, "/")), workspace.Resolve(path))
	}
	return slices.Compact(places)
}

// shown returns some absolute paths as the user would type them.
func (a archive) shown(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, ui.Shown(path, a.dir))
	}
	return names
}

func (a archive) telling(dryRun bool) ui.Telling {
	return ui.Telling{Program: program, Dir: a.dir, DryRun: dryRun}
}

// isOwnTurn reports whether an entry is a turn of this workspace.
func (a archive) isOwnTurn(e timeline.Entry) bool {
	return e.Kind == timeline.Turn && string(e.Workspace) == a.Root
}

// whyNoCheckpoints says why no turn in this workspace gets a checkpoint, or returns "".
func (a archive) whyNoCheckpoints() string {
	switch {
	case !a.Settings.Enabled:
		return "turns get no checkpoint, since your config has [saves] enabled = false"
	case turn.IsTooBroad(a.Root):
		return "turns get no checkpoint here, since this is the home folder or lies above it"
	}
	return ""
}

// turnsHint says where to look when this workspace has no turn to show or to take back.
func (a archive) turnsHint() string {
	if why := a.whyNoCheckpoints(); why != "" {
		return why + "; loopguard saves lists what has been saved"
	}
	return "loopguard history lists what has been recorded, and loopguard doctor tells whether the hook is on"
}

// storeFailure is the error for a history that cannot be written. Its advice is never to move the state folder, since
// that would hide the very files that the user has come for.
func (a archive) storeFailure(err error) error {
	return failure(err, "make "+a.Path()+" writable, with room on its disk, and try again")
}

// failure returns an error that exits 1. Inside a host's sandbox, the way out takes the place of the fix.
func failure(err error, fix string) error {
	if h, sandbox := host.InSandbox(); h != nil {
		wayOut := strings.ReplaceAll(sandbox.WayOut, "run_loop", program)
		fix = "this is " + h.Title + "'s sandbox, so " + wayOut + ", or have the user run it in a terminal"
	}
	// Only the text is kept, because the hint of a lower package would outrank this one.
	return ui.Failed(errors.New(err.Error()), fix)
}

// labelOf returns an entry's prompt, task or command, fit for one line.
func labelOf(e timeline.Entry) string { return text.Clip(text.Line(e.Label), 100) }

// printEntry prints one entry of a list: a line with its ID, time and title, and a line with its files.
func printEntry(e timeline.Entry, title, files string) {
	fmt.Printf("%s  %s  %s\n", ui.Yellow.On(os.Stdout, text.Line(e.ID)), e.Time.Local().Format(time.Stamp), title)
	if files != "" {
		fmt.Printf("%10s%s\n", "", files)
	}
}
