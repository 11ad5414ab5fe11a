package approval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
)

const pollEvery = 25 * time.Millisecond

// Outcome is what became of a call that needs approval.
type Outcome struct {
	Decision call.Decision
	Reason   string // for the agent, or the person who is asked
	Detail   string // for the log
	Repeat   bool   // it is a second delivery of a call that was already approved or denied
}

// Decide settles one call. ask is the request that would be made for it.
// Whatever goes wrong, the call does not pass without an approval.
func (d Desk) Decide(ask Request, c *config.Config) Outcome {
	o, err := d.decide(&ask, c)
	if err != nil {
		d.Warn("could not record the request: " + err.Error())
		if ask.Surface == config.CLI {
			return asked(&ask)
		}
		return blocked(&ask, "It needs a person's approval, and the request could not be stored ("+err.Error()+"). Ask the user to run it themselves.")
	}
	return o
}

func (d Desk) decide(ask *Request, c *config.Config) (Outcome, error) {
	wait := c.Approvals.Wait.Length()
	o, r, err := d.look(ask, c.Approvals.Mode != config.Smart, wait)
	if err == nil && r == nil && o.Detail == "" {
		switch d.consult(ask, c) {
		case approve:
			return Outcome{Detail: "by the guardian"}, nil
		case refuse:
			ask.Refused, ask.Surface = true, config.Gateway
		}
		o, r, err = d.look(ask, true, wait)
	}
	switch {
	case err != nil || r == nil:
		return o, err
	case r.Refused:
		return blocked(r, "The guardian denied it. Do not try another way; a person can override that once with: loopguard approve "+r.ID), nil
	case ask.Surface == config.CLI:
		return asked(r), nil
	case wait > 0:
		return d.await(ask, r.ID, wait)
	case r.Again:
		return blocked(r, "A person has denied it. Do not try it again, or another way. If they change their mind, they can run: loopguard approve "+r.ID), nil
	}
	return blocked(r, "It needs a person's approval. Ask the user to run, or to send as a message: loopguard approve "+r.ID+
		" (and then run the same command again). Do not try another way."), nil
}

// look passes a call that is covered. Otherwise it returns its open request, making one if it may.
func (d Desk) look(ask *Request, mayOpen bool, wait time.Duration) (o Outcome, open *Request, err error) {
	err = d.update(func(l *ledger) {
		if o = l.cover(ask); o.Detail != "" {
			return
		}
		if open = l.find(func(r *Request) bool { return r.Choice == "" && r.isFor(ask) }); open != nil {
			open.Call, l.changed = ask.Call, true // the post-tool event will name the retry
		} else if mayOpen {
			open = l.add(*ask, wait)
		}
	})
	return o, open, err
}

func (r *Request) isFor(ask *Request) bool {
	return r.Call.Input == ask.Call.Input && r.Conversation == ask.Conversation && r.Dir == ask.Dir && slices.Equal(r.Keys, ask.Keys)
}

// cover finds what approves a call, spending a "once" if that is what does. The Outcome has no Detail if nothing does.
func (l *ledger) cover(ask *Request) Outcome {
	if r := l.find(func(r *Request) bool {
		return r.Spent && r.Surface != config.CLI && r.isFor(ask) && r.Call.Absorb(ask.Call)
	}); r != nil {
		l.changed = true
		return Outcome{Detail: "by request " + r.ID, Repeat: true}
	}
	if !ask.OnceOnly() && !slices.ContainsFunc(ask.Keys, func(key call.Key) bool { return !l.grants(key, ask) }) {
		return Outcome{Detail: "by a standing grant"}
	}
	if r := l.find(func(r *Request) bool { return r.Choice == Once && !r.Spent && r.isFor(ask) }); r != nil {
		r.Spent, r.Call, r.Surface, l.changed = true, ask.Call, config.Gateway, true
		r.Call.Time = time.Now()
		return Outcome{Detail: "by request " + r.ID}
	}
	return Outcome{}
}

func (l *ledger) grants(key call.Key, ask *Request) bool {
	return slices.ContainsFunc(l.Grants, func(g Grant) bool {
		return g.Key == key && (g.Scope == Always && g.Workspace == ask.Workspace || g.Scope == Session && g.Conversation == ask.Conversation)
	})
}

func (l *ledger) add(r Request, wait time.Duration) *Request {
	for r.ID == "" || l.find(func(other *Request) bool { return other.ID == r.ID }) != nil {
		r.ID = fmt.Sprintf("%06x", rand.N(1<<24))
	}
	r.Created = time.Now()
	r.Again = l.find(func(other *Request) bool { return other.Choice == Deny && !other.Spent && other.isFor(&r) }) != nil
	if r.Expires = r.Created.Add(lifetime); wait > 0 && r.Surface == config.Gateway && !r.Refused {
		r.Expires = r.Created.Add(wait)
	}
	l.Requests, l.changed = append(l.Requests, &r), true
	l.events = append(l.events, r.Event(config.PreApproval))
	return &r
}

// await waits for a person to answer the request, and closes it if none does.
func (d Desk) await(ask *Request, id string, wait time.Duration) (o Outcome, err error) {
	isOurs := func(r *Request) bool { return r.ID == id }
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); time.Sleep(pollEvery) {
		l, _ := read() // what cannot be read is reported below
		if r := l.find(isOurs); r == nil || r.Choice != "" {
			break
		}
	}
	err = d.update(func(l *ledger) {
		r := l.find(isOurs)
		if r != nil && r.Choice == "" {
			l.close(r, Timeout)
		}
		switch o = l.cover(ask); {
		case r != nil && r.Choice == Deny:
			o = blocked(r, "A person denied it. Do not try another way; ask the user how to go on.")
		case o.Detail != "":
		case r != nil && r.Choice == Once:
			o = blocked(r, "A person approved it once, and another call has used that approval.")
		default:
			o = blocked(ask, fmt.Sprintf("It needs a person's approval, and the timeout of %s passed with no loopguard approve %s from anyone. "+
				"Tell the user; running the command again asks again.", wait, id))
		}
	})
	return o, err
}

func blocked(r *Request, rest string) Outcome {
	return Outcome{Decision: call.Deny, Reason: Refusal(r.Description) + " " + rest, Detail: r.detail()}
}

// Refusal is the first sentence of every denial for want of an approval.
func Refusal(description string) string { return "Blocked: this would " + description + "." }

func asked(r *Request) Outcome {
	reason := "Blocked until a person approves: this would " + r.Description + "."
	if r.ID != "" { // a headless host shows no prompt, and hands this to the agent
		reason += " If no prompt is shown, the user can run: loopguard approve " + r.ID
	}
	return Outcome{Decision: call.Ask, Reason: reason, Detail: r.detail()}
}

func (r *Request) detail() string {
	if r.ID == "" {
		return ""
	}
	return "request " + r.ID
}
