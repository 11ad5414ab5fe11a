package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/swap"
	"loopguard/internal/sys/child"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/git"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
)

// ErrUnwritable means that a run cannot be recorded in its workspace.
var ErrUnwritable = errors.New("cannot write to the workspace")

// watchEvery is how often a session looks for what other processes have left for it, and at how long its agent has been
// silent.
const watchEvery = 200 * time.Millisecond

// session is one process's hold on a workspace, from before its first child starts until after its last has ended. A
// run that is resumed has several sessions.
type session struct {
	run    *journal.Run
	ctx    context.Context
	cancel context.CancelCauseFunc
	hold   *marker.Hold
	home   runs.Home
	env    []string // for its children
	// checkoutSet and checkoutUnset are the variables that keep a task's children from the user's tree.
	checkoutSet, checkoutUnset []string
	// stepsLock is shared with the keeper of each child, so it stays held while any child of this session lives, even
	// after run_loop is killed.
	stepsLock *os.File
	// stampFile, if set, is what the keeper of a child stamps after a kill, in place of the run's AliveFile.
	stampFile string

	latest  marker.Latest
	watched sync.WaitGroup
	mu      sync.Mutex // guards what follows, and the files that saved is written to
	// saved is a copy of the run as it was last saved. The watch goroutine uses it in place of run, which changes
	// without the mutex.
	saved       journal.Run
	askedToStop bool
}

// claim takes the workspace. It listens for signals first, so that none can leave a marker behind.
func claim(root, id string) (*session, error) {
	s := &session{}
	s.ctx, s.cancel = SignalContext()
	return s, s.take(root, id)
}

// claim takes a task's checkout. Its backlog listens for signals.
func (t *Task) claim() (*session, error) {
	s := &session{home: t.Home, env: call.TaskEnv(strconv.Itoa(t.AsTask.Item), t.Dir, t.Origin, t.List)}
	s.ctx, s.cancel = context.WithCancelCause(t.Ctx)
	return s, s.take(t.Dir, t.ID)
}

// take takes the marker, waits for the steps of a killed session to end, and puts back the checks that it had swapped.
func (s *session) take(root, id string) (err error) {
	s.hold, err = marker.Take(root, id)
	if err != nil {
		return cannotBegin(root, err)
	}
	if s.home == "" {
		s.home, err = runs.Claim(root)
	}
	if err == nil {
		s.stepsLock, err = store.LockFile(s.home.Path(journal.StepsLock), child.Grace+time.Second)
	}
	if err != nil {
		return cannotBegin(root, errors.Join(err, s.hold.Release()))
	}
	if err := swap.RecoverHome(root, s.home); err != nil {
		return errors.Join(err, s.release())
	}
	return nil
}

// cannotBegin adds a hint to the error with which a workspace could not be taken. Any cause but its being in use
// becomes ErrUnwritable.
func cannotBegin(root string, err error) error {
	if _, busy := errors.AsType[*marker.BusyError](err); busy {
		const fix = "run_loop wait follows it; try again when it has ended, or add --worktree to run beside it"
		return hint.Add(err, fix)
	}
	if errors.Is(err, store.ErrBusy) {
		return hint.Add(fmt.Errorf("a step of the last loop is still ending: %w", err), "try again in a few seconds")
	}
	fix := cmp.Or(hint.Of(err), "make it and its "+marker.Dir+" folder writable, or start run_loop in a copy that is")
	if errors.Is(err, syscall.ENOSPC) {
		fix = "free some disk space"
	}
	return hint.Add(fmt.Errorf("%w %s: %w", ErrUnwritable, root, err), fix)
}

// begin records that this process now carries out the run, clears how it last ended, and starts watch.
func (s *session) begin(r *journal.Run) error {
	self, _ := proc.Find(os.Getpid()) // without a start time, the marker still shows that the run is live
	r.Status, r.Reason, r.Hint = journal.Running, "", ""
	r.Needs, r.Requests, r.Stopped, r.Reopened = nil, nil, false, false
	r.Checks, r.NoChange = nil, ""
	r.PID, r.Born, r.Updated = os.Getpid(), self.Started, time.Now()
	r.Home = cmp.Or(r.Home, s.home)
	// A request that was meant for an earlier session must not stop this one.
	r.TakeStopRequest()
	s.run, s.latest = r, marker.Latest{ID: r.ID, Started: time.Now()}
	if err := s.save(); err != nil {
		return cannotBegin(r.Root, err)
	}
	if err := s.latest.Save(r.Root, s.home); err != nil {
		return cannotBegin(r.Root, err)
	}
	s.watched.Go(s.watch)
	return nil
}

// save writes the run's record, and adds the time since the last save to the time spent.
func (s *session) save() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.run.Spent, s.run.Updated = s.run.Spent+now.Sub(s.run.Updated), now
	// The steps and the task's state are copied too, since the loop goes on changing them while watch reads the copy.
	s.saved = *s.run
	if s.run.AsTask != nil {
		s.saved.AsTask = new(*s.run.AsTask)
	}
	s.saved.Steps = append([]journal.Step{}, s.run.Steps...)
	return s.saved.Save()
}

// watch runs beside the steps until the session ends. It acts on a request to stop, collects notes, and puts back the
// records that a worker has cleaned out of the tree.
func (s *session) watch() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(watchEvery):
		}
		s.mu.Lock()
		if s.saved.TakeStopRequest() {
			s.askedToStop = true
			s.cancel(Signalled{syscall.SIGTERM})
		}
		root := s.saved.Root
		if !workspace.Exists(runs.InTree(root).Path(runs.LatestFile)) && workspace.Exists(root) {
			_ = errors.Join(s.saved.Save(), s.latest.Save(root, s.home)) // a failure is tried again on the next tick
		}
		s.saved.Inbox().Collect()
		s.heartbeat(&s.saved)
		s.mu.Unlock()
	}
}

// heartbeat records that the run is alive. A later resume uses that time to tell what the worker changed from what was
// changed after run_loop was killed.
func (s *session) heartbeat(r *journal.Run) {
	_ = r.AliveUntil(time.Now().Add(2 * watchEvery)) // the next heartbeat tries again
}

// spawn runs one child of the loop and returns its exit status. The child's environment tells the hook its role.
func (s *session) spawn(ctx context.Context, job child.Job, role call.Role, round int) (int, error) {
	job.Hold, job.Stamp = s.stepsLock, cmp.Or(s.stampFile, s.run.File(journal.AliveFile))
	s.heartbeat(s.run)
	job.Env = slices.Concat(job.Env, s.checkoutSet, s.env, call.RoleEnv(s.run.ID, role, strconv.Itoa(round)))
	// GIT_DIR and its like would lead from a task's checkout to the user's index.
	if s.run.AsTask != nil {
		job.Unset = slices.Concat(job.Unset, s.checkoutUnset, git.RepositoryVariables)
	}
	exit, err := child.Run(ctx, job)
	if ctx.Err() != nil {
		err = nil // the caller sees from ctx that the step was cut short
	}
	return exit, err
}

// markIfInterrupted marks the run as interrupted if a signal has come, and returns that signal. Otherwise it returns 0.
func (s *session) markIfInterrupted() syscall.Signal {
	cause, ok := errors.AsType[Signalled](context.Cause(s.ctx))
	if !ok {
		return 0
	}
	s.run.Status, s.run.Reason, s.run.Hint = journal.Interrupted, cause.Error(), journal.ResumeHint
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Stopped = s.run.TakeStopRequest() || s.askedToStop // run_loop stop asks, and then signals
	return cause.Signal
}

// end saves the run, if one has begun, and then lets go of the workspace.
func (s *session) end() (err error) {
	s.cancel(nil)
	s.watched.Wait()
	if s.run != nil {
		err = errors.Join(s.save(), s.latest.Save(s.run.Root, s.home))
	}
	return errors.Join(err, s.release())
}

// release lets go of the workspace without saving a run. Undo and prune end their sessions with it.
func (s *session) release() error { return errors.Join(s.stepsLock.Close(), s.hold.Release()) }
