package approval

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/event/audit"
	"loopguard/internal/hook/session"
)

// ErrNoRequest means that an answer does not identify exactly one open request.
var ErrNoRequest = errors.New("nothing was answered")

// Answer closes the request that a person has answered, and returns it.
func (l Ledger) Answer(answer call.Answer) (Request, error) {
	var r *Request
	var problem error
	err := l.update(func(c *contents) {
		r, problem = c.pick(answer.ID)
		if problem == nil {
			c.answer(r, answer.Choice)
		}
	})
	if err := errors.Join(err, problem); err != nil {
		return Request{}, err
	}
	l.logAnswer(r)
	return *r, nil
}

// pick finds the request with that id or, without one, the only one that is open.
func (c *contents) pick(id string) (*Request, error) {
	open, r := c.open(), c.withID(id)
	switch {
	case id == "" && len(open) == 1:
		return open[0], nil
	case id == "":
		return nil, fmt.Errorf("%w: no id was given, and %d are open", ErrNoRequest, len(open))
	case r == nil:
		return nil, fmt.Errorf("%w: there is no such request as %s", ErrNoRequest, id)
	case !r.isOpen():
		return nil, fmt.Errorf("%w: %s is already closed (%s)", ErrNoRequest, id, r.Choice)
	}
	return r, nil
}

// logAnswer logs an answer. An approval also resets the conversation's denial breaker.
func (l Ledger) logAnswer(r *Request) {
	err := audit.Add(audit.Record{
		Verdict: audit.Answered, Rule: string(r.Keys[0]), Detail: "request " + r.ID + ": " + string(r.Choice),
		Host: r.Host, Conversation: r.Conversation, Workspace: r.Workspace,
	})
	if r.Choice.Approves() {
		err = errors.Join(err, session.ResetDenials(r.Conversation))
	}
	if err != nil {
		l.Warn("could not record the answer: " + err.Error())
	}
}

// CloseAsRun closes a request as approved because its call has run. A host does not report what a person answers at its
// own prompt, so the call's result is the only sign.
func (l Ledger) CloseAsRun(conversation string, delivery func() call.Delivery) error {
	delivery = sync.OnceValue(delivery) // it digests the call's whole input
	return l.closeHostPrompts(call.Once, func(r *Request) bool {
		ran := delivery()
		sameID := ran.ID != "" && r.Call.ID == ran.ID
		return r.Conversation == conversation && (sameID || r.Call.Input == ran.Input)
	})
}

// CloseUnanswered closes as denied the requests that a conversation's host has prompted for. Call it when the user
// sends a new message: a call that has not run by then never will.
func (l Ledger) CloseUnanswered(conversation string) error {
	return l.closeHostPrompts(call.Refused, func(r *Request) bool { return r.Conversation == conversation })
}

// closeHostPrompts closes the matching requests that were put to the host's own prompt.
func (l Ledger) closeHostPrompts(choice call.Choice, match func(*Request) bool) error {
	concerns := func(r *Request) bool { return r.Surface == config.CLI && match(r) }
	var closed []*Request
	err := l.updateIf(concerns, func(c *contents) {
		closed = slices.DeleteFunc(c.open(), func(r *Request) bool { return !concerns(r) })
		for _, r := range closed {
			r.Spent = true
			c.close(r, choice)
		}
	})
	if err != nil {
		return err
	}
	for _, r := range closed {
		l.logAnswer(r)
	}
	return nil
}

// Standing returns the open requests, oldest first, and the grants, after closing what has expired.
func (l Ledger) Standing() ([]*Request, []Grant, error) {
	err := l.updateIf(func(*Request) bool { return false }, func(*contents) {})
	c, readErr := l.read()
	c.expire()
	return c.open(), c.Grants, errors.Join(err, readErr)
}

// Revoke takes back the grants of a key that were made in a workspace, and returns how many there were.
func (l Ledger) Revoke(key call.Key, workspace string) (count int, err error) {
	err = l.update(func(c *contents) {
		before := len(c.Grants)
		c.Grants = slices.DeleteFunc(c.Grants, func(g Grant) bool { return g.Key == key && g.Workspace == workspace })
		count = before - len(c.Grants)
		c.changed = c.changed || count > 0
	})
	return count, err
}
