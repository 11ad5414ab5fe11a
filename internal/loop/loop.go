// Package loop runs a task's rounds of work, verification and review while it holds the marker.
package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/host/agent"
	"loopguard/internal/loop/journal"
	"loopguard/internal/loop/restarts"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/snapshot"
)

// A usage limit is waited out, for twice as long each time.
const firstWait, longestWait = 2 * time.Second, 15 * time.Minute

// Watcher is told how a run is going.
type Watcher interface {
	Began(r *journal.Run)
	// Doing says what the run is busy with, until the next call.
	Doing(what string)
	// Line is something that has happened.
	Line(text string)
}

// Request is a run to start or, with Resume, to go on with.
type Request struct {
	Root    string
	Resume  string // a run's id
	Options journal.Options
}

// loop is a session that runs rounds.
type loop struct {
	*session
	team      map[string]agent.Agent
	snapshots *snapshot.Store
	watcher   Watcher
	lastAlive time.Time // of the session before this one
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
func Run(req Request, c *config.Config, w Watcher) (ended Ended, err error) {
	team, err := Agents(req.Options, c)
	if err != nil {
		return Ended{}, err
	}
	r := &journal.Run{ID: journal.NewID(), Root: req.Root, Started: time.Now()}
	if req.Resume != "" {
		// Its status is read first, since once the marker is ours it reads as running.
		r, err = journal.Load(req.Root, req.Resume)
		if err != nil {
			return Ended{}, err
		}
	}
	s, err := claim(req.Root, r.ID)
	if err != nil {
		return Ended{}, err
	}
	l := &loop{session: s, team: team, snapshots: snapshot.Open(req.Root), watcher: w}
	defer func() { err = errors.Join(err, l.end(), l.tellObservers(c)) }()
	if req.Resume != "" {
		r, err = l.reopen(r, c)
		if err != nil {
			return Ended{}, err
		}
	}
	r.Options = req.Options
	l.lastAlive = r.LastAlive()
	if err := l.begin(r); err != nil {
		return Ended{}, err
	}
	w.Began(r)
	return l.finish(l.rounds()), nil
}

// tellObservers comes after the marker is released, so that an observer can start the next run.
func (s *session) tellObservers(c *config.Config) error {
	if s.run == nil {
		return nil
	}
	return observe.Send(c.Observers, config.RunFinished, s.run.Result())
}

// reopen reads the run again, now that no one else can change it, and asks the restart breaker.
func (l *loop) reopen(earlier *journal.Run, c *config.Config) (*journal.Run, error) {
	r, err := journal.Load(earlier.Root, earlier.ID)
	if err != nil {
		return nil, err
	}
	if earlier.Status == journal.Failed {
		r.Retried = len(r.Steps)
		return r, nil
	}
	limit := c.Restarts
	record, err := restarts.Resume(r.ID, r.Progress(), limit, time.Now())
	if err != nil {
		l.watcher.Line("the restart breaker is off: " + err.Error())
	} else if record.Tripped {
		err := fmt.Errorf("%w: run %s keeps being interrupted, perhaps by its own task", restarts.ErrOpen, r.ID)
		fix := "read run_loop log, then run loopguard restarts clear --name " + r.ID + "; new tasks still start"
		return nil, hint.Add(err, fix)
	}
	return r, nil
}

func (l *loop) finish(e ending) Ended {
	l.run.Status, l.run.Reason, l.run.Hint = e.status, e.reason, e.hint
	ended := Ended{Run: l.run}
	if e.status != journal.Done {
		ended.Signal = l.interrupted()
	}
	l.log(fmt.Sprintf("%s %s", l.run.Status, l.run.Reason))
	return ended
}

func (l *loop) rounds() ending {
	ctx, cancel := context.WithTimeout(l.ctx, l.run.Options.MaxTime-l.run.Spent)
	defer cancel()
	err := l.closeWork(l.snapshots, l.lastAlive)
	for wait := firstWait; err == nil; {
		step, end := next(l.run, len(l.run.Notes()))
		if end := cmp.Or(end, l.pastALimit(ctx, step)); end.status != "" {
			return end
		}
		var limited bool
		limited, err = l.perform(ctx, step)
		if limited && err == nil {
			err = l.waitOut(ctx, wait)
			wait = min(2*wait, longestWait)
		} else {
			wait = firstWait
		}
	}
	fix := "put that right, then run_loop --resume"
	if errors.Is(err, snapshot.ErrMissing) {
		fix = "start a new run with run_loop --task; the workspace's files are as the worker left them"
	}
	return ending{journal.Failed, err.Error(), fix}
}

// pastALimit ends a run that has no time or money left for a step.
func (l *loop) pastALimit(ctx context.Context, step journal.Step) ending {
	o := l.run.Options
	cost, _ := l.run.Usage()
	switch {
	case ctx.Err() != nil:
		fix := "run_loop --resume --max-time " + text.Length(2*o.MaxTime) + " goes on"
		return ending{journal.Failed, l.outOfTime(), fix}
	case o.MaxCost > 0 && cost >= o.MaxCost && step.Kind != journal.Verify:
		fix := fmt.Sprintf("run_loop --resume --max-cost %.2f goes on", 2*cost)
		return ending{journal.Failed, fmt.Sprintf("it has cost $%.2f, and --max-cost is $%g", cost, o.MaxCost), fix}
	}
	return ending{}
}

func (l *loop) outOfTime() string {
	reason := "its --max-time of " + text.Length(l.run.Options.MaxTime) + " ran out"
	if l.run.Reason != "" {
		reason += ", " + l.run.Reason
	}
	return reason
}

func (l *loop) waitOut(ctx context.Context, wait time.Duration) error {
	l.run.Reason = "waiting out a usage limit: " + gist(l.run.Steps[len(l.run.Steps)-1])
	l.say(fmt.Sprintf("usage limit; trying again in %s, which costs no round", text.Length(wait)))
	l.watcher.Doing("waiting out a usage limit")
	if err := l.save(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return nil
}
