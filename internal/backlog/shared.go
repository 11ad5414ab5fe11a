package backlog

import (
	"context"

	"loopguard/internal/loop"
)

// These methods are loop.Shared.

func (t *task) Enter(ctx context.Context) error {
	if t.hasTurn {
		return nil
	}
	select {
	case t.turn <- struct{}{}:
		t.hasTurn = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *task) Leave() {
	if t.hasTurn {
		t.hasTurn, t.seenTip = false, ""
		<-t.turn
	}
}

func (t *task) Tip() (tip string, err error) {
	if t.seenTip != "" {
		return t.seenTip, nil
	}
	tip, err = t.tip()
	if t.hasTurn && err == nil {
		t.seenTip = tip
	}
	return tip, err
}

func (t *task) Land(base, commit string) error {
	if err := t.change(func() { t.item(t.number).Landing = commit }); err != nil {
		return err
	}
	if err := t.repo.Move(t.run.Backlog.Branch, base, commit); err != nil {
		return err
	}
	defer t.Leave()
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

func (t *task) Pause(agent string, p loop.Pause) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p.Until.After(t.pauses[agent].Until) {
		t.pauses[agent] = p
	}
}

func (t *task) Paused(agent string) loop.Pause {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pauses[agent]
}
