package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/saves"
)

func restoreCommand() *cobra.Command {
	const summary = "put back a save's files; by default the newest save, or the newest that holds PATH"
	var dryRun bool
	cmd := ui.Command("restore [ID] [PATH]...", summary, func(operands []string) error {
		return restore(operands, dryRun)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what it would do")
	return cmd
}

// wish is a save, or its part at the given paths.
type wish struct {
	save  saves.Save
	paths []string
}

func restore(operands []string, dryRun bool) error {
	a, err := openArchive()
	if err != nil {
		return err
	}
	wishes, err := a.wishes(operands)
	if err != nil {
		return err
	}
	for _, w := range wishes {
		err = errors.Join(err, a.grant(w, dryRun))
	}
	return err
}

// wishes finds the save for each operand, before anything is changed.
func (a archive) wishes(operands []string) ([]wish, error) {
	if len(operands) == 0 {
		if list := a.about(nil); len(list) > 0 {
			return []wish{{save: list[0]}}, nil
		}
		return nil, ui.Usage(errors.New("nothing has been saved in this workspace"), savesHint)
	}
	problem := "no save has the ID, or holds the path, %q"
	if save, found := a.withID(operands[0]); found && len(operands) == 1 {
		return []wish{{save: save}}, nil
	} else if found {
		a.list, operands, problem = []saves.Save{save}, operands[1:], "the save "+save.ID+" does not hold %q"
	}
	var wishes []wish
	for _, path := range operands {
		holders := a.about([]string{path})
		if len(holders) == 0 || path == "" {
			return nil, ui.Usage(fmt.Errorf(problem, path), savesHint)
		}
		i := slices.IndexFunc(wishes, func(w wish) bool { return w.save.ID == holders[0].ID })
		if i < 0 {
			i, wishes = len(wishes), append(wishes, wish{save: holders[0]})
		}
		wishes[i].paths = append(wishes[i].paths, a.places(path)...)
	}
	return wishes, nil
}

func (a archive) grant(w wish, dryRun bool) error {
	fmt.Printf("save %s, from before: %s\n", w.save.ID, commandOf(w.save))
	steps := saves.Steps(w.save, w.paths)
	verb := "would restore"
	var replaced saves.Save
	if !dryRun {
		var err error
		verb = "restored"
		replaced, err = a.Restore(w.save, steps)
		if err != nil {
			err = fmt.Errorf("nothing was restored, since what it replaces cannot be saved: %w", err)
			return ui.Failed(err, stateHint)
		}
	}
	failed := a.report(steps, verb)
	if len(w.paths) == 0 {
		for _, c := range w.save.Commits {
			fmt.Printf("to get back %s: %s\n", commitName(c), text.Line(a.gitCommand(c)))
		}
	}
	if len(steps) == 0 && len(w.save.Files) > 0 {
		fmt.Println("Its files are as they were then; loopguard saves lists the earlier saves.")
	}
	if w.save.Partial {
		fmt.Println("This save is partial: a limit or a failure left some files out.")
	}
	if replaced.ID != "" {
		fmt.Printf("What was there is saved; loopguard restore %s takes this back.\n", replaced.ID)
	}
	if failed > 0 {
		err := errors.New(text.Count(failed, "file") + " cannot be restored")
		return ui.Failed(err, "put that right, then run loopguard restore "+w.save.ID)
	}
	return nil
}

// report prints each file. A folder goes without saying, unless it fails or only its mode was wrong.
func (a archive) report(steps []saves.Step, verb string) (failed int) {
	for _, step := range steps {
		name := shown(string(step.Path), a.dir)
		if step.Err != nil {
			failed++
			ui.Warn(program, name+": "+step.Err.Error())
		} else if !step.Mode.IsDir() || step.Replaces {
			fmt.Println(verb, name)
		}
	}
	return failed
}

// gitCommand only adds a name, so it can lose nothing.
func (a archive) gitCommand(c saves.Commit) string {
	command := "git "
	if string(c.Repo) != a.root {
		command += "-C " + host.ShellQuote(string(c.Repo)) + " "
	}
	switch {
	case c.Stash:
		return command + "stash store -m restored " + c.ID
	case c.Branch != "":
		return command + "branch " + host.ShellQuote(c.Branch) + " " + c.ID
	}
	return fmt.Sprintf("%sbranch restored-%.7s %s", command, c.ID, c.ID)
}
