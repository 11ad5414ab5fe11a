package loop

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/child"
	"loopguard/internal/journal"
	"loopguard/internal/marker"
	"loopguard/internal/store"
	"loopguard/internal/ui"
)

// session is this process's time as the loop of a workspace: from before its
// first child until after its last.
type session struct {
	id, root string
	ctx      context.Context
	cancel   context.CancelCauseFunc
	hold     *marker.Hold
	// steps is a lock that each keeper shares, so it stays held while any child of this session lives.
	steps *os.File
}

// signalled is the cause of a session that a signal ended.
type signalled struct{ signal syscall.Signal }

func (s signalled) Error() string { return "ended by signal: " + s.signal.String() }

// NewID names a run by its start time, so that ids sort by age.
func NewID() string {
	const digits = 36 * 36 * 36
	return time.Now().UTC().Format("20060102-150405-") + strconv.FormatInt(digits+rand.Int64N(35*digits), 36)
}

// begin listens for signals before it takes the marker, so that no signal can leave one behind.
func begin(root, id string) (*session, error) {
	s := &session{id: id, root: root}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.listen()
	var err error
	if s.hold, err = marker.Take(root, id); err != nil {
		return nil, cannotBegin(root, err)
	}
	s.steps, err = store.LockFile(filepath.Join(root, marker.Dir, "steps.lock"), child.Grace+time.Second)
	if err == nil {
		err = journal.Latest{ID: id, Started: time.Now()}.Save(root)
	}
	if err != nil {
		return nil, cannotBegin(root, errors.Join(err, s.end()))
	}
	return s, nil
}

func cannotBegin(root string, err error) error {
	if _, busy := errors.AsType[*marker.BusyError](err); busy {
		return &ui.Error{Code: ui.ExitBusy, Err: err, Hint: "run_loop wait follows it; start this one when it has ended"}
	}
	if errors.Is(err, store.ErrBusy) {
		return &ui.Error{Code: ui.ExitBusy, Err: fmt.Errorf("a step of the last loop is still ending: %w", err), Hint: "try again in a few seconds"}
	}
	return ui.Usage(fmt.Errorf("cannot write to the workspace %s: %w", root, err),
		"make it and its "+marker.Dir+" folder writable, or start run_loop in a copy that is")
}

func (s *session) listen() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A reader that goes away must not end the run. Unlike Ignore, this is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { s.cancel(signalled{(<-signals).(syscall.Signal)}) }()
}

// run runs one child of the loop.
func (s *session) run(ctx context.Context, job child.Job, role call.Role, round int) (int, error) {
	job.Hold = s.steps
	// Gemini CLI, when it runs in CI, hands its hooks only the variables with its own prefix.
	for _, prefix := range []string{"", "GEMINI_CLI_"} {
		job.Env = append(job.Env,
			prefix+call.EnvRun+"="+s.id,
			prefix+call.EnvRole+"="+string(role),
			prefix+call.EnvRound+"="+strconv.Itoa(round))
	}
	return child.Run(ctx, job)
}

// signalExit is the exit status for a session that a signal ended, or 0.
func (s *session) signalExit() int {
	if cause, ok := errors.AsType[signalled](context.Cause(s.ctx)); ok {
		return ui.ExitSignal + int(cause.signal)
	}
	return 0
}

func (s *session) end() error {
	if s.steps != nil {
		s.steps.Close()
	}
	return s.hold.Release()
}
