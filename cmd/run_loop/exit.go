package main

import (
	"errors"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/agent"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/restarts"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
)

// exitOf returns the exit code for a run that has ended.
func exitOf(ended loop.Ended) int {
	switch {
	case ended.Signal != 0:
		return ui.ExitSignal + int(ended.Signal)
	case ended.Run.Status != journal.Done:
		return ui.ExitFailed
	}
	return 0
}

// withExitCode gives the errors of the packages below the codes that the manual promises.
func withExitCode(err error) error {
	// An error that already has an exit code keeps it.
	if _, decided := errors.AsType[*ui.Error](err); decided || err == nil {
		return err
	}
	_, isBusy := errors.AsType[*marker.BusyError](err)
	_, isBadAgent := errors.AsType[*agent.SpecError](err)
	code := ui.ExitFailed
	switch {
	case isBusy || errors.Is(err, store.ErrBusy):
		code = ui.ExitBusy
	case isBadAgent || errors.Is(err, loop.ErrUnwritable):
		code = ui.ExitUsage
	case errors.Is(err, restarts.ErrOpen):
		code = ui.ExitBreaker
	}
	return &ui.Error{Code: code, Err: err, Hint: hint.Of(err)}
}
