// Package loop runs a task's rounds of work, verification and review while it holds the marker.
//
// Run claims the workspace (session.go) and then repeats three things (rounds.go): it decides the next step from the
// run's record (next.go), carries that step out (step.go), and records what the step did to the tree (checkpoint.go).
// The record is saved before and after each step, so a run can be killed at any moment and resumed.
package loop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/history"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/tree"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/restarts"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
)

// Watcher is told how a run is going: once that it has begun, and then of each event.
type Watcher interface {
	Began(r *journal.Run)
	Saw(e journal.Event)
}

// RunSpec describes a run to start or, with Resume, to go on with.
type RunSpec struct {
	Root    store.Name
	Resume  string // a run's id
	Options journal.Options
	// Accept answers the need with which the resumed run has ended. The session then starts no worker.
	Accept bool
}

// Env is what the command provides a run with.
type Env struct {
	Config  *config.Config
	Watcher Watcher
	// OpenRequests lists a run's open requests for approval.
	OpenRequests func(*journal.Run) []journal.PendingApproval
	// AtATerminal means that an INT signal is a person's Ctrl-C, and not a supervisor's.
	AtATerminal bool
	Task        *Task // set for a task of a backlog
}

// loop is a session that runs rounds, as opposed to one that wraps a command, undoes or prunes.
type loop struct {
	*session
	Env
	// agents holds the worker, the planner and the reviewers, by the names that the options give them.
	agents   map[string]agent.Agent
	access   agent.Access
	recorder history.Recorder
	// entered is the spans that the run's entry in the history has been given.
	entered []timeline.Span
	// lastAlive is when the run's previous session was last seen alive.
	lastAlive time.Time
	// state is the latest checkpoint of the workspace.
	state  tree.Checkpoint
	now    situation
	checks changedChecks
	// isAccepting means that the session was started by "run_loop accept".
	isAccepting bool
	// isSetUpDue means that a task's checkout must be set up before the session's first step.
	isSetUpDue bool
}

// Agents finds every agent that the options name.
func Agents(o journal.Options, c *config.Config) (map[string]agent.Agent, error) {
	agents := map[string]agent.Agent{}
	for _, spec := range append([]string{o.Worker, o.Planner}, o.Reviewers...) {
		if spec == "" {
			continue
		}
		a, err := agent.Resolve(spec, c)
		if err != nil {
			return nil, err
		}
		agents[spec] = a
	}
	return agents, nil
}

// Ended is how a session of a run ended. Run is nil if the run never began.
type Ended struct {
	Run    *journal.Run
	Signal syscall.Signal // the signal that stopped the run, or 0
}

// Run starts or resumes a run, and returns when it has ended. A run that is not done is no error.
func Run(spec RunSpec, env Env) (ended Ended, err error) {
	l := &loop{Env: env, isAccepting: spec.Accept}
	l.agents, err = Agents(spec.Options, env.Config)
	if err != nil {
		return Ended{}, err
	}
	r, err := l.open(spec)
	if err != nil {
		return Ended{}, err
	}
	defer func() { err = errors.Join(err, l.end(), l.tellObservers(l.Config)) }()
	if spec.Resume != "" {
		r, err = Reopen(r, l.Config, l.Watcher)
		if err != nil {
			return Ended{}, err
		}
	}
	if spec.Accept {
		if err := r.Accept(); err != nil {
			return Ended{}, err
		}
	}
	r.Options, r.Home = spec.Options, cmp.Or(r.Home, l.home)
	l.recorder = r.Recorder()
	// The note that reopened a run gets a round, however many the run has had. A task's revision has rounds of its own.
	if r.Reopened && r.AsTask == nil {
		r.Options.MaxRounds = max(r.Options.MaxRounds, r.Rounds()+1)
	}
	if l.Task != nil {
		l.isSetUpDue = l.Task.NeedsSetUp()
		r.AsTask.IsInCheckout = r.AsTask.IsInCheckout || !l.isSetUpDue
	}
	l.lastAlive = r.LastAlive()
	if err := l.begin(r); err != nil {
		return Ended{}, err
	}
	l.grant(settleAccess(l.agents[r.Options.Worker], r))
	l.Watcher.Began(r)
	ended = l.finish(l.runSteps())
	// If the entry cannot be written, it only keeps its checkpoints for longer. A failed save is reported by end.
	if l.session.save() == nil && r.UpdateEntry() == nil && ended.Signal == 0 && l.Task == nil {
		l.tidy(l.Config.Saves)
	}
	return ended, nil
}

// save writes the run's record and, if its spans have changed, its entry in the history.
func (l *loop) save() error {
	spans := l.run.EntrySpans()
	if err := l.session.save(); err != nil || slices.Equal(spans, l.entered) {
		return err
	}
	l.entered = spans
	return l.run.UpdateEntry()
}

// open claims the workspace, and returns a new run, or the run to resume as it was before the claim.
func (l *loop) open(spec RunSpec) (r *journal.Run, err error) {
	r = &journal.Run{ID: journal.NewID(), Root: string(spec.Root), Started: time.Now()}
	if l.Task != nil {
		r.ID, r.AsTask = l.Task.ID, &l.Task.AsTask
	}
	if spec.Resume != "" {
		// The status is read first, since the run reads as running once this process holds the marker.
		r, err = journal.Load(r.Root, spec.Resume)
		if err != nil {
			return nil, err
		}
		if r.Unconverted != nil {
			return nil, r.Unconverted
		}
	}
	if l.Task != nil {
		l.session, err = l.Task.claim()
	} else {
		l.session, err = claim(r.Root, r.ID)
	}
	return r, err
}

// tellObservers sends the run's result to the observers. Call it after the marker is released, so that an observer can
// start the next run. A task's result is sent by its backlog.
func (s *session) tellObservers(c *config.Config) error {
	if s.run == nil || s.run.AsTask != nil {
		return nil
	}
	return observe.Send(c.Observers, config.RunFinished, s.run.Result())
}

// Reopen reads a run again for a resume, now that no one else can change it. It returns restarts.ErrOpen if the run has
// crashed too often.
func Reopen(earlier *journal.Run, c *config.Config, w Watcher) (*journal.Run, error) {
	r, err := journal.Load(earlier.Root, earlier.ID)
	if err != nil {
		return nil, err
	}
	r.Reopened, r.StepsAtLastResume = earlier.Reopened, len(r.Steps)
	if earlier.Status == journal.Failed {
		r.StepsAtLastRetry = len(r.Steps)
	}
	// Only a crash counts as a boot. A task's crash is counted once, for its backlog.
	if earlier.Status != journal.Interrupted || earlier.Stopped || r.AsTask != nil {
		return r, nil
	}
	record, err := restarts.Resume(r.ID, r.Progress(), c.Restarts, time.Now())
	if err != nil {
		w.Saw(journal.Event{Kind: journal.Notice, Text: "the restart breaker is off: " + err.Error()})
	} else if record.Tripped {
		err := fmt.Errorf("%w: run %s keeps being interrupted, perhaps by its own task", restarts.ErrOpen, r.ID)
		fix := r.AddIDToHint("read run_loop log") + ", then run loopguard restarts clear --name " + r.ID
		return nil, hint.Add(err, fix+"; new tasks still start")
	}
	return r, nil
}

// finish records how the run has ended. A signal outranks any ending but done.
func (l *loop) finish(e ending) Ended {
	r := l.run
	r.Status, r.Reason, r.Hint = e.status, e.reason, e.hint
	r.Requests = l.OpenRequests(r)
	l.recordProof()
	ended := Ended{Run: r}
	if e.status != journal.Done {
		ended.Signal = l.markIfInterrupted()
	}
	if ended.Signal == 0 {
		r.Needs = e.needs
	}
	r.Stopped = r.Stopped || l.AtATerminal && ended.Signal == syscall.SIGINT
	l.emit(journal.Event{Kind: journal.RunEnded, Text: strings.TrimSpace(string(r.Status) + " " + r.Reason)})
	return ended
}

// warn shows a warning now, and keeps it for the report. The same warning is given only once.
func (l *loop) warn(warning string) {
	const most = 20
	if slices.Contains(l.run.Warnings, warning) {
		return
	}
	l.notice(warning)
	if len(l.run.Warnings) < most {
		l.run.Warnings = append(l.run.Warnings, warning)
	}
}
