package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/workspace/marker"
)

const (
	pollEvery = 50 * time.Millisecond
	// stopWait is how long stop waits. It covers the children's grace period, and the snapshot after them.
	stopWait = child.Grace + 25*time.Second
	forever  = time.Duration(math.MaxInt64)
)

// pollUntilOver reloads a run until it, or its item, has ended or the timeout has passed, and returns the run as it
// then is. It calls onPoll each time round.
func pollUntilOver(r *journal.Run, item int, timeout time.Duration, onPoll func()) (*journal.Run, error) {
	const mostMisses = 40 // a worker may have deleted the record, which the loop puts back
	start := time.Now()
	misses := 0
	for !isOver(r, item) && time.Since(start) < timeout {
		onPoll()
		time.Sleep(pollEvery)
		if r.ID == "" { // another runner's loop, which has a marker but no record
			if !isLive(r.Root) {
				r.Spent = r.Elapsed()
				r.Status = journal.Interrupted
				r.Reason = "it has ended, and keeps no record of how"
			}
			continue
		}
		now, err := journal.Load(r.Root, r.ID)
		misses++
		if err == nil {
			r, misses = now, 0
		} else if misses > mostMisses {
			return nil, ui.Failed(err, "loopguard status shows whether a loop is still live")
		}
	}
	return r, nil
}

func waitCommand() *cobra.Command {
	const summary = "wait for a run to end; exit 124 if the timeout comes first"
	timeout := forever
	cmd := itemCommand("wait [ID]", summary, func(id string, item int, asJSON bool) error {
		return wait(id, item, timeout, asJSON)
	})
	ui.LengthFlag(cmd, &timeout, "timeout", "wait no longer than this `DURATION`")
	return cmd
}

// wait shows a run until it, or its item, has ended. It exits 0 only if that is done, and 124 at the timeout.
func wait(id string, item int, timeout time.Duration, asJSON bool) error {
	r, err := findRunOrLoop(id)
	if err == nil {
		err = checkItem(r, item)
	}
	if err == nil {
		r, err = showUntilOver(r, item, timeout, asJSON)
	}
	switch {
	case err != nil:
		return err
	case !isOver(r, item):
		r.Hint = "it is still going; wait again"
		return reportItem(r, item, ui.ExitTimeout, asJSON)
	case isDone(r, item):
		return reportItem(r, item, 0, asJSON)
	}
	return reportItem(r, item, ui.ExitFailed, asJSON)
}

// showUntilOver is pollUntilOver with a display. There is none for --json unless stderr is a terminal, since a program
// may be reading both streams as one.
func showUntilOver(r *journal.Run, item int, timeout time.Duration, asJSON bool) (*journal.Run, error) {
	isForAProgram := asJSON && !ui.IsTerminal(os.Stderr)
	if r.Status != journal.Running || r.ID == "" || isForAProgram {
		return pollUntilOver(r, item, timeout, func() {})
	}
	display := newDisplay(asJSON)
	defer display.close()
	recent, events := r.Recent()
	if item != 0 {
		recent, events = r.ItemStream(item).Recent()
	} else {
		display.addBoard(r)
	}
	for _, e := range eventsToReplay(recent) {
		display.Saw(e)
	}
	onPoll := func() { _ = events.Read(display.Saw) } // a stream that cannot be read shows nothing
	defer onPoll()
	return pollUntilOver(r, item, timeout, onPoll)
}

// eventsToReplay picks what wait shows first: the start of the latest step, and the last few events in it.
func eventsToReplay(recent []journal.Event) (shown []journal.Event) {
	const most = 10
	for _, e := range slices.Backward(recent) {
		if e.Kind == journal.StepStarted || len(shown) < most && e.Kind != journal.Printed {
			shown = slices.Insert(shown, 0, e)
		}
		if e.Kind == journal.StepStarted {
			break
		}
	}
	return shown
}

// stop asks a run, or its item, to stop, and waits for that. It refuses inside a loop, where it would end its own
// caller.
func stop(id string, item int, asJSON bool) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: this command runs inside a loop, and stopping the loop would end the agent that asked. " +
			"End your step instead; the user can run run_loop stop from a separate terminal.")
		return ui.Exit(ui.ExitFailed)
	}
	r, err := findRunOrLoop(id)
	if err == nil {
		err = checkItem(r, item)
	}
	if err == nil && !isOver(r, item) {
		err = requestStop(r, item)
	}
	if err == nil {
		r, err = pollUntilOver(r, item, stopWait, func() {})
	}
	if err != nil {
		return err
	}
	if !isOver(r, item) {
		r.Hint = "it has been asked to stop, but has not yet; run_loop wait follows it"
		return reportItem(r, item, ui.ExitFailed, asJSON)
	}
	return reportItem(r, item, 0, asJSON)
}

// requestStop leaves a stop order for the run, and also signals its process if that is provably the loop. Seen from
// another PID namespace, the marker's pid is some other process.
func requestStop(r *journal.Run, item int) error {
	orderErr := errors.New("the marker's process cannot be identified, so it is not signalled")
	if r.ID != "" {
		// The order goes before any signal, since it is how the run tells a person's stop from a crash.
		orderErr = r.SendOrder(journal.Order{Verb: journal.Stop, Item: item})
	}
	m, ok := marker.Read(r.Root)
	marksThisRun := ok && r.Part == nil && m.Run == r.ID && (r.ID == "" || m.PID == r.PID)
	if marksThisRun && m.Lstart != "" && m.NamesItsWriter() {
		p, err := os.FindProcess(m.PID)
		if err == nil && p.Signal(syscall.SIGTERM) == nil {
			return nil
		}
	}
	if orderErr != nil {
		return ui.Failed(orderErr, "stop that loop runner where it was started")
	}
	return nil
}
