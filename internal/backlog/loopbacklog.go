package backlog

import (
	"context"

	"loopguard/internal/loop"
)

// The methods in this file implement loop.Backlog, which documents them. A task's run calls them from its goroutine.

func (t *task) LockLanding(ctx context.Context) error {
	if t.holdsLandingLock {
		return nil
	}
	select {
	case t.landingLock <- struct{}{}:
		t.holdsLandingLock = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *task) UnlockLanding() {
	if t.holdsLandingLock {
		t.holdsLandingLock, t.seenTip = false, ""
		<-t.landingLock
	}
}

func (t *task) Tip() (tip string, err error) {
	if t.seenTip != "" {
		return t.seenTip, nil
	}
	tip, err = t.tip()
	if t.holdsLandingLock && err == nil {
		t.seenTip = tip
	}
	return tip, err
}

func (t *task) Land(base, commit string) error {
	// The commit is recorded before the branch moves, so that a resume after a kill can ask git whether it landed.
	if err := t.update(func() { t.item(t.number).Landing = commit }); err != nil {
		return err
	}
	// Move fails unless the branch is still at base, so a commit that someone else has added is never lost.
	if err := t.repo.Move(t.run.Backlog.Branch, base, commit); err != nil {
		return err
	}
	defer t.UnlockLanding()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.item(t.number).Commit, t.run.Backlog.Tip = commit, commit
	return nil
}

func (t *task) OthersCost(own float64) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.item(t.number).Cost = own
	return t.cost() - own
}

func (t *task) SharePause(agent string, p loop.Pause) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.Until.After(t.pauses[agent].Until) {
		t.pauses[agent] = p
	}
}

func (t *task) SharedPause(agent string) loop.Pause {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pauses[agent]
}
