package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/history"
	"loopguard/internal/history/restore"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/sys/text"
)

const savesHint = "loopguard saves --all lists every save, with its ID"

func savesCommand() *cobra.Command {
	const summary = "list the copies taken before files were removed or replaced, newest first"
	var all bool
	var toForget string
	cmd := ui.JSONCommand("saves [PATH]", summary, func(paths []string, asJSON bool) error {
		return listSaves(paths, all, asJSON)
	})
	list := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if cmd.Flags().Changed("forget") {
			return forget(toForget, paths)
		}
		return list(cmd, paths)
	}
	cmd.Flags().BoolVar(&all, "all", false, "those of every workspace")
	cmd.Flags().StringVar(&toForget, "forget", "", "erase the files of the entry with this `ID` for good; or all")
	return cmd
}

// savesAmong returns the entries that hold what a call or a restore was about to destroy.
func savesAmong(entries []timeline.Entry) []timeline.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e timeline.Entry) bool { return !history.IsSave(e) })
}

// savesHere returns the saves that were made in this workspace, or hold something of it.
func (a archive) savesHere(entries []timeline.Entry) []timeline.Entry {
	return slices.DeleteFunc(savesAmong(entries), func(e timeline.Entry) bool { return !a.Concerns(e) })
}

// savesOf returns the saves that hold something at or below a typed path.
func (a archive) savesOf(entries []timeline.Entry, path string) []timeline.Entry {
	only := a.places(path)
	isHeld := func(wish restore.Wish) bool { return wish.Want.Kind != tree.Absent && only.Covers(wish.Path) }
	return slices.DeleteFunc(savesAmong(entries), func(e timeline.Entry) bool {
		return !slices.ContainsFunc(a.VersionOf(e, only).Wishes, isHeld)
	})
}

// savedJSON is a save as programs see it.
type savedJSON struct {
	ID        string    `json:"id"`
	Time      time.Time `json:"time"`
	Command   string    `json:"command"`
	Files     []string  `json:"files"`
	Workspace string    `json:"workspace"`
	Commits   []string  `json:"commits,omitempty"`
	Partial   bool      `json:"partial,omitempty"`
}

func (a archive) savesAsJSON(list []timeline.Entry) []savedJSON {
	all := []savedJSON{}
	for _, e := range list {
		saved := savedJSON{e.ID, e.Time, e.Label, a.Held(e), string(e.Workspace), nil, e.Partial}
		for _, c := range e.Commits {
			saved.Commits = append(saved.Commits, c.ID)
		}
		all = append(all, saved)
	}
	return all
}

func listSaves(paths []string, all, asJSON bool) error {
	a, err := openArchive()
	if err != nil {
		return err
	}
	a.tidy()
	saves := savesAmong(readable(a.All()))
	list := saves
	if len(paths) > 0 {
		list = a.savesOf(saves, paths[0])
	} else if !all {
		list = a.savesHere(saves)
	}
	if asJSON {
		return ui.JSON(a.savesAsJSON(list))
	}
	for i, e := range list {
		if i == onAScreen && ui.IsTerminal(os.Stdout) {
			fmt.Printf("and %d older; name a path, or pipe this to see them all\n", len(list)-i)
			break
		}
		printEntry(e, labelOf(e), a.heldBy(e))
	}
	switch {
	case len(list) > 0:
	case len(paths) > 0:
		fmt.Printf("No save holds %s. A turn may: loopguard restore looks there too.\n", text.Line(paths[0]))
	case len(saves) > 0:
		fmt.Println("Nothing has been saved in this workspace; loopguard saves --all lists the others.")
	default:
		fmt.Println("Nothing has been saved yet.")
	}
	return nil
}

// heldBy returns one line on what a save holds.
func (a archive) heldBy(e timeline.Entry) string {
	files, folders := e, e
	files.Spans, folders.Files = nil, nil
	names := a.shown(a.Held(files))
	for _, c := range e.Commits {
		names = append(names, commitName(c))
	}
	var parts []string
	if len(names) > 0 {
		parts = append(parts, text.Few(names, namesOnALine))
	}
	if len(e.Spans) > 0 {
		parts = append(parts, a.foldersHeldBy(folders))
	}
	if len(parts) == 0 && len(e.Files) > 0 {
		return "it replaced no file, and only added some"
	}
	line := strings.Join(parts, "; ")
	if e.Partial {
		return strings.TrimSpace(line + " (not all could be saved)")
	}
	return line
}

// foldersHeldBy describes a save's checkpoints. They have every file in their folders, so only the files that a
// restore would put back are named.
func (a archive) foldersHeldBy(e timeline.Entry) string {
	var folders []string
	for _, span := range e.Spans {
		folders = append(folders, ui.Shown(e.Place(span.Folder), a.dir)+"/")
	}
	whole := "all of " + text.Few(folders, namesOnALine)
	differing := a.shown(a.Changed(e))
	if len(differing) == 0 {
		return whole + " (nothing is missing or differs now)"
	}
	return whole + " (missing or different now: " + text.Few(differing, namesOnALine) + ")"
}

func commitName(c timeline.Commit) string {
	switch {
	case c.Stash:
		return fmt.Sprintf("the stash %.7s", c.ID)
	case c.Branch != "":
		return fmt.Sprintf("the branch %s at %.7s", text.Line(c.Branch), c.ID)
	}
	return fmt.Sprintf("the commit %.7s", c.ID)
}
