package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
)

// onAScreen is how many entries a list shows on a terminal, and namesOnALine how many files it names for each.
const (
	onAScreen    = 20
	namesOnALine = 5
)

func historyCommand() *cobra.Command {
	const summary = "list this workspace's turns, saves, runs and restores, newest first"
	var count int
	cmd := ui.JSONCommand("history [PATH]", summary, func(paths []string, asJSON bool) error {
		return showHistory(paths, count, asJSON)
	})
	cmd.Flags().IntVarP(&count, "count", "n", 0, "only the newest `COUNT` entries; default: 20 on a terminal, else all")
	return cmd
}

// listed is an entry with the absolute paths of the files that it changed.
type listed struct {
	timeline.Entry
	changed []string
}

// entryJSON is an entry as programs see it.
type entryJSON struct {
	ID    string        `json:"id"`
	Time  time.Time     `json:"time"`
	Kind  timeline.Kind `json:"kind"`
	Label string        `json:"label"`
	Files []string      `json:"files"`
}

func showHistory(paths []string, count int, asJSON bool) error {
	if count < 0 {
		return ui.Mistake("-n must be 0 or more")
	}
	a, err := openArchive()
	if err != nil {
		return err
	}
	a.tidy()
	if count == 0 && !asJSON && ui.IsTerminal(os.Stdout) {
		count = onAScreen
	}
	list, hasMore := a.list(readable(a.Current(context.Background())), a.places(paths...), count)
	if asJSON {
		return ui.JSON(a.historyAsJSON(list))
	}
	for _, e := range list {
		printEntry(e.Entry, fmt.Sprintf("%-7s  %s%s", e.Kind, labelOf(e.Entry), a.marks(e.Entry)), a.filesOf(e))
	}
	a.printAfterHistory(list, paths, hasMore)
	return nil
}

// list returns the newest count entries that changed a selected file, or all of them if count is 0. A turn that
// changed nothing is left out.
func (a archive) list(entries []timeline.Entry, only restore.Selection, count int) (list []listed, hasMore bool) {
	for _, e := range entries {
		changed := a.changedIn(e)
		needsAChange := e.Kind == timeline.Turn || len(only) > 0
		if needsAChange && !slices.ContainsFunc(changed, only.Covers) {
			continue
		}
		if count > 0 && len(list) == count {
			return list, true
		}
		list = append(list, listed{e, changed})
	}
	return list, false
}

// changedIn lists the absolute paths of what an entry changed. A run may have worked in a checkout of its own, and
// its files are then given the paths that they have in its workspace.
func (a archive) changedIn(e timeline.Entry) []string {
	if e.Kind == timeline.Run {
		e.Spans = slices.Clone(e.Spans)
		for i := range e.Spans {
			e.Spans[i].Folder = "."
		}
	}
	return a.Changed(e)
}

// placeOf returns the absolute path of a file that has changed in this workspace.
func (a archive) placeOf(c tree.Change) string {
	return filepath.Join(a.Root, filepath.FromSlash(c.Path))
}

func (a archive) historyAsJSON(list []listed) []entryJSON {
	all := []entryJSON{}
	for _, e := range list {
		files := []string{}
		for _, path := range e.changed {
			if name, isInside := workspace.Relative(a.Root, path); isInside {
				path = name
			}
			files = append(files, path)
		}
		all = append(all, entryJSON{e.ID, e.Time, e.Kind, e.Label, files})
	}
	return all
}

// marks returns what sets a turn or a run apart, in brackets and after a space, or "".
func (a archive) marks(e timeline.Entry) string {
	var marks []string
	// The entry that is passed in has been given an end, so only the stored one shows that it has none yet.
	if stored, err := a.Get(e.ID); err == nil && stored.OpenSpan() != nil {
		marks = append(marks, "still open")
	}
	if slices.ContainsFunc(e.Spans, func(s timeline.Span) bool { return s.Late }) {
		marks = append(marks, "late checkpoint")
	}
	isTakenBack := func(s timeline.Span) bool { return s.TakenBack }
	stands := func(s timeline.Span) bool { return !s.TakenBack && !s.After.IsZero() && s.After != s.Before }
	switch {
	case !slices.ContainsFunc(e.Spans, isTakenBack):
	case slices.ContainsFunc(e.Spans, stands):
		marks = append(marks, "partly taken back")
	default:
		marks = append(marks, "taken back")
	}
	if len(marks) == 0 {
		return ""
	}
	return " " + ui.Cyan.On(os.Stdout, "("+strings.Join(marks, ", ")+")")
}

// filesOf returns one line on an entry's files. What a turn or a run removed comes first, since that is what its
// reader is most likely to be looking for.
func (a archive) filesOf(e listed) string {
	switch e.Kind {
	case timeline.Save:
		return a.heldBy(e.Entry)
	case timeline.Restore:
		return text.Few(a.shown(e.changed), namesOnALine)
	}
	changes, err := a.Changes(context.Background(), e.Entry)
	if err != nil {
		return text.Line(err.Error())
	}
	// Only a few names fit on the line, and tools add many ignored files, so those come last.
	paths := map[tree.ChangeKind][]string{}
	for _, comesLast := range []bool{false, true} {
		for _, c := range changes {
			if comesLast == (c.Ignored && c.Kind == tree.Added) {
				paths[c.Kind] = append(paths[c.Kind], a.placeOf(c))
			}
		}
	}
	var parts []string
	for _, kind := range []tree.ChangeKind{tree.Removed, tree.Changed, tree.Added} {
		if len(paths[kind]) > 0 {
			parts = append(parts, string(kind)+" "+text.Few(a.shown(paths[kind]), namesOnALine))
		}
	}
	return strings.Join(parts, "; ")
}

// printAfterHistory says why a list is empty. On a terminal it also says what can be done with one that is not.
func (a archive) printAfterHistory(list []listed, paths []string, hasMore bool) {
	switch {
	case len(list) == 0 && len(paths) > 0:
		fmt.Printf("No entry has changed %s.\n", text.Line(paths[0]))
	case len(list) == 0 && a.whyNoCheckpoints() != "":
		fmt.Printf("This workspace has no history: %s.\n", a.whyNoCheckpoints())
	case len(list) == 0:
		fmt.Println("This workspace has no history yet.")
	case ui.IsTerminal(os.Stdout):
		if hasMore {
			fmt.Println("There are older entries; name a path, or give -n COUNT.")
		}
		fmt.Println("loopguard diff ID shows an entry, rewind takes back a turn, and restore PATH brings back a file.")
	}
}
