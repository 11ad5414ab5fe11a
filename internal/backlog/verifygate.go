package backlog

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// mostVerifies is how many verifies can run at once: one in each task's checkout, and one in the landing checkout.
const mostVerifies = MostParallel + 1

// verifyGate lets verifies run side by side, and repeats alone one that has failed beside another. Tests that use a
// fixed port or database fail only because they meet.
type verifyGate struct {
	places *semaphore.Weighted

	mu sync.Mutex // guards what follows
	// started and running count the verifies that share the gate.
	started, running int
}

// run calls verify once, or twice if the first call has failed in company. It fails only if ctx ends while it waits.
func (g *verifyGate) run(ctx context.Context, verify func() (passed bool)) error {
	if err := g.places.Acquire(ctx, 1); err != nil {
		return err
	}
	passed, wasAlone := g.observe(verify)
	g.places.Release(1)
	if passed || wasAlone {
		return nil
	}
	if err := g.places.Acquire(ctx, mostVerifies); err != nil {
		return err
	}
	defer g.places.Release(mostVerifies)
	verify()
	return nil
}

// observe calls verify, and reports whether it had the machine to itself from start to end.
func (g *verifyGate) observe(verify func() bool) (passed, wasAlone bool) {
	g.mu.Lock()
	g.started++
	g.running++
	turn, beganAlone := g.started, g.running == 1
	g.mu.Unlock()

	passed = verify()

	g.mu.Lock()
	defer g.mu.Unlock()
	g.running--
	return passed, beganAlone && g.started == turn
}
