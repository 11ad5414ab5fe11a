package approval

import (
	"cmp"
	"fmt"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/hook/advice"
	"loopguard/internal/sys/text"
)

const pollEvery = 25 * time.Millisecond

// Outcome is what became of a call that needs approval.
type Outcome struct {
	Decision    call.Decision
	Reason      string // for the agent, or the person who is asked
	Basis       Basis  // what let the call pass, if it did
	Request     string // the request's id, if one was made
	Redelivered bool   // it is a second delivery of a call that was already approved
}

// Basis is what let a call pass.
type Basis string

// The bases, in the log's words.
const (
	Off        Basis = "approvals are off"
	ByGuardian Basis = "by the guardian"
	ByGrant    Basis = "by a standing grant"
	ByRequest  Basis = "by request"
)

// Detail describes the outcome for the log.
func (o Outcome) Detail() string {
	if o.Request == "" {
		return string(o.Basis)
	}
	return cmp.Or(string(o.Basis), "request") + " " + o.Request
}

// LongestWait is how long Decide may wait for a guardian and a person.
func LongestWait(settings config.Approvals) time.Duration {
	if settings.Mode == config.Smart {
		return settings.Wait + guardianTime
	}
	return settings.Wait
}

// Decide settles one call. ask is the request that would be made for it.
// Whatever goes wrong, the call does not pass without an approval.
func (l Ledger) Decide(ask Request, c *config.Config) Outcome {
	if c.Approvals.Mode == config.Off {
		return Outcome{Basis: Off}
	}
	outcome, err := l.decide(&ask, c)
	if err == nil {
		return outcome
	}
	l.Warn("could not record the request: " + err.Error())
	if ask.Surface == config.CLI {
		return asked(&ask)
	}
	return blocked(&ask, "It needs a person's approval, and the request could not be stored ("+
		text.Line(err.Error())+"). "+advice.For(ask.Role, "Ask the user to run it themselves."))
}

func (l Ledger) decide(ask *Request, c *config.Config) (Outcome, error) {
	wait := c.Approvals.Wait
	// In smart mode the first look-up opens no request, because the guardian is asked before any person.
	s, err := l.lookUp(ask, c.Approvals.Mode != config.Smart, wait)
	if err == nil && !s.approved && s.open == nil {
		switch l.consult(ask, c) {
		case approve:
			return Outcome{Basis: ByGuardian}, nil
		case refuse:
			ask.Refused, ask.Surface = true, config.Gateway
		}
		s, err = l.lookUp(ask, true, wait)
	}
	if err != nil || s.approved {
		return s.pass, err
	}
	r, command := s.open, "loopguard approve "+s.open.ID
	switch {
	case r.Refused && ask.Role != "":
		return blocked(r, "The guardian denied it, which only a person can override (with "+command+" in a terminal). "+
			advice.InLoop(ask.Role)), nil
	case r.Refused:
		return blocked(r, "The guardian denied it. Do not try another way; "+
			"a person can override that once with: "+command), nil
	case ask.Surface == config.CLI:
		return asked(r), nil
	case wait > 0:
		return l.await(ask, r.ID, wait)
	case r.Again && ask.Role != "":
		return blocked(r, "A person has denied it, and only they can change that (with "+command+" in a terminal). "+
			advice.InLoop(ask.Role)), nil
	case ask.Role != "":
		return blocked(r, "It needs a person's approval (with "+command+" in a terminal), and no person is here. "+
			advice.InLoop(ask.Role)), nil
	case r.Again:
		return blocked(r, "A person has denied it. Do not try it again, or another way. "+
			"If they change their mind, they can run: "+command), nil
	}
	return blocked(r, "It needs a person's approval. Ask the user to run, or to send as a message: "+command+
		" (and then run the same command again). Do not try another way."), nil
}

// lookup is what the ledger holds for a call: an approval, an open request, or neither.
type lookup struct {
	approved bool
	pass     Outcome
	open     *Request
}

// lookUp finds the call's approval or its open request. If it has neither and mayOpen is set, a request is opened.
func (l Ledger) lookUp(ask *Request, mayOpen bool, wait time.Duration) (s lookup, err error) {
	err = l.update(func(c *contents) {
		s.pass, s.approved = c.findApproval(ask)
		s.open = c.find(func(r *Request) bool { return r.isOpen() && r.isForSameCall(ask) })
		switch {
		case s.approved:
		case s.open != nil:
			s.open.Call, c.changed = ask.Call, true // the post-tool event will name the retry
		case mayOpen:
			s.open = c.add(*ask, wait)
		}
	})
	return s, err
}

// await waits for a person to answer the request, and closes it if none does.
func (l Ledger) await(ask *Request, id string, wait time.Duration) (outcome Outcome, err error) {
	for deadline := l.Now().Add(wait); l.Now().Before(deadline); time.Sleep(pollEvery) {
		c, _ := l.read() // what cannot be read is reported below
		if r := c.withID(id); r == nil || !r.isOpen() {
			break
		}
	}
	err = l.update(func(c *contents) {
		r := cmp.Or(c.withID(id), &Request{Choice: call.TimedOut})
		if r.isOpen() && !r.InRun {
			c.close(r, call.TimedOut)
		}
		pass, approved := c.findApproval(ask)
		switch {
		case r.Choice == call.Refused:
			outcome = blocked(r, "A person denied it. "+
				advice.For(ask.Role, "Do not try another way; ask the user how to go on."))
		case approved:
			outcome = pass
		case r.Choice == call.Once:
			outcome = blocked(r, "A person approved it once, and another call has used that approval. "+
				advice.For(ask.Role, "Running the command again asks again."))
		default:
			outcome = blocked(ask, fmt.Sprintf("It needs a person's approval, and the timeout of %s passed with no "+
				"loopguard approve %s from anyone. ", wait, id)+
				advice.For(ask.Role, "Tell the user; running the command again asks again."))
		}
	})
	return outcome, err
}

// blocked denies the call of r. rest tells the agent what to do next.
func blocked(r *Request, rest string) Outcome {
	return Outcome{Decision: call.Deny, Reason: Refusal(r.Description) + " " + rest, Request: r.ID}
}

// Refusal is the first sentence of every denial for want of an approval.
func Refusal(description string) string { return "Blocked: this would " + description + "." }

// asked has the host put the request to a person, at its own prompt.
func asked(r *Request) Outcome {
	reason := "Blocked until a person approves: this would " + r.Description + "."
	if r.ID != "" { // a headless host shows no prompt, and hands this to the agent
		reason += " If no prompt is shown, the user can run: loopguard approve " + r.ID
	}
	return Outcome{Decision: call.Ask, Reason: reason, Request: r.ID}
}
