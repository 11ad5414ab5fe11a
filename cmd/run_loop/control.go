package main

import (
	"cmp"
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

// follow returns the run once it has ended, or as it is after the timeout. It calls look again and again meanwhile.
func follow(r *journal.Run, timeout time.Duration, look func()) (*journal.Run, error) {
	const mostMisses = 40 // a worker may have deleted the record, which the loop puts back
	start := time.Now()
	misses := 0
	for r.Status == journal.Running && time.Since(start) < timeout {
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
	cmd := ui.JSONCommand("wait [ID]", summary, func(ids []string, asJSON bool) error {
		return wait(cmp.Or(ids...), timeout, asJSON)
	})
	ui.LengthFlag(cmd, &timeout, "timeout", "wait no longer than this `DURATION`")
	return cmd
}

func wait(id string, timeout time.Duration, asJSON bool) error {
	r, err := findLive(id)
	if err == nil {
		r, err = watch(r, timeout, asJSON)
	}
	switch {
	case err != nil:
		return err
	case r.Status == journal.Running:
		r.Hint = "it is still going; wait again"
		return conclude(r, ui.ExitTimeout, asJSON)
	case r.Status == journal.Done:
		return conclude(r, 0, asJSON)
	}
	return conclude(r, ui.ExitFailed, asJSON)
}

// watch is follow with a display. It leaves a program that reads JSON, perhaps from both streams, alone.
func watch(r *journal.Run, timeout time.Duration, asJSON bool) (*journal.Run, error) {
	if r.Status != journal.Running || r.ID == "" || asJSON && !ui.IsTerminal(os.Stderr) {
		return follow(r, timeout, func() {})
	}
	display := newDisplay(asJSON)
	defer display.close()
	recent, events := r.Recent()
	for _, e := range catchUp(recent) {
		display.Saw(e)
	}
	look := func() { _ = events.Read(display.Saw) } // a stream that cannot be read shows nothing
	defer look()
	return follow(r, timeout, look)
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

func stop(ids []string, asJSON bool) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: this command runs inside a loop, and stopping the loop would end the agent that asked. " +
			"End your step instead; the user can run run_loop stop from a separate terminal.")
		return ui.Exit(ui.ExitFailed)
	}
	r, err := findLive(cmp.Or(ids...))
	if err == nil && r.Status == journal.Running {
		err = requestStop(r)
	}
	if err == nil {
		r, err = follow(r, stopWait, func() {})
	}
	if err != nil {
		return err
	}
	if r.Status == journal.Running {
		r.Hint = "it has been asked to stop, but has not yet; run_loop wait follows it"
		return conclude(r, ui.ExitFailed, asJSON)
	}
	return conclude(r, 0, asJSON)
}

// requestStop signals only a process that is provably the loop. Across a PID namespace the number means another.
func requestStop(r *journal.Run) error {
	asked := errors.New("the marker's process cannot be identified, so it is not signalled")
	if r.ID != "" {
		asked = r.RequestStop() // before any signal, since it also tells a person's stop from a crash
	}
	m, ok := marker.Read(r.Root)
	isThisRuns := ok && m.Run == r.ID && (r.ID == "" || m.PID == r.PID)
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
