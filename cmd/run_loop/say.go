package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/loop/journal"
	"loopguard/internal/workspace/marker"
)

func sayCommand() *cobra.Command {
	var id string
	run := func(words []string) error { return say(id, strings.TrimSpace(strings.Join(words, " "))) }
	cmd := ui.Command("say TEXT...", "tell the worker and the reviewers something, or answer a question", run)
	cmd.Flags().StringVar(&id, "run", "", "the run's `ID`; default: the latest")
	return cmd
}

// protectNote puts "--" between say's one flag, which may come first or last, and a note that may hold dashes.
func protectNote(args []string) []string {
	last := len(args) - 1
	switch {
	case last < 0 || args[0] == "--" || args[0] == "--help":
		return args
	case args[0] == "--run" && last > 0:
		return slices.Concat(args[:2], protectRest(args[2:]))
	case strings.HasPrefix(args[0], "--run="):
		return slices.Concat(args[:1], protectRest(args[1:]))
	case last > 1 && args[last-1] == "--run":
		return slices.Concat(args[last-1:], protectRest(args[:last-1]))
	}
	return protectRest(args)
}

func protectRest(words []string) []string {
	if len(words) > 0 && words[0] == "--" {
		return words
	}
	return append([]string{"--"}, words...)
}

func say(id, note string) error {
	if note == "" {
		return ui.Mistake("there is nothing to say")
	}
	r, err := findLive(id)
	if err != nil {
		return err
	}
	if r.Options.Command != nil {
		err = errors.New("this loop is another runner's, which takes no notes")
		return ui.Failed(err, "tell the user what you want changed")
	}
	if err := r.Inbox().Add(note); err != nil {
		return ui.Failed(err, "make the workspace's "+marker.Dir+" folder writable")
	}
	switch r.Status {
	case journal.Running:
		fmt.Printf("Noted for run %s. The worker gets it with its next tool result or prompt.\n", r.ID)
	case journal.Done:
		fmt.Printf("Noted for run %s, which reopens it; %s.\n", r.ID, r.Name("run_loop --resume gives it a round"))
	default:
		fmt.Printf("Noted for run %s; %s.\n", r.ID, r.Name("run_loop --resume goes on with it"))
	}
	return nil
}
