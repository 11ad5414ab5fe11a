package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/workspace/marker"
)

// stopWait is how long stop waits. It covers the children's grace period, and the checkpoint after them.
const stopWait = child.Grace + 25*time.Second

// stop asks a run, or its item, to stop, and waits for that. It refuses inside a loop, where it would end its own
// caller.
func stop(id string, item int, asJSON bool) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: this command runs inside a loop, and stopping the loop would end the agent that asked. " +
			"End your step instead; the user can run run_loop stop from a separate terminal.")
		return ui.Exit(ui.ExitFailed)
	}
	r, err := findLiveWithItem(id, item)
	if err != nil {
		return err
	}
	if !isOver(r, item) {
		if err := requestStop(r, item); err != nil {
			return err
		}
	}
	r, err = pollUntilOver(r, item, stopWait, func() {})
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
	// A task's run is stopped by its order alone: its process is the whole backlog's.
	marksThisRun := ok && r.AsTask == nil && m.Run == r.ID && (r.ID == "" || m.PID == r.PID)
	if marksThisRun && m.Lstart != "" && m.WriterIsAlive() {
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
