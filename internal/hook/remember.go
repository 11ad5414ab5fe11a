package hook

import (
	"cmp"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/hook/approval"
	"loopguard/internal/hook/session"
	"loopguard/internal/hook/stuck"
	"loopguard/internal/host"
)

// This file is the pipeline's session stage, which writes to the conversation's record.

// remember changes the conversation's record. what names the change in the warning that is given if it cannot be
// stored.
func (p *pipeline) remember(what string, change func(*session.Record)) {
	p.warnIfUnrecorded(session.Update(p.place.conversation(), change), what)
}

// recordUserMessage acts on a new message from the user. The message may invoke the skill or answer a request, and it
// closes the requests that the host's own prompt has left unanswered.
func (p *pipeline) recordUserMessage() {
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
	record := session.Load(p.place.conversation())
	if !record.ShouldRecord(m, p.call.Event) {
		return
	}
	if p.host.IsStopReason(p.call, host.LastTurn{ID: record.Message.Turn, Stopped: record.Stopped}) {
		p.remember("another hook's prompt", func(r *session.Record) { r.Message.NoteStopReason(m) })
		p.call.Event, p.call.Message = call.Ignored, nil
		return
	}
	var roots []string
	if p.place.isInPayload() {
		roots = p.place.roots()
	}
	isNew := true
	p.remember("the user's message", func(r *session.Record) { isNew = r.DeliverPrompt(m, p.via, roots, time.Now()) })
	if !isNew {
		return
	}
	p.beginTurn(cmp.Or(m.Submitted, m.Text))
	if answer, ok := call.ParseAnswer(m.Text); ok {
		if _, err := p.ledger().Answer(answer); err != nil {
			p.reply.warn(err.Error() + "; loopguard pending lists the open ones")
		}
	}
	p.warnIfUnrecorded(p.ledger().CloseUnanswered(p.place.conversation()), "the end of the asks")
}

// recordStop stores when the agent stopped, where that helps to tell whose the next prompt is.
func (p *pipeline) recordStop() {
	if p.host.SendsStopReasons() && !inLoop() {
		p.remember("the stop", func(r *session.Record) { r.Stopped = time.Now() })
	}
}

// claim finds out whether this delivery of the call is the first to reach a piece of work.
func (p *pipeline) claim(work string) session.Claim {
	return session.ClaimWork(p.place.conversation(), work, p.delivery())
}

// storeSightings stores when the hook first saw an invocation or a marker that carries no time of its own.
func (p *pipeline) storeSightings(effects *call.Effects) {
	if effects.StartsLoop {
		p.loops.latestPrompt() // an invocation must be seen before the run that answers it
	}
	if seen := p.loops.invocation; seen != nil {
		p.remember("a sighting", func(r *session.Record) { r.Seen = *seen })
	}
	for _, m := range p.loops.otherRunners {
		p.warnIfUnrecorded(m.NoteSighting(time.Now()), "a sighting")
	}
}

// countDenial keeps the denial breaker's count, and adds its warning to the reply. It reports false for a second
// delivery of the same call, which must not be counted or logged again.
func (p *pipeline) countDenial(verdict call.Verdict, outcome approval.Outcome) bool {
	if outcome.Decision == call.Pass {
		if outcome.Basis != approval.Off {
			p.warnIfUnrecorded(session.ResetDenials(p.place.conversation()), "the end of the denials")
		}
		return !outcome.Redelivered
	}
	threshold := p.settings.Config().Approvals.DenialThreshold
	var denials session.Denials
	isNew, stillRepeating := true, false
	p.remember("the denial", func(r *session.Record) {
		isNew = r.Denials.Add(p.delivery(), p.call.Message)
		if isNew && verdict.Rule == stuck.Rule {
			stillRepeating = stuck.CountDenial(&r.Repeats, threshold)
		}
		denials = r.Denials
	})
	if stillRepeating {
		p.stopStuckWorker()
	}
	warning := denials.Warning(threshold)
	// An agent of a loop has no user to report to, and the reason has told it what to do.
	if warning != "" && role() == "" {
		warning += " Report to the user what you were trying to do and what blocked it."
	}
	p.reply.set(outcome.Decision, outcome.Reason+warning)
	return isNew
}

// countResult counts the result of a call, and tells the model if it is repeating itself.
func (p *pipeline) countResult() {
	note, err := p.stuckDetector().CountResult(p.via)
	p.warnIfUnrecorded(err, "the result")
	p.reply.setNote(note)
}

func (p *pipeline) resetRepeats() {
	p.warnIfUnrecorded(stuck.Reset(p.place.conversation()), "the end of the repeats")
}
