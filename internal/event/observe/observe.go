// Package observe tells the user's observer commands of an event. They run in a
// process of their own, so whatever they do, no verdict is changed or delayed.
package observe

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/text"
)

const (
	timeLimit = 10 * time.Second
	grace     = 250 * time.Millisecond
)

// Send starts the observers of event, each with payload on its stdin, and does not wait for them. The payload is masked
// on the way, so no caller has to do that.
func Send[T any](observers []config.Observer, event config.Event, payload T) error {
	byDefault := event == config.PreApproval || event == config.PostApproval
	var commands []string
	for _, o := range observers {
		if slices.Contains(o.Events, event) || len(o.Events) == 0 && byDefault {
			commands = append(commands, o.Command)
		}
	}
	if commands == nil {
		return nil
	}
	self, err := child.Self()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, commands...)
	cmd.Args[0] = child.Bystander
	child.Detach(cmd)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	// This write cannot wait on an observer: Serve reads all of it before it runs anything.
	err = errors.Join(text.WriteJSON(stdin, payload), stdin.Close())
	go func() { _ = cmd.Wait() }() // without the wait, a long run would gather zombies
	return err
}

// Serve runs the observers if this process was started by Send, and reports whether it was.
// Every program that calls Send must call it first thing.
func Serve() bool {
	if os.Args[0] != child.Bystander {
		return false
	}
	payload, err := io.ReadAll(os.Stdin)
	if err != nil || !json.Valid(payload) {
		return true
	}
	payload = maskStrings(payload)
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit-grace)
	defer cancel()
	var running sync.WaitGroup
	for _, command := range os.Args[1:] {
		// The wait keeps the job alive for what the command starts in the background. The loop's variables are unset
		// because an observer acts for the user, and is not one of the loop's agents.
		job := child.Job{Argv: child.Shell(command + "\nwait"), Stdin: bytes.NewReader(payload), Grace: grace}
		job.Unset = call.RoleVariables()
		running.Go(func() { _, _ = child.Run(ctx, job) }) // there is no one to tell of a failure
	}
	running.Wait()
	return true
}
