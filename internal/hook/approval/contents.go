package approval

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/sys/store"
)

const (
	sessionLifetime = 30 * 24 * time.Hour
	maxRequests     = 256
)

// contents is the ledger's file: all requests and grants. Its methods do no I/O.
type contents struct {
	V        store.Version `json:"v"`
	Requests []*Request    `json:"requests"`
	Grants   []Grant       `json:"grants"`

	now     time.Time
	changed bool
	events  []Event // for the observers, once the change is stored
}

func (c *contents) find(match func(*Request) bool) *Request {
	if i := slices.IndexFunc(c.Requests, match); i >= 0 {
		return c.Requests[i]
	}
	return nil
}

func (c *contents) withID(id string) *Request {
	return c.find(func(r *Request) bool { return strings.EqualFold(r.ID, id) })
}

func (c *contents) open() []*Request {
	return slices.DeleteFunc(append([]*Request{}, c.Requests...), func(r *Request) bool { return !r.isOpen() })
}

// add opens a request. wait is how long the hook will wait for its answer.
func (c *contents) add(r Request, wait time.Duration) *Request {
	for r.ID == "" || c.withID(r.ID) != nil {
		r.ID = fmt.Sprintf("%06x", rand.N(1<<24))
	}
	wasDenied := func(old *Request) bool { return old.Choice == call.Refused && !old.Spent && old.isForSameCall(&r) }
	r.Again = c.find(wasDenied) != nil
	r.Created, r.Expires = c.now, c.now.Add(r.lifetime())
	if wait > 0 && r.Surface == config.Gateway && !r.Refused && !r.InRun {
		r.Expires = c.now.Add(wait)
	}
	c.Requests, c.changed = append(c.Requests, &r), true
	c.events = append(c.events, r.Event(config.PreApproval))
	return &r
}

func (c *contents) close(r *Request, choice call.Choice) {
	r.Choice, r.Expires = choice, c.now.Add(r.lifetime())
	c.changed = true
	c.events = append(c.events, r.Event(config.PostApproval))
}

// expire times out the open requests that are too old or too many, and drops the requests and grants that have expired.
func (c *contents) expire() {
	surplus := max(0, len(c.Requests)-maxRequests)
	for i, r := range c.Requests {
		if r.isOpen() && (c.now.After(r.Expires) || i < surplus) {
			c.close(r, call.TimedOut)
		}
	}
	c.Requests = slices.DeleteFunc(c.Requests[surplus:], func(r *Request) bool { return c.now.After(r.Expires) })
	c.Grants = slices.DeleteFunc(c.Grants, func(g Grant) bool {
		return g.Scope == call.Session && c.now.Sub(g.Time) > sessionLifetime
	})
}

// findApproval looks for something that lets the call pass: an approval that an earlier delivery of the same call has
// used, a grant for each of its keys, or an unused "once", which it then uses up.
//
// Only a call's id shows here that it has come before. The ledger does not hear of every delivery, so without an id it
// would take a retry through the other hook line for one.
func (c *contents) findApproval(ask *Request) (Outcome, bool) {
	ran := c.find(func(r *Request) bool {
		return r.Spent && r.Surface != config.CLI && r.isForSameCall(ask) && r.Call.HasSameID(ask.Call)
	})
	if ran != nil {
		return Outcome{Basis: ByRequest, Request: ran.ID, Redelivered: true}, true
	}
	isUngranted := func(key call.Key) bool { return !c.isGranted(key, ask) }
	if !ask.OnceOnly() && !slices.ContainsFunc(ask.Keys, isUngranted) {
		return Outcome{Basis: ByGrant}, true
	}
	once := c.find(func(r *Request) bool { return r.Choice == call.Once && !r.Spent && r.isForSameCall(ask) })
	if once == nil {
		return Outcome{}, false
	}
	once.Spent, once.Surface, once.Call = true, config.Gateway, ask.Call
	once.Call.Time, c.changed = c.now, true
	return Outcome{Basis: ByRequest, Request: once.ID}, true
}

// isGranted reports whether a grant covers key in the workspace or the conversation of ask.
func (c *contents) isGranted(key call.Key, ask *Request) bool {
	return slices.ContainsFunc(c.Grants, func(g Grant) bool {
		inWorkspace := g.Scope == call.Always && g.Workspace == ask.Workspace
		inConversation := g.Scope == call.Session && g.Conversation == ask.Conversation
		return g.Key == key && (inWorkspace || inConversation)
	})
}

// answer closes a request and stores the grants that the choice makes. For a request that may be approved only once,
// any approval becomes Once.
func (c *contents) answer(r *Request, choice call.Choice) {
	if choice.Approves() && r.OnceOnly() {
		choice = call.Once
	}
	c.close(r, choice)
	for _, key := range r.Keys {
		g := Grant{Key: key, Scope: choice, Workspace: r.Workspace, Time: c.now}
		if choice == call.Session {
			g.Conversation = r.Conversation
		}
		if choice == call.Session || choice == call.Always {
			c.Grants = append(c.Grants, g)
		}
	}
}
