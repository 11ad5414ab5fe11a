// Package approval gets a person's, or a guardian's, answer on a dangerous call, and remembers what was granted.
package approval

import (
	"errors"
	"os"
	"slices"
	"time"

	"loopguard/internal/call"
	"loopguard/internal/config"
	"loopguard/internal/observe"
	"loopguard/internal/store"
)

// Choice is how a request was closed.
type Choice string

// The first three approve.
const (
	Once    Choice = "once"
	Session Choice = "session"
	Always  Choice = "always"
	Deny    Choice = "deny"
	Timeout Choice = "timeout"
)

// Approves reports whether the call may run.
func (c Choice) Approves() bool { return c == Once || c == Session || c == Always }

const (
	ledgerFile = "approvals.json"
	// lifetime is how long a request stays open, and then how long its "once" can be spent.
	lifetime        = time.Hour
	sessionLifetime = 30 * 24 * time.Hour
	mostRequests    = 256
)

// Request is one question to a person.
type Request struct {
	ID           string         `json:"id"`
	Command      string         `json:"command"` // with its secrets masked
	Description  string         `json:"description"`
	Keys         []call.Key     `json:"pattern_keys"`
	Surface      config.Surface `json:"surface"`
	Host         string         `json:"host"`
	Conversation string         `json:"conversation"`
	Workspace    string         `json:"workspace"`
	Dir          string         `json:"dir"`
	Created      time.Time      `json:"created"`
	Expires      time.Time      `json:"expires"`
	// Refused means that the guardian has denied it.
	Refused bool `json:"guardian_denied,omitempty"`
	// Again means that a person has lately denied the same call.
	Again bool `json:"denied_before,omitempty"`

	// Call is the call that asked or, once Spent, the one that ran.
	Call   call.Delivery `json:"call"`
	Choice Choice        `json:"choice,omitempty"`
	Spent  bool          `json:"spent,omitempty"`
}

// OnceOnly reports whether an approval may not outlast this one command.
func (r *Request) OnceOnly() bool { return r.Refused || slices.ContainsFunc(r.Keys, call.Key.OnceOnly) }

// Grant approves one key in a conversation, or always in a workspace.
type Grant struct {
	Key          call.Key  `json:"key"`
	Scope        Choice    `json:"scope"`
	Conversation string    `json:"conversation,omitempty"`
	Workspace    string    `json:"workspace"`
	Time         time.Time `json:"time"`
}

// ledger is all requests and grants. It is one file, so that an answer and what it grants are stored in one step.
type ledger struct {
	V        store.Version `json:"v"`
	Requests []*Request    `json:"requests"`
	Grants   []Grant       `json:"grants"`

	changed bool
	events  []Event // for the observers, once the change is stored
}

// Event is what an observer gets.
type Event struct {
	Event       config.Event   `json:"event"`
	ID          string         `json:"id"`
	Command     string         `json:"command"`
	Description string         `json:"description"`
	Key         call.Key       `json:"pattern_key"`
	Keys        []call.Key     `json:"pattern_keys"`
	SessionKey  string         `json:"session_key"`
	Surface     config.Surface `json:"surface"`
	Workspace   string         `json:"workspace"`
	Choice      Choice         `json:"choice,omitempty"`
}

// Event describes the request as it stands.
func (r *Request) Event(name config.Event) Event {
	return Event{name, r.ID, r.Command, r.Description, r.Keys[0], r.Keys, r.Host + ":" + r.Conversation, r.Surface, r.Workspace, r.Choice}
}

// Desk is where requests are made and answered.
type Desk struct {
	// Observers is called only when there is something to tell them.
	Observers func() []config.Observer
	Warn      func(message string)
}

// read needs no lock, since the file is replaced in one step.
func read() (*ledger, error) {
	path, err := store.StatePath(ledgerFile)
	if err != nil {
		return &ledger{}, err
	}
	l, err := store.Load[ledger](path)
	l.Requests = slices.DeleteFunc(l.Requests, func(r *Request) bool { return r == nil || len(r.Keys) == 0 })
	if store.Missing(err) {
		err = nil
	}
	return &l, err
}

// update runs change on the ledger under its lock, after closing what has expired.
// Observers hear only of what was stored, so each hears of each request once.
func (d Desk) update(change func(l *ledger)) error {
	path, err := store.StatePath(ledgerFile)
	if err != nil {
		return err
	}
	lock, err := store.Lock(path+".lock", store.LockWait)
	if err != nil {
		return err
	}
	l, err := read()
	if errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNotRegular) {
		d.Warn(err.Error() + "; it is kept as " + ledgerFile + ".damaged, and its grants no longer hold")
		err = os.Rename(path, path+".damaged")
	}
	if err == nil {
		l.expire(time.Now())
		if change(l); l.changed {
			err = store.Save(path, l, 0o600)
		}
	}
	if err = errors.Join(err, lock.Close()); err != nil {
		return err
	}
	for _, event := range l.events {
		if err := observe.Send(d.Observers(), event.Event, event); err != nil {
			d.Warn("could not start the observers: " + err.Error())
		}
	}
	return nil
}

// updateIf is update for the calls that come all the time, and usually find nothing to do.
func (d Desk) updateIf(concerns func(*Request) bool, change func(l *ledger)) error {
	l, _ := read() // what cannot be read holds no open request
	now := time.Now()
	if !slices.ContainsFunc(l.Requests, func(r *Request) bool { return r.Choice == "" && (now.After(r.Expires) || concerns(r)) }) {
		return nil
	}
	return d.update(change)
}

func (l *ledger) expire(now time.Time) {
	for i, r := range l.Requests {
		if r.Choice == "" && (now.After(r.Expires) || i < len(l.Requests)-mostRequests) {
			l.close(r, Timeout)
		}
	}
	l.Requests = slices.DeleteFunc(l.Requests[max(0, len(l.Requests)-mostRequests):], func(r *Request) bool { return now.After(r.Expires) })
	l.Grants = slices.DeleteFunc(l.Grants, func(g Grant) bool { return g.Scope == Session && now.Sub(g.Time) > sessionLifetime })
}

func (l *ledger) close(r *Request, choice Choice) {
	r.Choice, r.Expires, l.changed = choice, time.Now().Add(lifetime), true
	l.events = append(l.events, r.Event(config.PostApproval))
}

func (l *ledger) find(match func(*Request) bool) *Request {
	if i := slices.IndexFunc(l.Requests, match); i >= 0 {
		return l.Requests[i]
	}
	return nil
}

func (l *ledger) open() []*Request {
	return slices.DeleteFunc(append([]*Request{}, l.Requests...), func(r *Request) bool { return r.Choice != "" })
}
