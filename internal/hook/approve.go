package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/event/redact"
	"loopguard/internal/hook/advice"
	"loopguard/internal/hook/approval"
	"loopguard/internal/hook/session"
	"loopguard/internal/sys/text"
)

// This file is the pipeline's approval stage.

func (p *pipeline) ledger() approval.Ledger {
	observers := func() []config.Observer { return p.settings.Config().Observers }
	return approval.Ledger{Now: time.Now, Warn: p.reply.warn, Observers: observers}
}

// holdUntilDecided makes a denial the reply that is sent if time runs out, so that a call which needs approval never
// passes by a timeout.
func (p *pipeline) holdUntilDecided(v call.Verdict) {
	if v.Decision == call.Ask && p.settings.Config().Approvals.Mode != config.Off {
		instead := advice.For(role(), "Ask the user.")
		p.reply.set(call.Deny, approval.Refusal(v.What())+" It needs a person's approval. "+instead)
	}
}

// seekApproval turns a guard's Ask into a pass, a denial, or an ask that this host will show. Of two deliveries of one
// call, the second gets the first one's outcome, so that no guardian, person or observer hears of the call twice.
func (p *pipeline) seekApproval(v call.Verdict) approval.Outcome {
	c := p.settings.Config()
	if p.call.CannotWait {
		c = withoutWaits(*c)
	}
	p.holdUntilDecided(v)
	wait := time.Duration(0)
	if c.Approvals.Mode != config.Off {
		wait = approval.LongestWait(c.Approvals)
		p.reply.allow(wait)
	}
	claim := p.claim("approval")
	if claim.IsFirst {
		o := p.decide(v, c)
		answer := session.Answer{Decision: o.Decision, Reason: o.Reason, Basis: string(o.Basis), Request: o.Request}
		claim.Settle(answer, time.Now())
		return o
	}
	a, ok := claim.Await(wait + timeLimit/2)
	if !ok {
		return p.decide(v, withoutWaits(*c))
	}
	return approval.Outcome{
		Decision: a.Decision, Reason: a.Reason, Basis: approval.Basis(a.Basis), Request: a.Request, Redelivered: true,
	}
}

func (p *pipeline) decide(v call.Verdict, c *config.Config) approval.Outcome {
	const maxShown = 16 << 10
	effects, _ := p.effects() // Its problems have been reported.
	forObservers := ""
	fillsFile := func(w call.Write) bool { return w.Op == call.Replace || w.Op == call.Append }
	if slices.ContainsFunc(effects.Writes, fillsFile) {
		forObservers = redact.Secrets(text.Clip(p.subjectWithoutContents(effects), maxShown))
	}
	return p.ledger().Decide(approval.Request{
		Command:      redact.Secrets(text.Clip(p.subject(), maxShown)),
		ForObservers: forObservers,
		Description:  v.What(),
		Keys:         v.Keys(),
		Surface:      surface(p.call.Asking, c.Approvals.Surface),
		Host:         p.host.Name,
		Conversation: p.place.conversation(),
		Workspace:    projectOf(p.place.root()),
		Dir:          p.place.dir(),
		Call:         p.delivery(),
		InRun:        inLoop(),
		Role:         role(),
	}, c)
}

// withoutWaits returns the config for a host that runs the call if the hook takes too long. Nothing is waited for: the
// call is denied at once, and a person answers afterwards.
func withoutWaits(c config.Config) *config.Config {
	c.Approvals.Wait = 0
	if c.Approvals.Mode == config.Smart {
		c.Approvals.Mode = config.Manual
	}
	return &c
}

// surface picks where a person is asked. It never picks the host's own prompt where the host would ignore an ask or
// hang on it, or in a loop, where no one would see it.
func surface(asking call.Asking, chosen config.Surface) config.Surface {
	safeByDefault := chosen == config.Auto && asking == call.AskIsSafe
	chosenByUser := chosen == config.CLI && asking != call.NeverAsk
	if (safeByDefault || chosenByUser) && !inLoop() {
		return config.CLI
	}
	return config.Gateway
}

// delivery identifies this call. It uses SHA-256, and not store.Digest, because an approval is tied to the digest.
func (p *pipeline) delivery() call.Delivery {
	h := sha256.New()
	for _, action := range p.call.Actions {
		for _, part := range []string{action.Text, action.Dir, action.Script, action.Content} {
			_, _ = io.WriteString(h, strconv.Itoa(len(part))+":"+part) // writing to a hash cannot fail
		}
	}
	input := hex.EncodeToString(h.Sum(nil))
	return call.Delivery{ID: text.Clip(p.call.ID, 200), Input: input, HookLines: []string{p.via}, Time: time.Now()}
}
