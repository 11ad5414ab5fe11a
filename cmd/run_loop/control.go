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
	// stopWait covers the children's grace, and the snapshot after them.
	stopWait = child.Grace + 25*time.Second
	forever  = time.Duration(math.MaxInt64)
)

// follow returns the run once it, or its item, has ended; or as it is after the timeout.
// It calls look again and again meanwhile.
func follow(r *journal.Run, item int, timeout time.Duration, look func()) (*journal.Run, error) {
	const mostMisses = 40 // a worker may have deleted the record, which the loop puts back
	start := time.Now()
	misses := 0
	for !isOver(r, item) && time.Since(start) < timeout {
		look()
		time.Sleep(pollEvery)
		if r.ID == "" {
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

func wait(id string, item int, timeout time.Duration, asJSON bool) error {
	r, err := findLive(id)
	if err == nil {
		err = checkItem(r, item)
	}
	if err == nil {
		r, err = watch(r, item, timeout, asJSON)
	}
	switch {
	case err != nil:
		return err
	case !isOver(r, item):
		r.Hint = "it is still going; wait again"
		return concludeItem(r, item, ui.ExitTimeout, asJSON)
	case isDone(r, item):
		return concludeItem(r, item, 0, asJSON)
	}
	return concludeItem(r, item, ui.ExitFailed, asJSON)
}

// watch is follow with a display. It leaves a program that reads JSON, perhaps from both streams, alone.
func watch(r *journal.Run, item int, timeout time.Duration, asJSON bool) (*journal.Run, error) {
	if r.Status != journal.Running || r.ID == "" || asJSON && !ui.IsTerminal(os.Stderr) {
		return follow(r, item, timeout, func() {})
	}
	display := newDisplay(asJSON)
	defer display.close()
	recent, events := r.Recent()
	if item != 0 {
		recent, events = r.ItemStream(item).Recent()
	} else {
		display.follow(r)
	}
	for _, e := range catchUp(recent) {
		display.Saw(e)
	}
	look := func() { _ = events.Read(display.Saw) } // a stream that cannot be read shows nothing
	defer look()
	return follow(r, item, timeout, look)
}

// catchUp is the start of the latest step, and the last few things in it.
func catchUp(recent []journal.Event) (shown []journal.Event) {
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

func stop(id string, item int, asJSON bool) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: this command runs inside a loop, and stopping the loop would end the agent that asked. " +
			"End your step instead; the user can run run_loop stop from a separate terminal.")
		return ui.Exit(ui.ExitFailed)
	}
	r, err := findLive(id)
	if err == nil {
		err = checkItem(r, item)
	}
	if err == nil && !isOver(r, item) {
		err = requestStop(r, item)
	}
	if err == nil {
		r, err = follow(r, item, stopWait, func() {})
	}
	if err != nil {
		return err
	}
	if !isOver(r, item) {
		r.Hint = "it has been asked to stop, but has not yet; run_loop wait follows it"
		return concludeItem(r, item, ui.ExitFailed, asJSON)
	}
	return concludeItem(r, item, 0, asJSON)
}

// requestStop signals only a process that is provably the loop. Across a PID namespace the number means another.
func requestStop(r *journal.Run, item int) error {
	asked := errors.New("the marker's process cannot be identified, so it is not signalled")
	if r.ID != "" {
		// Before any signal, since it also tells a person's stop from a crash.
		asked = r.SendOrder(journal.Order{Verb: journal.Stop, Item: item})
	}
	m, ok := marker.Read(r.Root)
	isThisRuns := ok && r.Part == nil && m.Run == r.ID && (r.ID == "" || m.PID == r.PID)
	if isThisRuns && m.Lstart != "" && m.NamesItsWriter() {
		p, err := os.FindProcess(m.PID)
		if err == nil && p.Signal(syscall.SIGTERM) == nil {
			return nil
		}
	}
	if asked != nil {
		return ui.Failed(asked, "stop that loop runner where it was started")
	}
	return nil
}
