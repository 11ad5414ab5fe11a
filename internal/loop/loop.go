// Package loop runs a task's rounds of work, verification and review while it holds the marker.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/host/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/restarts"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/snapshot"
)

// Watcher is told how a run is going.
type Watcher interface {
	Began(r *journal.Run)
	Saw(e journal.Event)
}

// Request is a run to start or, with Resume, to go on with.
type Request struct {
	Root    store.Name
	Resume  string // a run's id
	Options journal.Options
}

// Surroundings is what the command provides a run with.
type Surroundings struct {
	Config  *config.Config
	Watcher Watcher
	// Pending lists a run's open requests for approval.
	Pending func(*journal.Run) []journal.Request
	// AtATerminal means that an INT signal is a person's Ctrl-C, and not a supervisor's.
	AtATerminal bool
}

// loop is a session that runs rounds.
type loop struct {
	*session
	Surroundings
	team      map[string]agent.Agent
	access    agent.Access
	snapshots *snapshot.Store
	lastAlive time.Time      // of the session before this one
	state     snapshot.State // as it was last looked at
	now       present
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

// Ended is how a session of a run ended. Run is nil if none began.
type Ended struct {
	Run    *journal.Run
	Signal syscall.Signal // the one that stopped it, or 0
}

// Run carries out a request.
func Run(req Request, around Surroundings) (ended Ended, err error) {
	team, err := Agents(req.Options, around.Config)
	if err != nil {
		return Ended{}, err
	}
	root := string(req.Root)
	r := &journal.Run{ID: journal.NewID(), Root: root, Started: time.Now()}
	if req.Resume != "" {
		// Its status is read first, since once the marker is ours it reads as running.
		r, err = journal.Load(root, req.Resume)
		if err != nil {
			return Ended{}, err
		}
	}
	s, err := claim(root, r.ID)
	if err != nil {
		return Ended{}, err
	}
	l := &loop{session: s, Surroundings: around, team: team}
	defer func() { err = errors.Join(err, l.end(), l.tellObservers(l.Config)) }()
	if req.Resume != "" {
		r, err = l.reopen(r)
		if err != nil {
			return Ended{}, err
		}
	}
	r.Options, r.Home = req.Options, cmp.Or(r.Home, s.home)
	l.snapshots = r.Snapshots()
	if r.Reopened { // the note gets a round, however many the run has had
		r.Options.MaxRounds = max(r.Options.MaxRounds, r.Rounds()+1)
	}
	l.lastAlive = r.LastAlive()
	if err := l.begin(r); err != nil {
		return Ended{}, err
	}
	l.grantAccess()
	l.Watcher.Began(r)
	ended = l.finish(l.rounds())
	if ended.Signal == 0 && l.save() == nil {
		l.pruneOld(l.ctx)
	}
	return ended, nil
}

// tellObservers comes after the marker is released, so that an observer can start the next run.
func (s *session) tellObservers(c *config.Config) error {
	if s.run == nil {
		return nil
	}
	return observe.Send(c.Observers, config.RunFinished, s.run.Result())
}

// reopen reads the run again, now that no one else can change it, and asks the restart breaker.
func (l *loop) reopen(earlier *journal.Run) (*journal.Run, error) {
	r, err := journal.Load(earlier.Root, earlier.ID)
	if err != nil {
		return nil, err
	}
	r.Reopened, r.Resumed = earlier.Reopened, len(r.Steps)
	if earlier.Status == journal.Failed {
		r.Retried = len(r.Steps)
	}
	if earlier.Status != journal.Interrupted || earlier.Stopped {
		return r, nil
	}
	record, err := restarts.Resume(r.ID, r.Progress(), l.Config.Restarts, time.Now())
	if err != nil {
		l.Watcher.Saw(journal.Event{Kind: journal.Notice, Text: "the restart breaker is off: " + err.Error()})
	} else if record.Tripped {
		err := fmt.Errorf("%w: run %s keeps being interrupted, perhaps by its own task", restarts.ErrOpen, r.ID)
		fix := r.Name("read run_loop log") + ", then run loopguard restarts clear --name " + r.ID
		return nil, hint.Add(err, fix+"; new tasks still start")
	}
	return r, nil
}

func (l *loop) finish(e ending) Ended {
	r := l.run
	r.Status, r.Reason, r.Hint = e.status, e.reason, e.hint
	r.Requests = l.Pending(r)
	ended := Ended{Run: r}
	if e.status != journal.Done {
		ended.Signal = l.interrupted()
	}
	if ended.Signal == 0 {
		r.Needs = e.needs
	}
	r.Stopped = r.Stopped || l.AtATerminal && ended.Signal == syscall.SIGINT
	l.emit(journal.Event{Kind: journal.RunEnded, Text: strings.TrimSpace(string(r.Status) + " " + r.Reason)})
	return ended
}

func (l *loop) rounds() ending {
	ctx, cancel := context.WithTimeout(l.ctx, l.run.Options.MaxTime-l.run.Spent)
	defer cancel()
	earlier := len(l.run.Steps)
	// Even a run with no time left may turn out to be done.
	first, done := graced(ctx)
	defer done()
	err := l.look(first)
	for err == nil {
		l.now.notes = len(l.run.Inbox().All())
		l.run.NotesAtEnd = l.now.notes
		step, end := next(l.run, l.now)
		wait, stuck := setback(l.run.Steps[earlier:], l.run.NotesAtEnd)
		if end := cmp.Or(end, l.pastALimit(ctx, step), stuck); end.status != "" {
			return end
		}
		if time.Now().Before(wait.until) {
			err = cmp.Or(l.sitOut(ctx, wait), l.look(ctx))
		} else {
			err = l.perform(ctx, step)
		}
	}
	return cmp.Or(l.pastTime(ctx), l.brokenBy(err))
}

func (l *loop) brokenBy(err error) ending {
	fix := cmp.Or(hint.Of(err), "put that right")
	switch {
	case errors.Is(err, snapshot.ErrMissing):
		return failed(err.Error(), fix)
	case !workspace.Exists(l.run.Root):
		return failed("the workspace is gone: "+l.run.Root, "cd to where it is now, then run_loop --resume")
	case !strings.Contains(fix, "run_loop --resume"):
		fix += ", then run_loop --resume"
	}
	return failed(err.Error(), fix)
}

// warn says something now, and again in the report.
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

// pastALimit ends a run that has no time or money left for a step.
func (l *loop) pastALimit(ctx context.Context, step journal.Step) ending {
	o := l.run.Options
	cost, _ := l.run.Usage()
	switch {
	case ctx.Err() != nil:
		return l.pastTime(ctx)
	case o.MaxCost > 0 && cost >= o.MaxCost && step.Kind != journal.Verify:
		fix := fmt.Sprintf("run_loop --resume --max-cost %.2f goes on", 2*cost)
		return failed(fmt.Sprintf("it has cost $%.2f, and --max-cost is $%g", cost, o.MaxCost), fix)
	}
	return ending{}
}

func (l *loop) pastTime(ctx context.Context) ending {
	if ctx.Err() == nil {
		return ending{}
	}
	reason := "its --max-time of " + text.Length(l.run.Options.MaxTime) + " ran out"
	if l.run.Reason != "" {
		reason += ", " + l.run.Reason
	}
	return failed(reason, "run_loop --resume --max-time "+text.Length(2*l.run.Options.MaxTime)+" goes on")
}
