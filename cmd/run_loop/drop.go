package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
)

// drop takes a task out of a backlog, and reports how the backlog then stands. It exits 0 once the task is out, even
// if later tasks have had to leave the branch with it.
func drop(id string, item int, asJSON bool) error {
	if err := refuseInLoop("drop a task", "Say in your answer why it should go."); err != nil {
		return err
	}
	r, err := findBacklog(id, "run_loop undo takes its changes back")
	if err == nil {
		err = checkDrop(r, item)
	}
	if err == nil && r.Status == journal.Running && !isDropped(r, item) {
		r, err = dropLive(r, item)
	}
	if err != nil {
		return err
	}
	// A backlog that ended before it took the order is dealt with like any that has ended.
	if !isDropped(r, item) {
		return dropInSession(r, item, asJSON)
	}
	sayOfTask(item, "is dropped", asJSON)
	return reportRun(r, 0, asJSON)
}

func isDropped(r *journal.Run, item int) bool {
	return r.Backlog.Items[item-1].Status == journal.Dropped
}

// checkDrop refuses an item that is not there to drop, or whose commit may not be taken out.
func checkDrop(r *journal.Run, item int) error {
	if item == 0 {
		return ui.Usage(errors.New("no task is named"), "give its number from run_loop status, as in --item 2")
	}
	if err := checkItem(r, item); err != nil {
		return err
	}
	switch task := r.Backlog.Items[item-1]; {
	case task.Ticked:
		err := fmt.Errorf("task %d is no part of run %s: %s", item, r.ID, task.Reason)
		return ui.Usage(err, "there is nothing to do")
	case task.OnBranch() != "":
		return checkRewrite(r, item)
	}
	return nil
}

func checkRewrite(r *journal.Run, item int) error {
	if err := backlog.CheckRewrite(r, item); err != nil {
		return ui.Failed(err, hint.Of(err))
	}
	return nil
}

// dropInSession takes up a backlog that has ended, only to drop the item. That needs no agent.
func dropInSession(r *journal.Run, item int, asJSON bool) error {
	if err := checkGit(r.Root, true); err != nil {
		return err
	}
	spec := backlog.Spec{Item: item, Drop: true, Backlog: &journal.Backlog{Parallel: r.Backlog.Parallel}}
	spec.Root, spec.Resume, spec.Options = store.Name(r.Root), r.ID, r.Options
	c, display := ui.Config(program, r.Root), newDisplay(asJSON)
	ended, err := execute(spec, loop.Env{Config: &c, Watcher: eventsOnly{display}, OpenRequests: openRequests})
	display.close()
	switch {
	case ended.Run != nil && isDropped(ended.Run, item):
		ui.Report(program, err)
		sayOfTask(item, "is dropped", asJSON)
		return reportEnded(ended.Run, 0, asJSON)
	case ended.Signal != 0:
		return &ui.Error{Code: exitOf(ended), Err: errors.New("the drop was interrupted, and the branch is as it was")}
	}
	return withExitCode(err)
}

// eventsOnly shows a session's events without its heading.
type eventsOnly struct{ *display }

func (eventsOnly) Began(*journal.Run) {}

// dropLive asks a running backlog to drop the item, and returns the run once it has done so or has ended.
func dropLive(r *journal.Run, item int) (*journal.Run, error) {
	_, events := r.Recent()
	if err := r.SendOrder(journal.Order{Verb: journal.Drop, Item: item}); err != nil {
		return nil, errors.Join(errors.New("the backlog cannot be told"), err)
	}
	var refusal error
	for refusal == nil && r.Status == journal.Running && !isDropped(r, item) {
		time.Sleep(pollEvery)
		_ = events.Read(func(e journal.Event) { // Without its stream, the end of the backlog ends the wait.
			if e.Item == item && e.Kind == journal.TaskEnded && strings.HasPrefix(e.Text, backlog.NotDropped) {
				refusal = ui.Failed(fmt.Errorf("task %d was %s", item, e.Text), "")
			}
		})
		var err error
		if r, err = journal.Load(r.Root, r.ID); err != nil {
			return nil, err
		}
	}
	backlog.Reconcile(r)
	return r, refusal
}
