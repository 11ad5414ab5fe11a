package hook

import (
	"context"
	"errors"
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/event/audit"
	"loopguard/internal/event/redact"
	"loopguard/internal/history/save"
	"loopguard/internal/history/timeline"
	"loopguard/internal/history/turn"
	"loopguard/internal/hook/guard"
	"loopguard/internal/host"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace"
	"loopguard/internal/workspace/stake"
)

// This file is the pipeline's save stage, and the facts that it shares with the danger guard.

// stakes answers what a call would really destroy. Nothing is looked at until it is asked.
type stakes struct {
	place    *place
	settings *settings
	effects  *call.Effects
	limit    time.Duration
	begin    func() // called as the time for a survey starts

	ctx    context.Context
	end    func()
	survey *stake.Survey
}

func (s *stakes) surveyed() *stake.Survey {
	if s.survey == nil {
		s.begin()
		ctx, end := context.WithTimeout(context.Background(), s.limit)
		// Git gets less, so that one that hangs leaves time for the files that the call names.
		asking, endAsking := context.WithTimeout(ctx, s.limit*4/5)
		s.ctx, s.end = ctx, func() { endAsking(); end() }
		caller := s.place.Caller()
		s.survey = stake.New(asking, ctx, caller.Site)
		s.survey.Checkout, s.survey.Origin = caller.Worktree, caller.Origin
	}
	return s.survey
}

// forget drops all that was learnt, so that the next question starts a survey with its own time.
func (s *stakes) forget() {
	if s.survey != nil {
		s.end()
	}
	s.survey = nil
}

func (s *stakes) capacity() int64 {
	if c := s.settings.Config().Saves; c.Enabled {
		return c.MaxSize
	}
	return 0
}

func (s *stakes) IsScratch(path string) bool                   { return s.surveyed().IsScratch(path) }
func (s *stakes) Lost(d *call.Discard) ([]string, bool)        { return s.surveyed().Lost(d) }
func (s *stakes) GoesToTrunk(lease call.Lease) bool            { return s.surveyed().GoesToTrunk(lease) }
func (s *stakes) IsSource(path string) bool                    { return s.surveyed().IsSource(path) }
func (s *stakes) Repositories(w call.Write) []stake.Repository { return s.surveyed().Repositories(w) }

// atStake finds what a call with this verdict would destroy, and reports false if that is nothing. No save could stand
// in for a system's folders.
func (p *pipeline) atStake(v call.Verdict) (save.Call, bool) {
	effects := p.stakes.effects
	if v.Decision == call.Deny || slices.Contains(v.Keys(), call.RemoveSystem) || !stake.MayDestroy(effects) {
		return save.Call{}, false
	}
	const longest = 500
	c := save.Call{Root: projectOf(p.place.root()), ID: p.call.ID, Survey: p.stakes.surveyed()}
	c.Plan = c.Survey.Plan(effects, p.stakes.capacity)
	if c.Plan.IsEmpty() && c.Plan.Problem == nil {
		return save.Call{}, false
	}
	c.Label = text.Clip(redact.Secrets(p.subjectWithoutContents(effects)), longest)
	return c, true
}

// prepareSave copies what a call would destroy. It returns nil if that is nothing.
func (p *pipeline) prepareSave(v call.Verdict) *save.Save {
	c, ok := p.atStake(v)
	if !ok {
		return nil
	}
	history, err := timeline.Open(p.settings.Config().Saves)
	if p.mayDropState && host.IsUnderBubblewrap() {
		err = errors.New(p.host.Title + "'s sandbox throws saves away until the user has run " +
			"loopguard install --host " + p.host.Name)
	}
	return save.Prepare(p.stakes.ctx, history, err, c)
}

// holdIfUnsaved adds to a verdict that the call would destroy something for good. A tool that writes one file is
// spared that unless git ignores the file, so that ordinary editing goes on whatever is wrong with the history.
func (p *pipeline) holdIfUnsaved(v call.Verdict, unsaved save.Unsaved) call.Verdict {
	isCommand := func(a call.Action) bool { return a.Kind != call.Edit && a.Kind != call.Patch }
	if !slices.ContainsFunc(p.call.Actions, isCommand) {
		unsaved.IsUnknown = false
		isInView := func(path string) bool { return !p.stakes.survey.IsIgnored(path) }
		unsaved.Paths = slices.DeleteFunc(unsaved.Paths, isInView)
	}
	return guard.HoldUnsaved(v, unsaved.Describe(workspace.Resolve(p.place.dir())), p.stakes.effects, p.settings)
}

// closeSave lists a save if its call may run, and reports what has gone wrong with it.
func (p *pipeline) closeSave(s *save.Save, mayRun bool) {
	if s == nil {
		return
	}
	if err := errors.Join(s.Err, s.Close(mayRun)); err != nil && p.claim("failed save").IsFirst {
		p.reply.warn("not fully saved: " + err.Error())
		record := p.record(audit.FailOpen)
		record.Rule, record.Detail = "save.failed", err.Error()
		_ = audit.Add(record) // The disk may be the cause, and stderr has had its line.
	}
	p.sweepIfDue(s.Root)
}

// sweepIfDue has the history brought within its budget. A large one takes longer than a call may, so a worker does it.
func (p *pipeline) sweepIfDue(root string) {
	const wait = time.Second
	history, err := timeline.Open(p.settings.Config().Saves)
	if err != nil || p.worker == nil || !history.IsSweepDue() {
		return
	}
	worker, err := turn.StartWorker(p.worker, root)
	if err == nil {
		err = worker.Await(wait, func() bool { return false })
	}
	p.warnIfUnrecorded(err, "a sweep of the history")
}
