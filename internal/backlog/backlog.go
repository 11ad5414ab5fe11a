// Package backlog runs a list of tasks side by side, and lands them on one branch.
//
// Each task is an ordinary run in a checkout that it has to itself. Its commit is made and verified in one more
// checkout, which no worker touches. A kill at any moment loses nothing and lands nothing twice, because of the order
// of writes:
//
//  1. A task's record says that its checkout holds its work before a worker starts there. Until it says otherwise, no
//     other task is given that checkout.
//  2. A commit of the task's work is noted in its record, then its objects enter the user's repository, and then the
//     branch loop/ID-N names it. Only after that does the record say that the work has left the checkout.
//  3. The worker's ignored files are in the history before the record lets go of the checkout.
//  4. A verified commit is noted in its item before the branch loop/ID moves to it, so a resume can ask git whether it
//     landed. The branch loop/ID-N is deleted last.
//  5. The landing checkout holds nothing that is not elsewhere, and each landing resets it.
//  6. Every git, and every command of a landing, holds the backlog's lock, so a resume starts only after the last of
//     them has ended.
//
// rewrite.go has the order of writes for a drop and a revision.
package backlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/proc"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/marker"
	"loopguard/internal/workspace/runs"
)

// MostParallel bounds how many tasks run at once.
const MostParallel = 32

// Spec describes a backlog to start or, with Resume, to go on with.
type Spec struct {
	loop.RunSpec
	// Backlog is the list. For a resume, only its Parallel counts.
	Backlog *journal.Backlog
	Item    int    // for a resume, the one task to go on with; 0 for all
	Format  string // for a resume, the format in which to read the list from now on; "" for the same
	Drop    bool   // the session only takes Item out, and starts no task
}

// backlog is one session of a backlog.
type backlog struct {
	loop.Env
	repo   *checkout.Repo
	began  time.Time
	ctx    context.Context
	cancel context.CancelCauseFunc
	// turn holds a value while a task has the turn to land. That task alone uses the landing checkout and signingErr.
	turn       chan struct{}
	signingErr error
	verifies   verifyGate
	// wakeUp tells the scheduler that another task may be able to start.
	wakeUp    chan struct{}
	listWatch listWatch

	mu      sync.Mutex // guards what follows, and the run's files
	run     *journal.Run
	running map[int]*task
	pauses  map[string]loop.Pause
	// checkouts has the checkout of each item that is running, or whose work is in no commit.
	checkouts map[int]checkout.Checkout
	// baselines has the commits at which verify has passed in this session.
	baselines map[string]journal.Step
	secrets   usersSecrets
	// hasTriedTip means that a task of this session is past its baseline, so it is known whether the tip fails verify.
	hasTriedTip bool
	// failuresInARow counts the tasks that have failed while the tip fails verify.
	failuresInARow int
	// wanted holds the items that this session may start. It is nil if the session may start all.
	wanted map[int]bool
	// accepted holds the items whose need a person has answered, until they start.
	accepted map[int]bool
	// halted means that no more tasks start, since each would fail in the same way.
	halted bool
	// drops lists the items that are to be taken out. isDropping means that the first of them is under way.
	drops      []int
	isDropping bool
	// saveErr, dropErr and reviseErr say why the record could not be saved, a task dropped, or a task revised.
	saveErr, dropErr, reviseErr error
}

// Run starts or resumes a backlog, and returns when no task is running and none can start.
func Run(spec Spec, env loop.Env) (ended loop.Ended, err error) {
	b := &backlog{
		Env:         env,
		began:       time.Now(),
		turn:        make(chan struct{}, 1),
		verifies:    verifyGate{places: semaphore.NewWeighted(mostVerifies)},
		wakeUp:      make(chan struct{}, 1),
		checkouts:   map[int]checkout.Checkout{},
		baselines:   map[string]journal.Step{},
		hasTriedTip: spec.Options.Verify == "",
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
		b.recordUsersTree()
		b.secrets = secretsIn(b.run.Recorder().Blobs(), b.run.Backlog.UsersTree)
		_ = b.update(func() {}) // A failed save is reported below.
		ended = b.finish(b.schedule())
		err = errors.Join(b.saveErr, b.save())
	}
	if spec.Drop {
		release()
		return ended, errors.Join(err, b.dropErr)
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
	root := string(spec.Root)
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
	b.repo = openRepo(cmp.Or(earlier, b.run))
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
		earlier.Stopped = earlier.Stopped || spec.Drop // A drop starts no task, so it is no restart.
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
		list.Branch, list.Tip, list.StartedFrom = journal.BranchPrefix+r.ID, list.Base, b.repo.CurrentBranch()
	}
	if spec.Format != "" && list.List != nil {
		list.List.Format, list.List.IsFormatChosen = spec.Format, true
	}
	if err := b.repo.CheckFree(list.Branch); err != nil {
		return err
	}
	self, _ := proc.Find(os.Getpid()) // without a start time, the lock still shows that it is live
	r.Options, list.Parallel = spec.Options, spec.Backlog.Parallel
	if !spec.Drop {
		r.Access, _ = loop.AccessOf(r, b.Config) // A worker that cannot be found fails the first task, with the fix.
	}
	r.Status, r.Reason, r.Hint, r.Stopped = journal.Running, "", "", false
	r.PID, r.Born, r.Updated = os.Getpid(), self.Started, time.Now()
	// Orders that were meant for an earlier session are dropped.
	r.TakeOrders()
	if err := errors.Join(b.save(), marker.Latest{ID: r.ID, Started: time.Now()}.SaveIn(r.Home)); err != nil {
		return fmt.Errorf("%w: %w", loop.ErrUnwritable, err)
	}
	_ = r.Home.PointFromGit(r.Root) // it only matters once the workspace is moved
	if err := b.recoverBranch(); err != nil {
		return err
	}
	if spec.Item != 0 {
		b.wanted = map[int]bool{}
	}
	switch {
	case spec.Drop:
		b.drops = []int{spec.Item}
	case spec.Item != 0:
		b.retryByName(spec.Item)
	default:
		for _, item := range list.Items {
			b.retry(item.Item)
		}
	}
	return b.save()
}

// warn shows an error that stops nothing, and adds it to an item's warnings. It does nothing with nil.
func (b *backlog) warn(item *journal.Item, err error) {
	if err != nil {
		b.noteError(err)
		item.Warnings = append(slices.Clip(item.Warnings), text.Line(err.Error()))
	}
}

// markLanded marks an item as done, with the commit that it was landing.
func markLanded(item *journal.Item) {
	item.Status, item.Commit, item.Branch = journal.Done, item.Landing, ""
	item.Reason, item.Hint, item.Needs = "", "", nil
}

// tip returns the commit at which the backlog's branch stands. A branch that has been deleted is made again where it
// was last seen.
func (b *backlog) tip() (string, error) {
	list := b.run.Backlog
	// The mutex is held throughout, so that an old answer of git's never replaces a newer tip.
	b.mu.Lock()
	defer b.mu.Unlock()
	if tip := b.repo.Tip(list.Branch); tip != "" {
		list.Tip = tip
		return tip, nil
	}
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
	if tip := b.repo.Tip(list.Branch); tip != "" {
		list.Tip = tip
		followBranch(b.repo, r, tip)
	}
	r.Status, r.Reason, r.Hint = b.outcome(outOfTime)
	if signal := loop.SignalOf(b.ctx); signal != 0 && r.Status != journal.Done {
		r.Status, r.Reason, r.Hint = journal.Interrupted, context.Cause(b.ctx).Error(), journal.ResumeHint
		r.Stopped = r.Stopped || b.AtATerminal && signal == syscall.SIGINT
		ended.Signal = signal
	}
	b.noteError(b.removeFreeCheckouts())
	b.noteError(b.compareUsersTree(r.Status == journal.Interrupted))
	var err error
	r.Changes, err = b.repo.Changes(list.Base, list.Tip)
	b.noteError(err)
	b.emit(journal.Event{Kind: journal.RunEnded, Text: string(r.Status) + " " + r.Reason})
	return ended
}
