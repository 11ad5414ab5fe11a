// Package approval gets a person's, or a guardian's, answer on a dangerous call, and remembers what was granted.
package approval

import (
	"errors"
	"os"
	"slices"
	"time"

	"loopguard/internal/config"
	"loopguard/internal/event/observe"
	"loopguard/internal/sys/store"
)

const ledgerFile = "approvals.json"

// Ledger is where requests are made and answered. It is one file, so that an answer and what it grants are stored
// in one step.
type Ledger struct {
	Now func() time.Time
	// Observers is called only when there is something to tell them.
	Observers func() []config.Observer
	Warn      func(message string)
}

// read loads the ledger, and returns usable contents even with an error. It needs no lock, since the file is replaced
// in one step.
func (l Ledger) read() (*contents, error) {
	path, err := store.StatePath(ledgerFile)
	if err != nil {
		return &contents{}, err
	}
	c, err := store.Load[contents](path)
	c.now = l.Now()
	c.Requests = slices.DeleteFunc(c.Requests, func(r *Request) bool { return r == nil || len(r.Keys) == 0 })
	if store.Missing(err) {
		err = nil
	}
	return &c, err
}

// update runs change under the ledger's lock, after closing what has expired.
// Observers hear only of what was stored, so each hears of each request once.
func (l Ledger) update(change func(c *contents)) error {
	path, err := store.StatePath(ledgerFile)
	if err != nil {
		return err
	}
	lock, err := store.Lock(path+".lock", store.LockWait)
	if err != nil {
		return err
	}
	c, err := l.read()
	if errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNotRegular) {
		l.Warn(err.Error() + "; it is kept as " + ledgerFile + ".damaged, and its grants no longer hold")
		err = os.Rename(path, path+".damaged")
	}
	if err == nil {
		c.expire()
		change(c)
	}
	if c.changed {
		err = store.Save(path, c, 0o600)
	}
	if err := errors.Join(err, lock.Close()); err != nil {
		return err
	}
	for _, event := range c.events {
		if err := observe.Send(l.Observers(), event.Event, event); err != nil {
			l.Warn("could not start the observers: " + err.Error())
		}
	}
	return nil
}

// updateIf calls update only if an open request has expired or concerns the caller. It runs after every tool call, and
// the usual one must not take the lock.
func (l Ledger) updateIf(concerns func(*Request) bool, change func(c *contents)) error {
	c, _ := l.read() // what cannot be read holds no open request
	if !slices.ContainsFunc(c.open(), func(r *Request) bool { return c.now.After(r.Expires) || concerns(r) }) {
		return nil
	}
	return l.update(change)
}
