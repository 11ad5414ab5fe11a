package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"loopguard/cmd/internal/ui"
	"loopguard/internal/agent"
	"loopguard/internal/backlog"
	"loopguard/internal/config"
	"loopguard/internal/host"
	"loopguard/internal/loop"
	"loopguard/internal/loop/journal"
	"loopguard/internal/sys/hint"
	"loopguard/internal/sys/text"
	"loopguard/internal/workspace/git"
)

// This file refuses a run that cannot work, or would not be held to what the user has asked for. A warning would
// protect no one who has started the run and gone to bed.

// keysOfARun are the tables and keys of the config that run_loop itself reads. The others are the hook's.
var keysOfARun = []string{"loop", "agents", "restarts", "observers", "saves.days", "saves.max_size"}

// configForRun loads the settings of a run in the workspace at root. It refuses a file that does not parse, and a bad
// value that the run would do without, since that may be its verify command or its limit. Other problems are warnings.
func configForRun(root string) (config.Config, error) {
	c, problems := config.Load(root, host.IsAgent)
	var faults []string
	for _, problem := range problems {
		if problem.Fatal || slices.ContainsFunc(keysOfARun, problem.IsBadValueIn) {
			faults = append(faults, text.Line(problem.Fault()))
		} else {
			warn(problem.String())
		}
	}
	if len(faults) > 0 {
		return c, ui.Usage(errors.New(strings.Join(faults, "\n")), "correct the config there, and start the run again")
	}
	return c, nil
}

// checkProof refuses a run in which nothing would judge the work, so that even a syntax error would be done. A verify
// command of "none" is the user's word that this is meant.
func checkProof(o journal.Options) error {
	if o.Verify != "" || len(withoutNone(o).Reviewers) > 0 {
		return nil
	}
	return ui.Usage(errors.New("nothing would check the work: no verify command was found, and there is no reviewer"),
		`give --verify "COMMAND" or --reviewer AGENT; --verify none takes the worker's word`)
}

// checkProofOfResume refuses flags that take the last reviewer from a run which has no verify command.
func (f *runFlags) checkProofOfResume(earlier journal.Options) error {
	if len(earlier.Reviewers) == 0 {
		return nil
	}
	return checkProof(f.applyTo(earlier))
}

// checkCostLimit refuses a --max-cost that a built-in agent would spend past unseen. A shell command may well cost
// nothing, so it gets a warning.
func checkCostLimit(o journal.Options, agents map[string]agent.Agent) error {
	for _, spec := range slices.Sorted(maps.Keys(agents)) {
		if o.MaxCost == 0 || agents[spec].ReportsCost() {
			continue
		}
		problem := fmt.Sprintf("--max-cost cannot count %s, which reports no cost", text.Clip(spec, 40))
		if agents[spec].IsBuiltin() {
			return ui.Usage(errors.New(problem), "choose an agent that reports a cost, such as claude; or leave out "+
				"--max-cost and loop.max_cost, and bound the run with --max-rounds and --max-time")
		}
		warn(problem)
	}
	return nil
}

// checkEnvironment refuses a run that cannot work here, or whose limit would not hold.
func checkEnvironment(o journal.Options, c *config.Config, detached bool) error {
	agents, err := loop.Agents(o, c)
	if err != nil {
		return err
	}
	needsNetwork := slices.ContainsFunc(slices.Collect(maps.Values(agents)), agent.Agent.IsBuiltin)
	if err := checkSandbox(detached, needsNetwork); err != nil {
		return err
	}
	return checkCostLimit(o, agents)
}

// checkSetUp refuses a backlog whose every task would fail to install its dependencies.
func checkSetUp(o journal.Options, root string) error {
	missing := backlog.SetUpPlan(o, root).Missing
	if missing == "" {
		return nil
	}
	return ui.Usage(fmt.Errorf("each task would install the project's packages with %s, which is not on PATH", missing),
		`install it, or give --setup "COMMAND"`)
}

// checkGit refuses a run if git is missing or too old, and a backlog if git will not open the repository at root. An
// ordinary run can do without the repository, so it gets a warning.
func checkGit(root string, isBacklog bool) error {
	if _, err := exec.LookPath("git"); err != nil {
		return ui.Usage(errors.New("git is not on PATH, and run_loop asks it what the project tracks"), "install git")
	}
	ctx := context.Background()
	if err := git.CheckVersion(ctx); err != nil {
		return ui.Usage(err, hint.Of(err))
	}
	err := git.CheckOwner(ctx, root)
	if err != nil && isBacklog {
		return ui.Usage(err, hint.Of(err))
	}
	if err != nil {
		warn(text.Line(err.Error() + "; " + hint.Of(err)))
	}
	return nil
}

// checkSandbox refuses a run that the calling host's sandbox would break, and says how to start it outside.
func checkSandbox(detached, needsNetwork bool) error {
	h, sandbox := host.InSandbox()
	if h == nil {
		return nil
	}
	where := "this is " + h.Title + "'s sandbox, where "
	fix := "start it outside the sandbox: " + sandbox.WayOut + ", or have the user run it in a terminal"
	switch {
	case detached:
		return ui.Usage(errors.New(where+"a detached run would die with the command"), fix)
	case needsNetwork && sandbox.Offline:
		return ui.Usage(errors.New(where+"an agent has no network"), fix)
	case needsNetwork:
		warn(where + "an agent may not reach its model; if so, " + fix)
	}
	return nil
}
