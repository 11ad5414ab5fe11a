package hook

import (
	"context"
	"errors"
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/event/audit"
	"loopguard/internal/event/redact"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/saves"
	"loopguard/internal/workspace/stake"
)

// This is the pipeline's save stage, and the facts that it shares with the danger guard.

// saveLimit bounds finding what a call would destroy and copying it, together.
const saveLimit = 5 * time.Second

// gitLimit is shorter, so that a git that hangs leaves time for the files that the call names.
const gitLimit = saveLimit - time.Second

// stakes answers what a call would really destroy. Nothing is looked at until it is asked.
type stakes struct {
	place    *place
	settings *settings
	effects  *call.Effects
	begin    func() // called as the time for it starts

	ctx    context.Context
	end    func()
	survey *stake.Survey
	plan   *stake.Plan
}

func (s *stakes) surveyed() *stake.Survey {
	if s.survey == nil {
		s.begin()
		ctx, end := context.WithTimeout(context.Background(), saveLimit)
		asking, endAsking := context.WithTimeout(ctx, gitLimit)
		s.ctx, s.end = ctx, func() { endAsking(); end() }
		s.survey = stake.New(asking, ctx, s.place.Caller().Site)
	}
	return s.survey
}

// forget drops all that was learnt.
func (s *stakes) forget() {
	if s.survey != nil {
		s.end()
	}
	s.survey, s.plan = nil, nil
}

func (s *stakes) planned() stake.Plan {
	if !stake.MayDestroy(s.effects) {
		return stake.Plan{}
	}
	if s.plan == nil {
		s.plan = new(s.surveyed().Plan(s.effects, s.capacity))
	}
	return *s.plan
}

func (s *stakes) capacity() int64 {
	if c := s.settings.Config().Saves; c.Enabled {
		return c.MaxSize
	}
	return 0
}

func (s *stakes) IsScratch(path string) bool                   { return s.surveyed().IsScratch(path) }
func (s *stakes) Lost(d *call.Discard) ([]string, bool)        { return s.surveyed().Lost(d) }
func (s *stakes) Repositories(w call.Write) []stake.Repository { return s.surveyed().Repositories(w) }
func (s *stakes) TooLarge() bool                               { return s.planned().TooLarge }

// toSave is the plan for a call with this verdict. No save could stand in for a system's folders.
func (s *stakes) toSave(v call.Verdict) stake.Plan {
	if v.Decision == call.Deny || slices.Contains(v.Keys(), call.RemoveSystem) {
		return stake.Plan{}
	}
	return s.planned()
}

// save copies what a call that may go on to run would destroy. No failure changes the verdict.
func (p *pipeline) save(v call.Verdict) {
	plan := p.stakes.toSave(v)
	err := plan.Problem
	if !plan.IsEmpty() {
		err = errors.Join(err, p.add(plan.Save))
	}
	if err == nil {
		return
	}
	p.reply.warn("not fully saved: " + err.Error())
	record := p.record(audit.FailOpen)
	record.Rule, record.Detail = "save.failed", err.Error()
	_ = audit.Add(record) // the disk may be the cause, and stderr has had its line
}

func (p *pipeline) add(save saves.Save) error {
	const longest = 500
	all, err := saves.Open(p.settings.Config().Saves)
	if err != nil {
		return err
	}
	save.Workspace = store.Name(projectOf(p.place.root()))
	save.Command = text.Clip(redact.Secrets(p.subjectWithoutContents(p.stakes.effects)), longest)
	_, err = all.Add(p.stakes.ctx, save, p.call.ID)
	return err
}
