package hook

import (
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/event/redact"
	"loopguard/internal/hook/guard"
	"loopguard/internal/hook/session"
	"loopguard/internal/sys/store"
	"loopguard/internal/sys/text"
)

// repeats answers whether a call has been made too often.
type repeats struct{ place *place }

func (r repeats) IsSpent() bool {
	if len(r.place.call.Actions) == 0 {
		return false
	}
	spent := session.Spent(r.place.conversation())
	return len(spent) > 0 && slices.Contains(spent, r.digest())
}

// digest names the call. Sub-agents, and all the agents of a run, share a record; but what one has seen is news
// to the next.
func (r repeats) digest() string {
	c := r.place.call
	parts := []string{c.Session, c.Agent, string(role()), call.Getenv(call.EnvRound), c.Dir}
	for _, action := range c.Actions {
		parts = append(parts, action.Text, action.Dir, action.Content)
	}
	return store.Digest(parts...)
}

// countRepeat takes the result of a call, and tells the model when it is getting nowhere.
func (p *pipeline) countRepeat() {
	if p.call.Waited {
		p.clearRepeats()
	}
	if len(p.call.Actions) == 0 || p.call.Waited {
		return
	}
	limits := p.settings.Config().Stuck
	if limits.Note == 0 && limits.Deny == 0 || p.isOwnDenial() {
		return
	}
	digest := repeats{p.place}.digest()
	result := call.Delivery{Input: session.Key(digest, p.call.Result), Vias: []string{short(p.via)}, Time: time.Now()}
	if p.call.ID != "" {
		result.ID = short(p.call.ID)
	}
	// A new key clears the counts anyway, so most calls need no analysis.
	if session.HasSeen(p.place.conversation(), result.Input) && p.waits() {
		p.clearRepeats()
		return
	}
	times := 0
	p.remember("the result", func(r *session.Record) {
		times = r.Repeats.Add(result)
		if limits.Deny > 0 && times >= limits.Deny {
			r.Repeats.Spend(digest)
		}
	})
	if limits.Note > 0 && times >= limits.Note {
		p.reply.advise(guard.StuckNote(p.shortSubject(), times, limits.Deny))
	}
}

// isOwnDenial is for hosts that report a denial as the call's result. It must not pass for news.
func (p *pipeline) isOwnDenial() bool {
	return strings.Contains(p.call.Result, "Blocked") && repeats{p.place}.IsSpent()
}

func short(text string) string { return store.Digest(text)[20:] }

func (p *pipeline) shortSubject() string {
	return text.Clip(redact.Secrets(text.Clip(p.subject(), 800)), 200)
}

func (p *pipeline) waits() bool {
	effects, _ := p.effects() // what could not be followed was reported before the call
	return guard.Waits(effects)
}

func (p *pipeline) clearRepeats() {
	p.warnIf(session.ClearRepeats(p.place.conversation()), "the end of the repeats")
}

// haltIfDeaf has run_loop end the step of a worker that goes on after the denial and the breaker.
func (p *pipeline) haltIfDeaf(denied int) {
	breaker := p.settings.Config().Approvals.DenialThreshold
	if breaker == 0 || denied <= breaker {
		return
	}
	if box, isWorker := p.workersInbox(); isWorker {
		p.warnIf(box.ReportStuck(p.shortSubject()), "that the worker is stuck")
	}
}
