package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/saves"
)

const savesHint = "loopguard saves --all lists every save, with its ID"

func savesCommand() *cobra.Command {
	const summary = "list the copies taken before files were removed or replaced, newest first"
	var all bool
	var forget string
	cmd := ui.JSONCommand("saves [PATH]", summary, func(paths []string, asJSON bool) error {
		return listSaves(paths, all, asJSON)
	})
	list := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if cmd.Flags().Changed("forget") {
			return forgetSaves(append([]string{forget}, paths...))
		}
		return list(cmd, paths)
	}
	cmd.Flags().BoolVar(&all, "all", false, "those of every workspace")
	cmd.Flags().StringVar(&forget, "forget", "", "delete the save with this `ID` for good; or all")
	return cmd
}

// archive is the store, as seen from the user's folder.
type archive struct {
	saves.Store
	dir, root string
	list      []saves.Save
}

func openArchive() (a archive, err error) {
	a.root, err = here()
	if err != nil {
		return a, err
	}
	a.dir = workingFolder()
	a.Store, err = saves.Open(ui.Config(program, a.root).Saves)
	if err != nil {
		return a, ui.Failed(err, stateHint)
	}
	_ = a.Prune() // a sandbox may forbid it, and the list leaves out what has expired
	a.list, err = a.List()
	if err != nil {
		ui.Warn(program, err.Error())
	}
	return a, nil
}

// places is what a typed path may mean: the entry itself and, if it is a link, what that leads to.
func (a archive) places(typed string) []string {
	path := workspace.Join(a.dir, typed)
	return []string{workspace.ResolveEntry(strings.TrimSuffix(path, "/")), workspace.Resolve(path)}
}

// about lists the saves that hold all of the typed paths or, without any, those of this workspace.
func (a archive) about(typed []string) []saves.Save {
	return slices.DeleteFunc(slices.Clone(a.list), func(s saves.Save) bool {
		lacks := func(path string) bool { return !slices.ContainsFunc(a.places(path), s.Holds) }
		return len(typed) == 0 && !s.Concerns(a.root) || slices.ContainsFunc(typed, lacks)
	})
}

func (a archive) withID(id string) (saves.Save, bool) {
	i := slices.IndexFunc(a.list, func(s saves.Save) bool { return strings.EqualFold(s.ID, id) })
	if i < 0 {
		return saves.Save{}, false
	}
	return a.list[i], true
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

func savesAsJSON(list []saves.Save) []savedJSON {
	all := []savedJSON{}
	for _, s := range list {
		saved := savedJSON{s.ID, s.Time, s.Command, s.Paths(), string(s.Workspace), nil, s.Partial}
		for _, c := range s.Commits {
			saved.Commits = append(saved.Commits, c.ID)
		}
		all = append(all, saved)
	}
	return all
}

func listSaves(paths []string, all, asJSON bool) error {
	const onAScreen = 20
	a, err := openArchive()
	if err != nil {
		return err
	}
	list := a.about(paths)
	if all && len(paths) == 0 {
		list = a.list
	}
	if asJSON {
		return ui.JSON(savesAsJSON(list))
	}
	for i, s := range list {
		if i == onAScreen && ui.IsTerminal(os.Stdout) {
			fmt.Printf("and %d older; name a path, or pipe this to see them all\n", len(list)-i)
			break
		}
		fmt.Printf("%s  %s  %s\n", ui.Yellow.On(os.Stdout, s.ID), s.Time.Local().Format(time.Stamp), commandOf(s))
		fmt.Printf("%10s%s\n", "", contentsOf(s, a.dir))
	}
	switch {
	case len(list) > 0:
	case len(paths) > 0:
		fmt.Printf("No save holds %s.\n", text.Line(paths[0]))
	case len(a.list) > 0:
		fmt.Println("Nothing has been saved in this workspace; loopguard saves --all lists the others.")
	default:
		fmt.Println("Nothing has been saved yet.")
	}
	return nil
}

func commandOf(s saves.Save) string { return text.Clip(text.Line(s.Command), 100) }

// contentsOf is one line on what a save holds.
func contentsOf(s saves.Save, dir string) string {
	var names []string
	for _, path := range s.Paths() {
		names = append(names, shown(path, dir))
	}
	for _, c := range s.Commits {
		names = append(names, commitName(c))
	}
	if s.Partial {
		return text.Few(names, 5) + " (not all could be saved)"
	}
	return text.Few(names, 5)
}

func commitName(c saves.Commit) string {
	switch {
	case c.Stash:
		return fmt.Sprintf("the stash %.7s", c.ID)
	case c.Branch != "":
		return fmt.Sprintf("the branch %s at %.7s", text.Line(c.Branch), c.ID)
	}
	return fmt.Sprintf("the commit %.7s", c.ID)
}

// shown is a path as a person in dir would type it.
func shown(path, dir string) string {
	if name, below := workspace.Relative(dir, path); below && dir != filepath.Dir(dir) {
		path = name
	}
	return text.Line(path)
}

func forgetSaves(ids []string) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: only a person may forget a save, and this was run from inside a loop.")
		return ui.Exit(ui.ExitFailed)
	}
	a, err := openArchive()
	if err != nil {
		return err
	}
	if len(ids) > 1 {
		return ui.Mistake("--forget takes one ID, or all, and no path")
	}
	save, found := a.withID(ids[0])
	count := 1
	switch {
	case ids[0] == "all":
		count, err = len(a.list), a.ForgetAll()
	case found:
		err = a.Forget(save.ID)
	default:
		return ui.Usage(errors.New("no save has the ID "+text.Quote(ids[0])), savesHint)
	}
	if err != nil {
		return ui.Failed(err, "try again when no agent is saving; or "+stateHint)
	}
	fmt.Printf("Forgot %s.\n", text.Count(count, "save"))
	return nil
}
