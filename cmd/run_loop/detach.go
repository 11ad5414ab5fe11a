package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/backlog"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/runs"
)

// detachedArg is the argument with which run_loop starts itself again for --detach. The new process gets the run's spec
// on stdin, which keeps the task out of the process list, and answers once on stdout.
const detachedArg = "detached-run"

// handshake is the detached process's answer: the run, once it holds the marker, or the error that kept it from
// starting.
type handshake struct {
	Run           *journal.Run
	Code          int
	Message, Hint string
}

// detach starts a run in the background, and returns once it has begun or has failed to.
func detach(spec backlog.Spec, asJSON bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var request bytes.Buffer
	if err := text.WriteJSON(&request, spec); err != nil {
		return err
	}
	cmd := exec.Command(self, detachedArg)
	cmd.Stdin = &request
	child.Detach(cmd)
	answer, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	var h handshake
	if err == nil {
		err = json.NewDecoder(answer).Decode(&h)
	}
	switch {
	case err != nil:
		return ui.Failed(fmt.Errorf("the detached run did not start: %w", err), "run it without --detach to see why")
	case h.Run == nil:
		return &ui.Error{Code: h.Code, Err: errors.New(h.Message), Hint: h.Hint}
	}
	// A run's Root and Home are not a part of its JSON, so the handshake lacks them.
	h.Run.Root = string(spec.Root)
	h.Run.Home = runs.Find(h.Run.Root)
	if asJSON {
		return ui.JSON(h.Run.Result())
	}
	fmt.Print(heading(h.Run))
	fmt.Println(h.Run.AddIDToHint("It goes on in the background. Follow it with: run_loop wait --timeout 90s"))
	return nil
}

// runDetached is the other end of detach.
func runDetached() error {
	var spec backlog.Spec
	if err := json.NewDecoder(os.Stdin).Decode(&spec); err != nil {
		return ui.Usage(errors.New(detachedArg+" is for run_loop's own use"), "use --detach")
	}
	c, _ := config.Load(string(spec.Root), host.IsAgent) // the process that started this one has reported the problems
	ended, err := execute(spec, loop.Env{Config: &c, Watcher: handshakeWatcher{}, OpenRequests: openRequests})
	// A run that began has already sent its handshake.
	if ended.Run != nil {
		return ui.Exit(exitOf(ended))
	}
	failure := &ui.Error{Code: ui.ExitFailed}
	errors.As(withExitCode(err), &failure)
	return ui.JSON(handshake{Code: failure.Code, Message: err.Error(), Hint: failure.Hint})
}

// handshakeWatcher is the Watcher of a detached run. It sends the handshake, and shows nothing else.
type handshakeWatcher struct{}

func (handshakeWatcher) Began(r *journal.Run) { _ = ui.JSON(handshake{Run: r}) } // the run goes on if no one is reading
func (handshakeWatcher) Saw(journal.Event)    {}
