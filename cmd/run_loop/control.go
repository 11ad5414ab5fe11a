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

	"loopguard/cmd/internal/ui"
	"loopguard/internal/call"
	"loopguard/internal/child"
	"loopguard/internal/journal"
	"loopguard/internal/marker"
)

const (
	pollEvery = 50 * time.Millisecond
	// stopWait covers the children's grace, and the snapshot after them.
	stopWait = child.Grace + 25*time.Second
)

// target is chosenRun for the commands that also serve a loop which another runner holds, and which has no record.
func target(flags ui.Flags, args []string) (*journal.Run, error) {
	ids, err := flags.Operands(args, 1)
	if err != nil {
		return nil, err
	}
	root, err := runsRoot()
	if err != nil {
		return nil, err
	}
	m, ok := marker.Read(root)
	switch live := ok && len(ids) == 0 && m.Live(); {
	case live && m.Run == "":
		return &journal.Run{Root: root, Status: journal.Running, Started: m.Started, Updated: cmp.Or(m.Started, time.Now()),
			Options: journal.Options{Command: []string{"another loop runner"}}}, nil
	case live:
		return load(root, m.Run)
	}
	return find(cmp.Or(ids...))
}

// follow returns the run once it has ended, or as it is after the timeout.
func follow(r *journal.Run, timeout time.Duration) (*journal.Run, error) {
	const mostMisses = 40 // a worker may have deleted the record, which the loop puts back
	for start, misses := time.Now(), 0; r.Status == journal.Running && time.Since(start) < timeout; {
		time.Sleep(pollEvery)
		if r.ID == "" {
			if !isLive(r.Root) {
				r.Status, r.Spent, r.Reason = journal.Interrupted, r.Elapsed(), "it has ended, and keeps no record of how"
			}
			continue
		}
		now, err := journal.Load(r.Root, r.ID)
		if misses++; err == nil {
			r, misses = now, 0
		} else if misses > mostMisses {
			return nil, ui.Failed(err, "loopguard status shows whether a loop is still live")
		}
	}
	return r, nil
}

func wait(flags ui.Flags, args []string) error {
	asJSON, timeout := flags.Bool("json", false, ""), time.Duration(math.MaxInt64)
	flags.Length(&timeout, "timeout")
	r, err := target(flags, args)
	if err == nil {
		r, err = follow(r, timeout)
	}
	switch {
	case err != nil:
		return err
	case r.Status == journal.Running:
		r.Hint = "it is still going; wait again"
		return conclude(r, ui.ExitTimeout, *asJSON)
	case r.Status == journal.Done:
		return conclude(r, 0, *asJSON)
	}
	return conclude(r, ui.ExitFailed, *asJSON)
}

func stop(flags ui.Flags, args []string) error {
	if call.Getenv(call.EnvRun) != "" {
		fmt.Println("Blocked: this command runs inside a loop, and stopping the loop would end the agent that asked. " +
			"End your step instead; the user can run run_loop stop from a separate terminal.")
		return ui.Exit(ui.ExitFailed)
	}
	asJSON := flags.Bool("json", false, "")
	r, err := target(flags, args)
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
		return conclude(r, ui.ExitFailed, *asJSON)
	}
	return conclude(r, 0, *asJSON)
}

// requestStop signals only a process that is provably the loop. Across a PID namespace the number means another.
func requestStop(r *journal.Run) error {
	if m, ok := marker.Read(r.Root); ok && m.Run == r.ID && m.Lstart != "" && m.NamesItsWriter() && (r.ID == "" || m.PID == r.PID) {
		if p, err := os.FindProcess(m.PID); err == nil && p.Signal(syscall.SIGTERM) == nil {
			return nil
		}
	}
	if r.ID == "" {
		return ui.Failed(errors.New("the marker's process cannot be identified, so it is not signalled"), "stop that loop runner where it was started")
	}
	return r.RequestStop()
}

func say(flags ui.Flags, args []string) error {
	if len(args) > 0 && args[0] != "--" && args[0] != "--help" {
		args = append([]string{"--"}, args...) // the note may start with a dash
	}
	words, err := flags.Operands(args, -1)
	if err != nil {
		return err
	}
	text := strings.TrimSpace(strings.Join(words, " "))
	if text == "" {
		return flags.Mistake("there is nothing to say")
	}
	r, err := target(flags, nil)
	switch {
	case err != nil:
		return err
	case r.Options.Command != nil:
		return ui.Failed(errors.New("this loop is another runner's, which takes no notes"), "tell the user what you want changed")
	case r.Status == journal.Done:
		return ui.Failed(fmt.Errorf("run %s is done, so no agent would read the note", r.ID), `start a new run with run_loop --task "..."`)
	}
	if err := r.AddNote(text); err != nil {
		return ui.Failed(err, "make the workspace's "+marker.Dir+" folder writable")
	}
	if r.Status == journal.Running {
		fmt.Printf("Noted for the next worker and reviewer of run %s.\n", r.ID)
	} else {
		fmt.Printf("Noted for run %s; run_loop --resume goes on with it.\n", r.ID)
	}
	return nil
}
