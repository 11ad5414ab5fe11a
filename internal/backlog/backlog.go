// Package backlog runs a list of tasks side by side, and lands them on one branch.
//
// Each task is an ordinary run in a worktree of its own. A kill at any moment loses nothing and lands nothing twice,
// because of the order of writes:
//
//  1. A commit is noted in its item before the branch moves to it, so a resume can ask git whether it landed.
//  2. A task's work is in a commit that its run's record names before its worktree is rewound or removed.
//  3. Every git holds the backlog's lock, so a resume starts only after the last of them has ended.
package backlog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
	"loopguard/internal/workspace/worktree"
)

// MostParallel bounds how many tasks run at once.
const MostParallel = 32

// Spec describes a backlog to start or, with Resume, to go on with.
type Spec struct {
	loop.RunSpec
	// Backlog is the list. For a resume, only its Parallel counts.
	Backlog *journal.Backlog
	Item    int // for a resume, the one task to go on with; 0 for all
}

// backlog is one session of a backlog.
type backlog struct {
	loop.Env
	repo   *worktree.Repo
	ctx    context.Context
	cancel context.CancelCauseFunc
	// landingLock holds a value while a task is landing.
	landingLock chan struct{}
	// slotFreed wakes the scheduler when a task has ended and another can start.
	slotFreed chan struct{}

	mu      sync.Mutex // guards what follows, and the run's files
	run     *journal.Run
	running map[int]*task
	pauses  map[string]loop.Pause
	// wanted holds the items that this session may start. It is nil if the session may start all.
	wanted map[int]bool
	// accepted holds the items whose need a person has answered, until they start.
	accepted map[int]bool
	// halted means that no more tasks start, since each would fail in the same way.
	halted bool
	// saveErr is the error with which the record could not be saved.
	saveErr error
}

// Run starts or resumes a backlog, and returns when no task is running and none can start.
func Run(spec Spec, env loop.Env) (ended loop.Ended, err error) {
	b := &backlog{
		Env:         env,
		repo:        &worktree.Repo{Root: string(spec.Root)},
		landingLock: make(chan struct{}, 1),
		slotFreed:   make(chan struct{}, MostParallel),
		running:     map[int]*task{},
		accepted:    map[int]bool{spec.Item: spec.Accept},
		pauses:      map[string]loop.Pause{},
	}
	b.ctx, b.cancel = loop.SignalContext()
	defer b.cancel(nil)
	release, err := b.open(spec)
	if err != nil {
		return ended, err
	}
	err = b.begin(spec)
	if err == nil {
		b.Watcher.Began(b.run)
		ended = b.finish(b.schedule())
		err = errors.Join(b.saveErr, b.save())
	}
	if ended.Run != nil && ended.Signal == 0 {
		_ = b.run.Home.History(b.Config.Saves).Tidy() // The next run tries again.
	}
	release()
	// The observers are told after the locks are released, so that one of them can resume the backlog.
	if ended.Run != nil {
		err = errors.Join(err, observe.Send(b.Config.Observers, config.RunFinished, b.run.Result()))
	}
	return ended, err
}

// open takes the backlog's locks, and reads or makes its record. The live lock shows other processes that the backlog
// is running, since a backlog holds no marker in the user's tree.
func (b *backlog) open(spec Spec) (release func(), err error) {
	root := b.repo.Root
	var earlier *journal.Run
	id := spec.Resume
	if id == "" {
		id = journal.NewID()
	} else if earlier, err = journal.Load(root, id); err != nil {
		return nil, err
	}
	home, err := runs.Make(root)
	if store.DataDir() == "" {
		err = store.ErrNoHome
	}
	if err != nil {
		err = fmt.Errorf("%w: a backlog is kept in the home folder: %w", loop.ErrUnwritable, err)
		return nil, hint.Add(err, "start it outside any sandbox, with a HOME that is writable")
	}
	live, err := store.Lock(home.LiveLock(id), time.Second)
	if err != nil {
		return nil, hint.Add(fmt.Errorf("run %s is still going: %w", id, err), "run_loop wait follows it")
	}
	b.run = &journal.Run{ID: id, Root: root, Home: home, Started: time.Now(), Backlog: spec.Backlog}
	release = func() {
		// Errors do not matter here: the locks are freed when the process exits.
		_ = b.repo.Lock.Close()
		_ = os.Remove(live.Path())
		_ = live.Close()
	}
	if err = os.MkdirAll(b.run.File(""), 0o700); err == nil {
		b.repo.Lock, err = store.LockFile(b.run.File("git.lock"), time.Minute)
	}
	if err == nil && earlier != nil {
		b.run, err = loop.Reopen(earlier, b.Config, b.Watcher)
	}
	if err = errors.Join(err, os.Chtimes(live.Path(), time.Time{}, time.Now())); err != nil {
		release()
	}
	return release, err
}

// begin records that this process now runs the backlog, puts right what a kill has left, and makes the wanted tasks
// wait for their turn.
func (b *backlog) begin(spec Spec) error {
	r, list := b.run, b.run.Backlog
	if list.Branch == "" {
		list.Branch, list.Tip = "loop/"+r.ID, list.Base
	}
	if err := b.repo.CheckFree(list.Branch); err != nil {
		return err
	}
	self, _ := proc.Find(os.Getpid()) // without a start time, the lock still shows that it is live
	r.Options, list.Parallel = spec.Options, spec.Backlog.Parallel
	r.Status, r.Reason, r.Hint, r.Stopped = journal.Running, "", "", false
	r.PID, r.Born, r.Updated = os.Getpid(), self.Started, time.Now()
	// Orders that were meant for an earlier session are dropped.
	r.TakeOrders()
	if err := errors.Join(b.save(), marker.Latest{ID: r.ID, Started: time.Now()}.SaveIn(r.Home)); err != nil {
		return fmt.Errorf("%w: %w", loop.ErrUnwritable, err)
	}
	_ = r.Home.PointFromGit(r.Root) // it only matters once the workspace is moved
	b.repo.Unlock(list.Branch)
	tip, err := b.tip()
	if err != nil {
		return err
	}
	list.Tip = tip
	for i := range list.Items {
		b.recoverItem(&list.Items[i], tip)
	}
	if spec.Item != 0 {
		b.wanted = map[int]bool{}
	}
	for _, item := range list.Items {
		if spec.Item == 0 || item.Item == spec.Item {
			b.retry(item.Item)
		}
	}
	return b.save()
}

// recoverItem puts right an item that was running, or being cleaned up, when the backlog was killed. Git says whether a
// commit that was about to land did.
func (b *backlog) recoverItem(item *journal.Item, tip string) {
	if item.Status == journal.Running {
		item.Status = journal.Waiting
		if own, err := b.run.ItemRun(item.Item); err == nil {
			own.Status = journal.Interrupted
			item.CopyProgress(own)
		}
	}
	if item.Landing != "" && (item.Status == journal.Done || b.repo.Holds(tip, item.Landing)) {
		b.markLanded(item)
		err := b.cleanUpLanded(item.Item)
		b.noteError(err)
		item.Warnings = withWarning(item.Warnings, err)
	}
	item.Landing = ""
}

// markLanded marks an item as done, with the commit that it was landing.
func (b *backlog) markLanded(item *journal.Item) {
	item.Status, item.Commit, item.Branch = journal.Done, item.Landing, ""
	item.Reason, item.Hint, item.Needs = "", "", nil
}

// tip returns the commit at which the backlog's branch stands. A branch that has been deleted is made again where it
// was last seen.
func (b *backlog) tip() (string, error) {
	list := b.run.Backlog
	if tip := b.repo.Tip(list.Branch); tip != "" {
		return tip, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return list.Tip, b.repo.Move(list.Branch, "", list.Tip)
}

// item returns the item with the number n, which counts from 1. While tasks run, hold the mutex to use it.
func (b *backlog) item(n int) *journal.Item { return &b.run.Backlog.Items[n-1] }

// save writes the backlog's record. Call it with the mutex held, or while no task runs.
func (b *backlog) save() error {
	now := time.Now()
	b.run.Spent, b.run.Updated = b.run.Spent+now.Sub(b.run.Updated), now
	return b.run.Save()
}

// update alters the record under the mutex, and saves it. If saving fails, no more tasks start.
func (b *backlog) update(alter func()) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	alter()
	err := b.save()
	if err != nil {
		b.saveErr, b.halted = err, true
	}
	return err
}

func (b *backlog) emit(e journal.Event) {
	e.Time = time.Now()
	_, _ = b.run.Append(e) // a run depends on its record, and goes on without its stream
	b.Watcher.Saw(e)
}

// noteError shows an error that stops nothing, such as a failure to tidy up. It does nothing with nil.
func (b *backlog) noteError(err error) {
	if err != nil {
		b.emit(journal.Event{Kind: journal.Notice, Text: err.Error()})
	}
}

// finish records how the backlog has ended. outOfTime says whether --max-time ended it.
func (b *backlog) finish(outOfTime bool) loop.Ended {
	r, list := b.run, b.run.Backlog
	ended := loop.Ended{Run: r}
	r.Status, r.Reason, r.Hint = b.outcome(outOfTime)
	if signal := loop.SignalOf(b.ctx); signal != 0 && r.Status != journal.Done {
		r.Status, r.Reason, r.Hint = journal.Interrupted, context.Cause(b.ctx).Error(), journal.ResumeHint
		r.Stopped = r.Stopped || b.AtATerminal && signal == syscall.SIGINT
		ended.Signal = signal
	}
	var err error
	r.Changes, err = b.repo.Changes(list.Base, list.Tip)
	b.noteError(err)
	b.emit(journal.Event{Kind: journal.RunEnded, Text: string(r.Status) + " " + r.Reason})
	return ended
}
