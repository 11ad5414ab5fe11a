package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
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
)

// follow returns the run once it has ended, or as it is after the timeout.
func follow(r *journal.Run, timeout time.Duration) (*journal.Run, error) {
	const mostMisses = 40 // a worker may have deleted the record, which the loop puts back
	start := time.Now()
	misses := 0
	for r.Status == journal.Running && time.Since(start) < timeout {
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
	timeout := time.Duration(math.MaxInt64)
	cmd := ui.JSONCommand("wait [ID]", summary, func(ids []string, asJSON bool) error {
		return wait(cmp.Or(ids...), timeout, asJSON)
	})
	ui.LengthFlag(cmd, &timeout, "timeout", "wait no longer than this `DURATION`")
	return cmd
}

func wait(id string, timeout time.Duration, asJSON bool) error {
	r, err := findLive(id)
	if err == nil {
		r, err = follow(r, timeout)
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
		r, err = follow(r, stopWait)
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
	m, ok := marker.Read(r.Root)
	isThisRuns := ok && m.Run == r.ID && (r.ID == "" || m.PID == r.PID)
	if isThisRuns && m.Lstart != "" && m.NamesItsWriter() {
		p, err := os.FindProcess(m.PID)
		if err == nil && p.Signal(syscall.SIGTERM) == nil {
			return nil
		}
	}
	if r.ID == "" {
		err := errors.New("the marker's process cannot be identified, so it is not signalled")
		return ui.Failed(err, "stop that loop runner where it was started")
	}
	return r.RequestStop()
}

func say(words []string) error {
	note := strings.TrimSpace(strings.Join(words, " "))
	if note == "" {
		return ui.Mistake("there is nothing to say")
	}
	r, err := findLive("")
	switch {
	case err != nil:
		return err
	case r.Options.Command != nil:
		err = errors.New("this loop is another runner's, which takes no notes")
		return ui.Failed(err, "tell the user what you want changed")
	case r.Status == journal.Done:
		err = fmt.Errorf("run %s is done, so no agent would read the note", r.ID)
		return ui.Failed(err, `start a new run with run_loop --task "..."`)
	}
	if err := r.AddNote(note); err != nil {
		return ui.Failed(err, "make the workspace's "+marker.Dir+" folder writable")
	}
	if r.Status == journal.Running {
		fmt.Printf("Noted for the next worker and reviewer of run %s.\n", r.ID)
	} else {
		fmt.Printf("Noted for run %s; run_loop --resume goes on with it.\n", r.ID)
	}
	return nil
}
