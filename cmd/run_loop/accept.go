package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
)

// accept answers a run, or a task, that needs a person's word for its work, and finishes it without a worker.
func accept(id string, item int, asJSON bool) error {
	if err := refuseToAcceptInLoop(); err != nil {
		return err
	}
	r, err := findWithItem(id, item)
	if err == nil && r.Backlog != nil && item == 0 {
		item, err = onlyItemToAccept(r)
	}
	if err != nil {
		return err
	}
	if r.Backlog != nil && r.Status == journal.Running && needsOf(r, item).CanBeAccepted() {
		return acceptLive(r, item, asJSON)
	}
	f := &runFlags{json: asJSON, has: func(string) bool { return false }}
	if err := f.checkResumable(r); err != nil {
		return err
	}
	if !needsOf(r, item).CanBeAccepted() {
		return nothingToAccept(r)
	}
	spec := backlog.Spec{Item: item}
	spec.Root, spec.Resume, spec.Options, spec.Accept = store.Name(r.Root), r.ID, r.Options, true
	if r.Backlog != nil {
		spec.Backlog = &journal.Backlog{Parallel: r.Backlog.Parallel}
	}
	c := ui.Config(program, r.Root)
	return reportBreaker(r, asJSON, launch(f, spec, &c))
}

func refuseToAcceptInLoop() error {
	const instead = "Say in your answer why the work is right; the user can then run run_loop accept."
	return refuseInLoop("accept its work", instead)
}

// refuseInLoop keeps a loop's own agents from deciding for the user, also where no hook guards them.
func refuseInLoop(what, instead string) error {
	if call.Getenv(call.EnvRun) == "" {
		return nil
	}
	fmt.Fprintf(os.Stderr, "Blocked: this command runs inside a loop, and a loop's own agents may not %s. %s\n",
		what, instead)
	return ui.Exit(ui.ExitFailed)
}

// needsOf returns what a run, or its item, needs from a person, or nil.
func needsOf(r *journal.Run, item int) *journal.Needs {
	if item == 0 {
		return r.Needs
	}
	return r.Backlog.Items[item-1].Needs
}

func nothingToAccept(r *journal.Run) error {
	return ui.Usage(fmt.Errorf("%w in run %s", journal.ErrNothingToAccept, r.ID),
		"accept answers changed checks, or a worker that found nothing to change; run_loop status "+r.ID+
			" shows where it stands")
}

// onlyItemToAccept returns the one task of a backlog that waits to be accepted. Each of several needs its own answer.
func onlyItemToAccept(r *journal.Run) (int, error) {
	waiting := slices.DeleteFunc(slices.Clone(r.Backlog.Items), func(item journal.Item) bool {
		return !item.Needs.CanBeAccepted()
	})
	switch len(waiting) {
	case 0:
		return 0, nothingToAccept(r)
	case 1:
		return waiting[0].Item, nil
	}
	return 0, ui.Usage(fmt.Errorf("%d tasks of run %s wait to be accepted", len(waiting), r.ID),
		fmt.Sprintf("name one, as in run_loop accept %s --item %d", r.ID, waiting[0].Item))
}

// acceptLive passes the answer to a backlog that is still running, and follows that to its end.
func acceptLive(r *journal.Run, item int, asJSON bool) error {
	if err := r.SendOrder(journal.Order{Verb: journal.Accept, Item: item}); err != nil {
		return errors.Join(errors.New("the backlog cannot be told"), err)
	}
	return wait(r.ID, 0, forever, asJSON)
}
