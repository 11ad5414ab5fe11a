// Package turn gives each turn a checkpoint at both ends.
//
// The hook must stay quick, so it only queues an event and starts a worker in the background. Workers take turns under
// the workspace's lock, and handle the events in order. One that is killed leaves its event to the next.
//
// A workspace has at most one open turn, so its turns form a line that can be taken back from the end.
package turn

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"loopguard/internal/history/timeline"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// eventKind is the moment of a turn that an event tells of.
type eventKind string

const (
	prompted  eventKind = "prompt"
	firstCall eventKind = "call"
	stopped   eventKind = "stop"
	// gaveUp says that the hook has let a first call run, although its event had not been handled.
	gaveUp eventKind = "gave up"
)

// event is what the hook tells a worker.
type event struct {
	V            store.Version `json:"v"`
	Kind         eventKind     `json:"kind"`
	Time         time.Time     `json:"time"`
	Conversation string        `json:"conversation"`
	Host         string        `json:"host"`
	Label        string        `json:"label,omitempty"`
	// Wait is how long the hook waits for the event to be handled.
	Wait time.Duration `json:"wait_ns,omitempty"`
	// Before is what the conversation had done until a prompt, since its next call overwrites that.
	Before activity `json:"before,omitzero"`
}

// Hook is the hook's side of one conversation.
type Hook struct {
	notes notes
	host  string
	// worker is the command line that runs Work, less the workspace.
	worker []string
}

// NewHook returns the hook's side of a conversation. It does no I/O.
func NewHook(conversation, host string, worker []string) (Hook, error) {
	dir, err := timeline.Dir()
	own := notesOf(filepath.Join(dir, turnsFolder), store.Digest(conversation))
	return Hook{notes: own, host: host, worker: worker}, err
}

// Prompted begins a turn in the workspace root, and returns at once.
func (h Hook) Prompted(root, label string) error {
	e := event{Kind: prompted, Label: label, Before: h.notes.activity()}
	if err := h.notes.forgetCall(); err != nil {
		return err
	}
	if IsTooBroad(root) {
		return nil
	}
	_, _, err := h.tell(root, e)
	return err
}

// NoteCall notes that a call is about to run. It reports false if the call is the conversation's first in this turn,
// and FirstCall is due. This is all that an ordinary call pays for its turn.
func (h Hook) NoteCall() bool { return h.notes.touch(callFile) }

// FirstCall waits for the turn's first checkpoint, and has it taken if no prompt has begun one.
// With no root, there is to be no checkpoint.
func (h Hook) FirstCall(root, label string, wait time.Duration) error {
	var err error
	if root != "" {
		err = h.tellAndWait(root, event{Kind: firstCall, Label: label, Wait: wait})
	}
	// The note comes last, so that a call which is made beside this one waits too.
	return errors.Join(err, h.notes.create(callFile))
}

// NoteResult notes that a call has ended. What changes later is the user's, unless another call follows.
func (h Hook) NoteResult() {
	if !h.notes.touch(resultFile) && workspace.Exists(h.notes.dir) {
		_ = h.notes.create(resultFile) // Without it, the turn is only taken to have lasted longer.
	}
}

// Stopped ends the turn. It waits, since the user may start to edit as soon as the agent has stopped.
func (h Hook) Stopped(root string, wait time.Duration) error {
	return h.tellAndWait(root, event{Kind: stopped, Wait: wait})
}

func (h Hook) tellAndWait(root string, e event) error {
	// An agent that moves into a folder of its workspace, or into a repository in it, is still in the same turn.
	if began := string(h.notes.lastTurn().Workspace); began != "" && workspace.Contains(began, root) {
		root = began
	}
	if IsTooBroad(root) {
		return nil
	}
	began := time.Now()
	worker, path, err := h.tell(root, e)
	if err != nil {
		return err
	}
	isHandled := func() bool { return !workspace.Exists(path) }
	err = worker.Await(e.Wait, isHandled)
	if hasFailed := err != nil || time.Since(began) >= e.Wait; hasFailed && e.Kind == firstCall && !isHandled() {
		_, failure := h.enqueue(root, event{Kind: gaveUp})
		return errors.Join(err, failure)
	}
	return err
}

// tell queues an event and starts a worker. The event has been handled once its path is gone.
func (h Hook) tell(root string, e event) (worker Worker, path string, err error) {
	if path, err = h.enqueue(root, e); err != nil {
		return worker, "", err
	}
	if worker, err = StartWorker(h.worker, root); err != nil {
		return worker, "", errors.Join(err, os.Remove(path))
	}
	return worker, path, nil
}

func (h Hook) enqueue(root string, e event) (path string, err error) {
	e.Time, e.Conversation, e.Host = time.Now(), h.notes.conversation, h.host
	name := fmt.Sprintf("%020d-%d%s", e.Time.UnixNano(), os.Getpid(), eventEnding)
	path = filepath.Join(filepath.Dir(h.notes.dir), queueName(root), name)
	return path, store.Save(path, e, 0o600)
}

// IsTooBroad reports whether a folder is the home folder or lies above it. Such a folder gets no checkpoint.
func IsTooBroad(dir string) bool {
	return filepath.Dir(dir) == dir || workspace.Contains(dir, workspace.Resolve(store.Home()))
}

// Worker is a process that runs Work in the background.
type Worker struct{ cmd *exec.Cmd }

// StartWorker starts a worker for the workspace root. It outlives the hook, and holds none of the host's pipes open.
func StartWorker(command []string, root string) (Worker, error) {
	cmd := exec.Command(command[0], slices.Concat(command[1:], []string{root})...)
	child.Detach(cmd)
	return Worker{cmd}, cmd.Start()
}

// Await returns once isDone reports true, the worker has ended, or the limit has passed.
func (w Worker) Await(limit time.Duration, isDone func() bool) error {
	ended := make(chan error, 1)
	go func() { ended <- w.cmd.Wait() }()
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !isDone() && time.Now().Before(deadline); pause = min(2*pause, 8*time.Millisecond) {
		select {
		case err := <-ended:
			if err != nil && !isDone() {
				return fmt.Errorf("the process that takes checkpoints failed: %w", err)
			}
			return nil
		case <-time.After(pause):
		}
	}
	return nil
}
