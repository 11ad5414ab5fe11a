package approval

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"loopguard/internal/audit"
	"loopguard/internal/breaker"
	"loopguard/internal/call"
	"loopguard/internal/config"
)

// ErrNoRequest means that an answer names no one open request.
var ErrNoRequest = errors.New("nothing was answered")

// Answer closes the request with that id or, without one, the only one that is open.
// A choice that reaches further than the request allows becomes Once.
func (d Desk) Answer(id string, choice Choice) (Request, error) {
	var r *Request
	var problem error
	err := d.update(func(l *ledger) {
		if r, problem = l.pick(id); problem != nil {
			return
		}
		if choice.Approves() && r.OnceOnly() {
			choice = Once
		}
		for _, key := range r.Keys {
			g := Grant{Key: key, Scope: choice, Workspace: r.Workspace, Time: time.Now()}
			if choice == Session {
				g.Conversation = r.Conversation
			}
			if choice == Session || choice == Always {
				l.Grants = append(l.Grants, g)
			}
		}
		l.close(r, choice)
	})
	if err = errors.Join(err, problem); err != nil {
		return Request{}, err
	}
	d.noteAnswer(r)
	return *r, nil
}

func (l *ledger) pick(id string) (*Request, error) {
	open := l.open()
	r := l.find(func(r *Request) bool { return strings.EqualFold(r.ID, id) })
	switch {
	case id == "" && len(open) == 1:
		return open[0], nil
	case id == "":
		return nil, fmt.Errorf("%w: no id was given, and %d are open", ErrNoRequest, len(open))
	case r == nil:
		return nil, fmt.Errorf("%w: there is no such request as %s", ErrNoRequest, id)
	case r.Choice != "":
		return nil, fmt.Errorf("%w: %s is already closed (%s)", ErrNoRequest, id, r.Choice)
	}
	return r, nil
}

func (d Desk) noteAnswer(r *Request) {
	err := audit.Add(audit.Record{
		Verdict: audit.Answered, Rule: string(r.Keys[0]), Host: r.Host, Conversation: r.Conversation, Workspace: r.Workspace,
		Detail: r.detail() + ": " + string(r.Choice),
	})
	if r.Choice.Approves() {
		err = errors.Join(err, breaker.Reset(r.Conversation))
	}
	if err != nil {
		d.Warn("could not record the answer: " + err.Error())
	}
}

// Ran closes the request that the host's own prompt has answered, since the call is seen to have run.
func (d Desk) Ran(conversation string, delivery func() call.Delivery) error {
	delivery = sync.OnceValue(delivery) // it digests the call's whole input
	return d.closeAsked(Once, func(r *Request) bool {
		ran := delivery()
		return r.Conversation == conversation && (r.Call.Input == ran.Input || ran.ID != "" && r.Call.ID == ran.ID)
	})
}

// MovedOn closes a conversation's asks as denied: the user has spoken again, and they never ran.
func (d Desk) MovedOn(conversation string) error {
	return d.closeAsked(Deny, func(r *Request) bool { return r.Conversation == conversation })
}

func (d Desk) closeAsked(choice Choice, match func(*Request) bool) error {
	concerns := func(r *Request) bool { return r.Surface == config.CLI && match(r) }
	var closed []*Request
	err := d.updateIf(concerns, func(l *ledger) {
		closed = slices.DeleteFunc(l.open(), func(r *Request) bool { return !concerns(r) })
		for _, r := range closed {
			r.Spent = true
			l.close(r, choice)
		}
	})
	for i := 0; err == nil && i < len(closed); i++ {
		d.noteAnswer(closed[i])
	}
	return err
}

// Standing returns the open requests, oldest first, and the grants, after closing what has expired.
func (d Desk) Standing() ([]*Request, []Grant, error) {
	err := d.updateIf(func(*Request) bool { return false }, func(*ledger) {})
	l, readErr := read()
	l.expire(time.Now())
	return l.open(), l.Grants, errors.Join(err, readErr)
}

// Revoke takes back the grants of a key that were made in a workspace, and returns how many there were.
func (d Desk) Revoke(key call.Key, workspace string) (count int, err error) {
	err = d.update(func(l *ledger) {
		before := len(l.Grants)
		l.Grants = slices.DeleteFunc(l.Grants, func(g Grant) bool { return g.Key == key && g.Workspace == workspace })
		count = before - len(l.Grants)
		l.changed = l.changed || count > 0
	})
	return count, err
}

// ParseMessage reads a chat message that is, as a whole, an answer.
func ParseMessage(text string) (id string, choice Choice, ok bool) {
	const longest = 100
	if len(text) > longest {
		return "", "", false
	}
	words := strings.Fields(strings.Trim(text, "` \t\r\n"))
	if len(words) < 2 || !strings.EqualFold(words[0], "loopguard") || words[1] != "approve" && words[1] != "deny" {
		return "", "", false
	}
	if choice = Once; words[1] == "deny" {
		choice = Deny
	}
	for _, word := range words[2:] {
		switch {
		case choice == Once && (word == "--session" || word == "--always"):
			choice = Choice(word[2:])
		case id == "" && !strings.HasPrefix(word, "-"):
			id = word
		default:
			return "", "", false
		}
	}
	return id, choice, true
}
