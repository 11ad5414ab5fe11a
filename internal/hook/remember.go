package hook

import (
	"time"

	"loopguard/internal/call"
	"loopguard/internal/hook/approval"
	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/session"
)

// This is the pipeline's session stage: all that it writes to the conversation's record.

func (p *pipeline) remember(what string, change func(*session.Record)) {
	p.warnIf(session.Update(p.place.conversation(), change), what)
}

// hearUser acts on a new message: it may be an invocation or an answer, and it ends the asks before it.
func (p *pipeline) hearUser() {
	if inLoop() {
		return
	}
	if loaded := p.call.LoadsSkill; !loaded.IsZero() {
		p.remember("the skill", func(r *session.Record) { r.Message.Loaded = loaded })
	}
	m := p.call.Message
	if m == nil {
		return
	}
	if record := session.Load(p.place.conversation()); !record.IsNews(m, p.call.Event) {
		return
	}
	var roots []string
	if p.place.isStated() {
		roots = p.place.roots()
	}
	p.remember("the user's message", func(r *session.Record) { r.Hear(m, roots, time.Now()) })
	if answer, ok := call.ParseAnswer(m.Text); ok {
		if _, err := p.ledger().Answer(answer); err != nil {
			p.reply.warn(err.Error() + "; loopguard pending lists the open ones")
		}
	}
	p.warnIf(p.ledger().MovedOn(p.place.conversation()), "the end of the asks")
}

// storeSightings notes when something that carries no time of its own was first seen.
func (p *pipeline) storeSightings(effects *call.Effects) {
	if effects.StartsLoop {
		p.loops.latestSignal() // an invocation must be seen before the run that answers it
	}
	if seen := p.loops.invocation; seen != nil {
		p.remember("a sighting", func(r *session.Record) { r.Seen = *seen })
	}
	for _, m := range p.loops.foreign {
		p.warnIf(m.NoteSighting(time.Now()), "a sighting")
	}
}

// count keeps the denial breaker's tally, and reports false for a call that has come before by another way.
func (p *pipeline) count(verdict call.Verdict, outcome approval.Outcome) bool {
	if outcome.Decision == call.Pass {
		if outcome.Basis != approval.Off {
			p.warnIf(session.ResetDenials(p.place.conversation()), "the end of the denials")
		}
		return !outcome.Repeat
	}
	var denials session.Denials
	isNew, stuck := true, 0
	p.remember("the denial", func(r *session.Record) {
		isNew = r.Denials.Add(p.delivery(), p.call.Message)
		if isNew && verdict.Rule == guard.StuckRule {
			r.Repeats.Denied++
			stuck = r.Repeats.Denied
		}
		denials = r.Denials
	})
	p.haltIfDeaf(stuck)
	p.reply.set(outcome.Decision, outcome.Reason+denials.Warning(p.settings.Config().Approvals.DenialThreshold))
	return isNew
}
