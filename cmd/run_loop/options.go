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
	"loopguard/internal/backlog/tasklist"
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
	// tasks and taskFiles are lists so that a repeated flag can be refused. Otherwise the last would silently win.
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
	f := &runFlags{has: flags.Changed}
	flags.StringArrayVar(&f.tasks, "task", nil, "the task, as `TEXT`")
	flags.StringArrayVar(&f.taskFiles, "task-file", nil, "the task, in a `FILE`, or - for stdin")
	flags.BoolVar(&f.resume, "resume", false, "go on with the run whose ID follows, or with the latest")
	flags.StringVar(&f.Worker, "worker", "",
		"the `AGENT` that does the task; default: the one that called run_loop, else the first on PATH")
	flags.StringArrayVar(&f.Reviewers, "reviewer", nil,
		"an `AGENT` that must approve, or none; may be repeated; default: the worker's, fresh and read-only")
	flags.BoolVar(&f.plan, "plan", false, "write a plan first")
	flags.StringVar(&f.Planner, "planner", "", "have this `AGENT` write a plan first")
	flags.StringArrayVar(&f.verifies, "verify", nil,
		"a `CMD` that must pass, or none; may be repeated; default: detected from the project")
	flags.StringArrayVar(&f.protect, "protect", nil,
		"a `GLOB` of files that the worker may not change; may be repeated")
	flags.BoolVar(&f.AcceptChangedTests, "accept-changed-tests", false,
		"count a pass even if verify fails with the checks that the run began with")
	flags.StringArrayVar(&f.Allow, "allow", nil,
		"`WHAT` the worker may run: all, verify or a command; may be repeated; default: all, if it is guarded")
	flags.IntVar(&f.MaxRounds, "max-rounds", 0, "give up after `N` rounds; default: 5")
	ui.LengthFlag(root, &f.Timeout, "timeout", "the longest `DURATION` of each step; default: 30m")
	ui.LengthFlag(root, &f.IdleTimeout, "idle-timeout",
		"the longest `DURATION` of silence; default: 15m for a built-in agent")
	ui.LengthFlag(root, &f.MaxTime, "max-time", "the longest `DURATION` of the whole run; default: 8h")
	flags.Float64Var(&f.MaxCost, "max-cost", 0, "the most `USD` to spend; counts the agents that report a cost")
	flags.BoolVar(&f.detach, "detach", false, "go on in the background")
	flags.BoolVar(&f.json, "json", false, "print the result as one object")
	f.defineBacklogFlags(flags)
	ui.Offer(root, agent.Names(), "worker", "reviewer", "planner")
	ui.Offer(root, tasklist.Formats(), "format")
	ui.Offer(root, []string{config.AllowAll, config.AllowVerify}, "allow")

	root.RunE = func(_ *cobra.Command, operands []string) error {
		if len(operands) > 0 && flags.NFlag() == 0 {
			err := fmt.Errorf("unknown command %q", operands[0])
			return ui.Usage(err, "a task goes after --task; run_loop help lists the commands")
		}
		if f.resume && len(operands) > 0 {
			f.resumeID, operands = operands[0], operands[1:]
		}
		if err := f.check(operands); err != nil {
			return err
		}
		f.flagCount = flags.NFlag()
		return start(f)
	}
}

// check refuses flags that are empty, out of range or at odds with each other, before anything is started.
func (f *runFlags) check(operands []string) error {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	switch {
	case len(operands) > 0:
		stray := strings.Join(operands, " ")
		return ui.Mistake(fmt.Sprintf("unexpected argument %q; quote a task or a command that has spaces", stray))
	case f.has("task") && f.has("task-file"):
		return ui.Mistake("give --task or --task-file, not both")
	case len(f.tasks)+len(f.taskFiles) > 1:
		return ui.Mistake("a run has one task, and --task or --task-file is given twice; join the two")
	case f.resume && (f.has("task") || f.has("task-file")):
		return ui.Mistake("a resumed run keeps its task; add to it with run_loop say")
	case f.has("max-rounds") && f.MaxRounds < 1:
		return ui.Mistake("--max-rounds must be at least 1")
	case f.has("max-cost") && (f.MaxCost <= 0 || math.IsNaN(f.MaxCost) || math.IsInf(f.MaxCost, 0)):
		return ui.Mistake("--max-cost must be more than 0")
	case f.has("worker") && blank(f.Worker), slices.ContainsFunc(f.Reviewers, blank):
		return ui.Mistake("an agent's name is empty")
	case slices.ContainsFunc(f.Allow, blank):
		return ui.Mistake("--allow is empty; give it all, verify or a command")
	case slices.ContainsFunc(f.verifies, blank):
		return ui.Mistake("--verify is empty; --verify none runs no verification")
	case slices.Contains(f.Reviewers, none) && len(f.Reviewers) > 1:
		return ui.Mistake("--reviewer none cannot go with other reviewers")
	}
	return f.checkBacklog()
}

// applyTo returns o with each flag that was given in place of its value.
func (f *runFlags) applyTo(o journal.Options) journal.Options {
	o.Worker = cmp.Or(f.Worker, o.Worker)
	o.Planner = cmp.Or(f.Planner, o.Planner)
	o.Setup = cmp.Or(f.Setup, o.Setup)
	o.Timeout = cmp.Or(f.Timeout, o.Timeout)
	o.MaxTime = cmp.Or(f.MaxTime, o.MaxTime)
	o.MaxRounds = cmp.Or(f.MaxRounds, o.MaxRounds)
	o.MaxCost = cmp.Or(f.MaxCost, o.MaxCost)
	o.IdleTimeout = cmp.Or(f.IdleTimeout, o.IdleTimeout)
	if f.has("accept-changed-tests") {
		o.AcceptChangedTests = f.AcceptChangedTests
	}
	if f.verifies != nil {
		commands := f.verifies
		// A "none" clears the commands before it.
		for slices.Contains(commands, none) {
			commands = commands[slices.Index(commands, none)+1:]
		}
		o.SetVerify(commands)
		o.Verify = cmp.Or(o.Verify, none)
	}
	if f.Allow != nil {
		// An --allow on the command line is the user's last word, so the project's config no longer narrows it.
		o.Allow, o.ProjectAllow = f.Allow, nil
	}
	if f.Reviewers != nil {
		o.Reviewers = f.Reviewers
	}
	return o
}

// asksForMoreProof reports whether the flags would change what "done" means.
func (f *runFlags) asksForMoreProof() bool {
	return f.verifies != nil || f.Reviewers != nil || f.protect != nil
}

// resolvePaths fills in the options that depend on the current folder: the run's folder, and the --protect globs. A
// resumed run keeps its own folder, unless that is gone.
func (f *runFlags) resolvePaths(o *journal.Options, dir, root string) error {
	from, _ := workspace.Relative(root, dir)
	if !f.resume || !workspace.IsDir(filepath.Join(root, string(o.Dir))) {
		o.Dir = store.Name(from)
	}
	for _, typed := range f.protect {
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
func (f *runFlags) newRunOptions(c *config.Config, dir, root string) (o journal.Options, err error) {
	defaults := c.Loop
	o = f.applyTo(journal.Options{
		Worker: defaults.Worker, Planner: defaults.Planner, Reviewers: defaults.Reviewers, Verify: defaults.Verify,
		Setup:     defaults.Setup,
		MaxRounds: defaults.MaxRounds, MaxTime: defaults.MaxTime, MaxCost: defaults.MaxCost,
		Timeout: defaults.Timeout, IdleTimeout: defaults.IdleTimeout,
		Allow: defaults.Allow, ProjectAllow: defaults.Narrow, Protect: defaults.Protect,
	})
	o.Task, err = f.readTask()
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
	// A shell command is no default reviewer: run again, it would do the work a second time.
	if o.Reviewers == nil && worker.IsBuiltin() {
		o.Reviewers = []string{o.Worker}
	}
	if f.plan && (o.Planner == "" || o.Planner == none) {
		o.Planner = o.Worker
	}
	if o.Verify == "" {
		o.Verify = detectVerify(dir, root)
	}
	return withoutNone(o), cmp.Or(err, checkProof(o))
}
