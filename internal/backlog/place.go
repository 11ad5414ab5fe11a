package backlog

import (
	"path/filepath"

	"loopguard/internal/backlog/checkout"
	"loopguard/internal/backlog/setup"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
)

// place is a checkout as a place to run commands in. Its exported methods are a part of loop.Backlog.
type place struct {
	checkout checkout.Checkout
	options  journal.Options
	// dir is the checkout's folder in which commands run, and origin the same folder of the user's tree.
	dir, origin string
}

func (b *backlog) placeIn(c checkout.Checkout) place {
	o := b.run.Options
	return place{
		checkout: c,
		options:  o,
		dir:      filepath.Join(c.Dir, string(o.Dir)),
		origin:   filepath.Join(b.repo.Root, string(o.Dir)),
	}
}

// SetUpPlan returns the set-up of a backlog as the user's tree calls for it.
func SetUpPlan(o journal.Options, root string) setup.Plan {
	dir := filepath.Join(root, string(o.Dir))
	return place{options: o, dir: dir, origin: dir}.plan()
}

// plan returns the set-up that was asked for, or else the one that the checkout's files call for.
func (p place) plan() setup.Plan {
	if p.options.Setup == config.NoSetup {
		return setup.Plan{}
	}
	found := setup.Detect(p.dir, p.origin)
	if p.options.Setup == "" {
		return found
	}
	return setup.Plan{Commands: []string{p.options.Setup}, Stamp: store.Digest(p.options.Setup, found.Stamp)}
}

// Environment returns how the environment of a command differs in this checkout.
func (p place) Environment() (set, unset []string, err error) {
	env, err := setup.Isolate(p.dir, p.origin)
	return env.Set, env.Unset, err
}

// NeedsSetUp reports whether there is a set-up that has yet to run for the files as they are.
func (p place) NeedsSetUp() bool {
	plan := p.plan()
	return len(plan.Commands) > 0 && !p.checkout.IsSetUp(plan.Stamp)
}

// SetUp hands the set-up's commands to run, if it is needed. A set-up that was found, and that ran where no worker has
// been, also serves the checkout's next use. The user's own command runs for each use.
func (p place) SetUp(isUntouched bool, run func(commands []string) (passed bool)) error {
	plan := p.plan()
	if len(plan.Commands) == 0 || p.checkout.IsSetUp(plan.Stamp) {
		return nil
	}
	if err := p.checkout.ForgetSetUp(); err != nil || !run(plan.Commands) {
		return err
	}
	if isUntouched && p.options.Setup == "" {
		return p.checkout.MarkSetUp(plan.Stamp, true)
	}
	// The commands may have rewritten a lockfile, which calls for no second run.
	return p.checkout.MarkSetUp(p.plan().Stamp, false)
}
