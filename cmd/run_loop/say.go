package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog/checkout"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/marker"
)

func sayCommand() *cobra.Command {
	var id string
	var item int
	run := func(words []string) error { return say(id, item, strings.TrimSpace(strings.Join(words, " "))) }
	cmd := ui.Command("say [ID] TEXT...", "tell the worker and the reviewers something, or answer a question", run)
	cmd.Flags().StringVar(&id, "run", "", "the run's `ID`; default: the latest")
	itemFlag(cmd.Flags(), &item)
	return cmd
}

// separateNote puts "--" between the flags of say or add, which may come first or last, and the text. That is the
// user's own words, and may well start with a dash.
func separateNote(args []string) []string {
	last := len(args) - 1
	isFlag := func(arg string) bool { return arg == "--run" || arg == "--item" }
	switch {
	case last < 0 || args[0] == "--" || args[0] == "--help":
		return args
	case journal.IsID(args[0]): // Other commands take the ID in this place.
		return separateNote(slices.Concat([]string{"--run"}, args))
	case isFlag(args[0]) && last > 0:
		return slices.Concat(args[:2], separateNote(args[2:]))
	case strings.HasPrefix(args[0], "--run=") || strings.HasPrefix(args[0], "--item="):
		return slices.Concat(args[:1], separateNote(args[1:]))
	case last > 1 && isFlag(args[last-1]):
		return slices.Concat(args[last-1:], separateNote(args[:last-1]))
	}
	return append([]string{"--"}, args...)
}

// say leaves a note for a run or its item, and tells the user when the worker will get it.
func say(id string, item int, note string) error {
	if note == "" {
		return ui.Mistake("there is nothing to say")
	}
	r, err := findLiveWithItem(id, item)
	if err != nil {
		return err
	}
	if r.Options.Command != nil {
		err = errors.New("this loop is another runner's, which takes no notes")
		return ui.Failed(err, "tell the user what you want changed")
	}
	if err := checkNote(r, item); err != nil {
		return err
	}
	if err := r.Inbox().Add(note, item); err != nil {
		return ui.Failed(err, "make the workspace's "+marker.Dir+" folder writable")
	}
	switch {
	case item != 0 && r.Backlog.Items[item-1].Status == journal.Done && r.Status == journal.Running:
		fmt.Printf("Noted for task %d, which has landed. The backlog revises it in its turn.\n", item)
	case item != 0 && r.Backlog.Items[item-1].Status == journal.Done:
		fmt.Printf("Noted for task %d, which has landed; run_loop --resume %s --item %[1]d revises it.\n", item, r.ID)
	case item != 0 && isOver(r, item):
		fmt.Printf("Noted for task %d; run_loop --resume %s --item %[1]d goes on with it.\n", item, r.ID)
	case r.Status == journal.Running:
		fmt.Printf("Noted for run %s. The worker gets it with its next tool result or prompt.\n", r.ID)
	case r.Status == journal.Done:
		next := r.AddIDToHint("run_loop --resume gives it a round")
		fmt.Printf("Noted for run %s, which reopens it; %s.\n", r.ID, next)
	default:
		fmt.Printf("Noted for run %s; %s.\n", r.ID, r.AddIDToHint("run_loop --resume goes on with it"))
	}
	return nil
}

// checkNote refuses a note for a backlog that no worker would ever get.
func checkNote(r *journal.Run, item int) error {
	switch {
	case r.Backlog == nil:
	case item == 0 && r.Status != journal.Running && !slices.ContainsFunc(r.Backlog.Items, journal.Item.IsLeft):
		return ui.Failed(errors.New("that work has landed, so no worker is left to tell"),
			"name a task to revise with --item N, or give a new one with run_loop add")
	case item == 0:
	case r.Backlog.Items[item-1].Ticked:
		err := fmt.Errorf("task %d is no part of run %s: %s", item, r.ID, r.Backlog.Items[item-1].Reason)
		return ui.Failed(err, "open it in the list, or give a new task with run_loop add")
	case r.Backlog.Items[item-1].OnBranch() != "":
		// A branch that is only checked out, for reading, may well be free by the time of the resume.
		if err := checkRewrite(r, item); !errors.Is(err, checkout.ErrInUse) {
			return err
		}
	}
	return nil
}
