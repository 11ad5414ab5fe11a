package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/agent"
	"loopguard/internal/config"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/store"
	"loopguard/internal/workspace"
)

// none is the value that switches off a reviewer, a planner or a verify command that would be there by default.
const none = "none"

// runFlags is the command line that starts or resumes a run. A flag that was not given is zero.
type runFlags struct {
	journal.Options
	backlogFlags
	tasks, taskFiles           []string
	resumeID                   string
	verifies, protect          []string
	plan, resume, detach, json bool
	flagCount                  int
	// has reports whether a flag was given, even with a zero value.
	has func(flag string) bool
}

// defineRunFlags defines the flags of a run on root, and makes root start or resume one.
func defineRunFlags(root *cobra.Command) {
	flags := root.Flags()
	flags.SortFlags = false
	g := &runFlags{has: flags.Changed}
	flags.StringArrayVar(&g.tasks, "task", nil, "the task, as `TEXT`")
	flags.StringArrayVar(&g.taskFiles, "task-file", nil, "the task, in a `FILE`, or - for stdin")
	flags.BoolVar(&g.resume, "resume", false, "go on with the run whose ID follows, or with the latest")
	flags.StringVar(&g.Worker, "worker", "", "default: the `AGENT` that called run_loop, else the first on PATH")
	flags.StringArrayVar(&g.Reviewers, "reviewer", nil,
		"or none; may be repeated; default: the worker's `AGENT`, fresh and read-only")
	flags.BoolVar(&g.plan, "plan", false, "write a plan first")
	flags.StringVar(&g.Planner, "planner", "", "have this `AGENT` write it")
	flags.StringArrayVar(&g.verifies, "verify", nil,
		"a `CMD` that must pass, or none; may be repeated; default: detected from the project")
	flags.StringArrayVar(&g.protect, "protect", nil,
		"a `GLOB` of files that the worker may not change; may be repeated")
	flags.StringArrayVar(&g.Allow, "allow", nil,
		"`WHAT` the worker may run: all, verify or a command; may be repeated; default: all, if it is guarded")
	flags.IntVar(&g.MaxRounds, "max-rounds", 0, "give up after `N` rounds; default: 5")
	ui.LengthFlag(root, &g.Timeout, "timeout", "the longest `DURATION` of each step; default: 30m")
	ui.LengthFlag(root, &g.IdleTimeout, "idle-timeout",
		"the longest `DURATION` of silence; default: 15m for a built-in agent")
	ui.LengthFlag(root, &g.MaxTime, "max-time", "the longest `DURATION` of the whole run; default: 8h")
	flags.Float64Var(&g.MaxCost, "max-cost", 0, "the most `USD` to spend; counts the agents that report a cost")
	flags.BoolVar(&g.detach, "detach", false, "go on in the background")
	flags.BoolVar(&g.json, "json", false, "print the result as one object")
	g.defineBacklogFlags(flags)
	ui.Offer(root, agent.Names(), "worker", "reviewer", "planner")
	ui.Offer(root, []string{config.AllowAll, config.AllowVerify}, "allow")

	root.RunE = func(_ *cobra.Command, operands []string) error {
		if len(operands) > 0 && flags.NFlag() == 0 {
			err := fmt.Errorf("unknown command %q", operands[0])
			return ui.Usage(err, "a task goes after --task; run_loop help lists the commands")
		}
		if g.resume && len(operands) > 0 {
			g.resumeID, operands = operands[0], operands[1:]
		}
		if err := g.check(operands); err != nil {
			return err
		}
		g.flagCount = flags.NFlag()
		return start(g)
	}
}

// check refuses flags that are empty, out of range or at odds with each other, before anything is started.
func (g *runFlags) check(operands []string) error {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	switch {
	case len(operands) > 0:
		stray := strings.Join(operands, " ")
		return ui.Mistake(fmt.Sprintf("unexpected argument %q; quote a task or a command that has spaces", stray))
	case g.has("task") && g.has("task-file"):
		return ui.Mistake("give --task or --task-file, not both")
	case len(g.tasks)+len(g.taskFiles) > 1:
		return ui.Mistake("a run has one task, and --task or --task-file is given twice; join the two")
	case g.resume && (g.has("task") || g.has("task-file")):
		return ui.Mistake("a resumed run keeps its task; add to it with run_loop say")
	case g.has("max-rounds") && g.MaxRounds < 1:
		return ui.Mistake("--max-rounds must be at least 1")
	case g.has("max-cost") && (g.MaxCost <= 0 || math.IsNaN(g.MaxCost) || math.IsInf(g.MaxCost, 0)):
		return ui.Mistake("--max-cost must be more than 0")
	case g.has("worker") && blank(g.Worker), slices.ContainsFunc(g.Reviewers, blank):
		return ui.Mistake("an agent's name is empty")
	case slices.ContainsFunc(g.Allow, blank):
		return ui.Mistake("--allow is empty; give it all, verify or a command")
	case slices.ContainsFunc(g.verifies, blank):
		return ui.Mistake("--verify is empty; --verify none runs no verification")
	case slices.Contains(g.Reviewers, none) && len(g.Reviewers) > 1:
		return ui.Mistake("--reviewer none cannot go with other reviewers")
	}
	return g.checkBacklog()
}

// applyTo returns o with each flag that was given in place of its value.
func (g *runFlags) applyTo(o journal.Options) journal.Options {
	o.Worker = cmp.Or(g.Worker, o.Worker)
	o.Planner = cmp.Or(g.Planner, o.Planner)
	o.Setup = cmp.Or(g.Setup, o.Setup)
	o.Timeout = cmp.Or(g.Timeout, o.Timeout)
	o.MaxTime = cmp.Or(g.MaxTime, o.MaxTime)
	o.MaxRounds = cmp.Or(g.MaxRounds, o.MaxRounds)
	o.MaxCost = cmp.Or(g.MaxCost, o.MaxCost)
	o.IdleTimeout = cmp.Or(g.IdleTimeout, o.IdleTimeout)
	if g.verifies != nil {
		commands := g.verifies
		// A "none" clears the commands before it.
		for slices.Contains(commands, none) {
			commands = commands[slices.Index(commands, none)+1:]
		}
		o.SetVerify(commands)
		o.Verify = cmp.Or(o.Verify, none)
	}
	if g.Allow != nil {
		o.Allow, o.Narrow = g.Allow, nil
	}
	if g.Reviewers != nil {
		o.Reviewers = g.Reviewers
	}
	return o
}

// asksForMoreProof reports whether the flags would change what "done" means.
func (g *runFlags) asksForMoreProof() bool {
	return g.verifies != nil || g.Reviewers != nil || g.protect != nil
}

// resolvePaths fills in the options that depend on the current folder: the run's folder, and the --protect globs. A
// resumed run keeps its own folder, unless that is gone.
func (g *runFlags) resolvePaths(o *journal.Options, dir, root string) error {
	from, _ := workspace.Relative(root, dir)
	if !g.resume || !workspace.IsDir(filepath.Join(root, string(o.Dir))) {
		o.Dir = store.Name(from)
	}
	for _, typed := range g.protect {
		glob, isInside := workspace.Relative(root, filepath.Clean(workspace.Join(dir, typed)))
		if !config.IsGlob(typed) || !isInside {
			const problem = "--protect %q is no glob of files in the workspace, such as 'tests/**'"
			return ui.Mistake(fmt.Sprintf(problem, typed))
		}
		if glob == "." {
			glob = "**"
		}
		o.Protect = append(o.Protect, glob)
		// From a subfolder, a glob may be meant from there or from the root. Both are protected, since too much is the
		// lesser harm.
		if from != "." && filepath.IsLocal(typed) && filepath.Clean(typed) != "." {
			o.Protect = append(o.Protect, filepath.ToSlash(filepath.Clean(typed)))
		}
	}
	return nil
}

// withoutNone turns each "none" into an empty value. Call it last, once no default can fill the gap.
func withoutNone(o journal.Options) journal.Options {
	if o.Verify == none {
		o.Verify = ""
	}
	if o.Planner == none {
		o.Planner = ""
	}
	o.Reviewers = slices.DeleteFunc(slices.Clone(o.Reviewers), func(spec string) bool { return spec == none })
	return o
}

// newRunOptions fills in what the flags leave open: from the config, and then from the machine and the project.
func (g *runFlags) newRunOptions(c *config.Config, dir, root string) (o journal.Options, err error) {
	defaults := c.Loop
	o = g.applyTo(journal.Options{
		Worker: defaults.Worker, Planner: defaults.Planner, Reviewers: defaults.Reviewers, Verify: defaults.Verify,
		MaxRounds: defaults.MaxRounds, MaxTime: defaults.MaxTime, MaxCost: defaults.MaxCost,
		Timeout: defaults.Timeout, IdleTimeout: defaults.IdleTimeout,
		Allow: defaults.Allow, Narrow: defaults.Narrow, Protect: defaults.Protect,
	})
	o.Task, err = g.readTask()
	if err != nil {
		return o, err
	}
	if o.Worker == "" {
		o.Worker, err = agent.Default()
		if err != nil {
			return o, err
		}
	}
	worker, err := agent.Resolve(o.Worker, c)
	if o.Reviewers == nil && worker.IsBuiltin() {
		o.Reviewers = []string{o.Worker}
	}
	if g.plan && (o.Planner == "" || o.Planner == none) {
		o.Planner = o.Worker
	}
	if o.Verify == "" {
		o.Verify = detectVerify(dir, root)
	}
	return withoutNone(o), err
}
