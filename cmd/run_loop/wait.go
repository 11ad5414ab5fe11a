package main

import (
	"math"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/loop/journal"
)

const (
	pollEvery = 50 * time.Millisecond
	forever   = time.Duration(math.MaxInt64)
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
	backlog.Reconcile(r)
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
	r, err := findLiveWithItem(id, item)
	if err != nil {
		return err
	}
	r, err = showUntilOver(r, item, timeout, asJSON)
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
	// One last read shows the events that came between the last poll and the run's end.
	defer onPoll()
	return pollUntilOver(r, item, timeout, onPoll)
}

// eventsToReplay picks what wait shows first: the start of the latest step, and the last few events in it.
func eventsToReplay(recent []journal.Event) (shown []journal.Event) {
	const most = 10
	for _, e := range slices.Backward(recent) {
		if e.Kind == journal.RunEnded { // What came before belongs to an earlier session.
			return shown
		}
		if e.Kind == journal.StepStarted {
			return slices.Insert(shown, 0, e)
		}
		if len(shown) < most && e.Kind != journal.Printed {
			shown = slices.Insert(shown, 0, e)
		}
	}
	return shown
}
